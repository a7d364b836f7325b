"""What each finished job was made from, and what it made. A job is current while its receipt is true."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from vopo.files import read_json, write_text
from vopo.jobs.checksums import Checksums
from vopo.jobs.code import describe_code
from vopo.jobs.job import RESULTS, WORK, Job

# Beside the results too, so that vopo still knows its own once work/ is deleted.
RESULT_RECEIPTS = RESULTS / ".receipts"
WORK_RECEIPTS = WORK / "receipts"
OWED = ".owed"
DIRECTORY_MARK = ".snakemake_timestamp"


@dataclass(frozen=True)
class Receipt:
    recipe: str
    """A checksum of the job's code, settings and inputs."""
    made: dict[str, str]
    """The checksum of each file that it wrote, by path."""
    user_files: dict[str, str]
    """The checksum of each of the user's files that it read, by signature, to spare the next run reading them."""


def receipt_path(job: Job) -> Path:
    return (RESULT_RECEIPTS if job.results else WORK_RECEIPTS) / f"{job.name}.json"


def read_receipt(path: Path) -> Receipt | None:
    try:
        return Receipt(**read_json(path))
    except (FileNotFoundError, ValueError, TypeError):
        return None


def write_receipt(job: Job, receipt: Receipt) -> None:
    write_text(receipt_path(job), json.dumps(vars(receipt)))
    receipt_path(job).with_suffix(OWED).unlink(missing_ok=True)


def is_owed(name: str) -> bool:
    """Whether a job under this name had its results taken away as out of date, and has not run since."""
    return any(RESULT_RECEIPTS.glob(f"**/{name}/**/*{OWED}"))


def recipe_of(job: Job, checksums: Checksums) -> str:
    inputs = {
        name: [[str(file), checksums.of(file)] for path in paths for file in files_in(path)]
        for name, paths in job.inputs.items()
    }
    user_files = [checksums.of(file.path) for file in job.user_files.values()]
    outputs = list(map(str, job.outputs.values()))
    parts = [describe_code(job), job.settings, inputs, user_files, outputs]
    return sha256(json.dumps(parts).encode()).hexdigest()


def is_current(job: Job, checksums: Checksums) -> bool:
    """Whether the job's files are whole, and were made from the code, settings and inputs that are there now."""
    receipt = read_receipt(receipt_path(job))
    if receipt is None:
        return False
    checksums.learn(receipt.user_files)
    whole = all(checksums.of(Path(path)) == recorded for path, recorded in receipt.made.items())
    return whole and receipt.recipe == recipe_of(job, checksums)


def files_in(path: Path) -> Iterator[Path]:
    """The file itself, or those in the folder. A link counts as a file, wherever it leads."""
    if path.is_dir() and not path.is_symlink():
        for child in sorted(path.iterdir()):
            if child.name != DIRECTORY_MARK:
                yield from files_in(child)
    elif path.exists() or path.is_symlink():
        yield path
