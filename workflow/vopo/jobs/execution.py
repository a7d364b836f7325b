"""One job from start to finish: run its script, deliver its files, and write its receipt."""

from dataclasses import replace
from pathlib import Path

from vopo.errors import InputError, explanation
from vopo.files import checksum, remove
from vopo.jobs.aside import keep_safe
from vopo.jobs.checksums import Checksums, signature
from vopo.jobs.code import script_of
from vopo.jobs.job import Job, is_result
from vopo.jobs.lease import Lease
from vopo.jobs.receipts import Receipt, files_in, is_current, recipe_of, write_receipt
from vopo.jobs.worker import Task
from vopo.jobs.workers import WorkerDied, Workers


class JobFailed(Exception):
    """Its text is the job's log."""


def execute(job: Job, lease: Lease, workers: Workers, checksums: Checksums) -> None:
    if is_current(job, checksums):  # an earlier attempt finished it, in a group where another job failed
        job.log.write_text("Used the files of an earlier attempt.\n")
        return
    try:
        succeeded = _attempt(job, lease, workers, checksums)
    except (InputError, OSError, WorkerDied) as error:
        with job.log.open("a", encoding="utf-8", errors="backslashreplace") as log:
            print(explanation(error) or error, file=log)
        succeeded = False
    if not succeeded:
        _discard_staged(job, lease)
        raise JobFailed(job.log.read_text(encoding="utf-8", errors="replace"))


def _discard_staged(job: Job, lease: Lease) -> None:
    """A job that was killed also leaves the file that it was about to rename."""
    for staged in map(lease.staged, job.outputs.values()):
        for partial in list(staged.parent.glob(f"*{staged.name}")):
            remove(partial)


def _attempt(job: Job, lease: Lease, workers: Workers, checksums: Checksums) -> bool:
    lease.check()
    signatures = {name: signature(file.path) for name, file in job.user_files.items()}
    recipe = recipe_of(job, checksums)
    user_files = {name: replace(file, sha256=checksums.of(file.path) or "") for name, file in job.user_files.items()}
    staged = {name: lease.staged(output) for name, output in job.outputs.items()}
    if not workers.run(Task(script_of(job.rule), job.wildcards, job.inputs, job.params | user_files | staged, job.log)):
        return False
    for name, file in user_files.items():
        if signature(file.path) != signatures[name]:
            raise InputError(f"{file.path} changed while it was being read. Run again once it is complete.")
    made = _deliver(list(job.outputs.values()), lease)
    write_receipt(job, Receipt(recipe, made, {signatures[name]: file.sha256 for name, file in user_files.items()}))
    return True


def _deliver(outputs: list[Path], lease: Lease) -> dict[str, str]:
    """Put the staged outputs in their places, and give the checksum of each file."""
    made: dict[str, str] = {}
    for output in outputs:
        staged = lease.staged(output)
        made |= {str(output / file.relative_to(staged)): checksum(file) for file in files_in(staged)}
    lease.check()
    for output in outputs:
        if is_result(output):
            keep_safe(list(files_in(output)))  # saved there since the run began
        if output.is_dir():
            remove(output)
        lease.staged(output).replace(output)
    return made
