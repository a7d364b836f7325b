"""Keeping results/ to what is current: all that is out of date or no longer asked for is moved aside."""

import sys
from collections.abc import Collection, Iterable
from pathlib import Path

from vopo.errors import InputError
from vopo.jobs.aside import RETIRED, clear_results
from vopo.jobs.checksums import Checksums
from vopo.jobs.job import Job, is_result
from vopo.jobs.receipts import OWED, RESULT_RECEIPTS, read_receipt, receipt_path


def refuse_results_as_inputs(inputs: Iterable[Path], jobs: Iterable[Job]) -> None:
    results = {result.resolve() for job in jobs for result in job.results}
    for path in inputs:
        if not results.isdisjoint([path.resolve(), *path.resolve().parents]):
            raise InputError(
                f"The config names {path}, where vopo writes a result of its own.\n"
                "Copy that file to config/, and name the copy."
            )


def clear_outdated(jobs: Collection[Job], checksums: Checksums) -> set[Path]:
    """Gives the files that were retired."""
    receipts = {path: receipt for path in map(receipt_path, jobs) if (receipt := read_receipt(path))}
    retired = clear_results([result for job in jobs for result in job.results], receipts.values(), checksums)
    for path in receipts:
        path.replace(path.with_suffix(OWED))
    return retired


def clear_unwanted(wanted: Collection[Job], patterns: Iterable[str], checksums: Checksums) -> None:
    """Take away the results of other jobs, known by their receipts or, failing those, by where they lie."""
    expected = {receipt_path(job).with_suffix(suffix) for job in wanted for suffix in (".json", OWED)}
    others = [path for path in RESULT_RECEIPTS.rglob("*") if path.is_file() and path not in expected]
    receipts = [receipt for path in others if path.suffix != OWED and (receipt := read_receipt(path))]
    results = {result for job in wanted for result in job.results}
    made = [Path(file) for receipt in receipts for file in receipt.made]
    in_their_places = [path for pattern in patterns for path in Path().glob(pattern)]
    strays = [
        path for path in [*made, *in_their_places] if is_result(path) and results.isdisjoint([path, *path.parents])
    ]
    if clear_results(strays, receipts, checksums):
        print(f"Note: results that the config no longer asks for were moved to {RETIRED}.", file=sys.stderr)
    for path in others:
        path.unlink()
