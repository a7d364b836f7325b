"""Why a submission failed, from SLURM's word for it and from the logs of its jobs."""

import signal
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vopo.errors import explanation
from vopo.jobs.logs import complaint_in
from vopo.jobs.workers import WorkerDied
from vopo.slurm.states import Remedy, Status

# Where SLURM does not watch memory with control groups, a job that runs out of it has merely FAILED.
_OUT_OF_MEMORY = (str(WorkerDied(-signal.SIGKILL)), str(explanation(MemoryError())))
_ADVICE = {
    Remedy.MORE_MEMORY: "Ask for more memory with --set-resources {rule}:mem_mb=MEGABYTES.",
    Remedy.MORE_TIME: "Ask for more time with --set-resources {rule}:runtime=MINUTES.",
}
_NEVER_STARTS = "It could never start, so it was cancelled. Choose another partition, or use --set-resources."


@dataclass(frozen=True)
class Failure:
    member: Any
    """The job that was running, or else one that never ran."""
    remedy: Remedy
    details: list[str]


def has_delivered(member: Any) -> bool:
    """A run begins by taking away the outputs of all its jobs."""
    return all(Path(output).exists() for output in member.output)


def diagnose(members: list[Any], status: Status, slurm_log: Path) -> Failure:
    unfinished = [member for member in members if not has_delivered(member)] or members
    started = [member for member in unfinished if Path(member.log[0]).exists()] or unfinished
    member = max(started, key=lambda member: bool(complaint_in(Path(member.log[0]))))
    complaint = complaint_in(Path(member.log[0]))
    remedy = status.remedy or Remedy.NONE
    if status.state == "FAILED" and complaint.endswith(_OUT_OF_MEMORY):
        remedy = Remedy.MORE_MEMORY
    elif status.state == "FAILED" and complaint:
        return Failure(member, Remedy.NONE, [complaint])  # the same code would do the same with the same input

    details = [_slurms_words(slurm_log, status)]
    if remedy in _ADVICE:
        details.append(_ADVICE[remedy].format(rule=member.rule.name))
    elif status.state == "PENDING" and remedy is Remedy.NONE:
        details.append(_NEVER_STARTS)
    return Failure(member, remedy, list(filter(None, details)))


def _slurms_words(slurm_log: Path, status: Status) -> str:
    """SLURM's own lines, or all of the end where the submission failed before any job could say why."""
    lines = complaint_in(slurm_log).splitlines()
    own = [line for line in lines if "slurmstepd" in line or "error: ***" in line]
    return "\n".join(own or (lines if status.state == "FAILED" else []))
