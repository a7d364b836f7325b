"""What SLURM says of a submission, and what may be done about it.

The states are those of https://slurm.schedmd.com/job_state_codes.html.
"""

from dataclasses import dataclass
from enum import Enum, auto


class Remedy(Enum):
    NONE = auto()
    AGAIN = auto()
    MORE_MEMORY = auto()
    MORE_TIME = auto()


LOST = "LOST"
"""Not SLURM's word: a job that it no longer knows of."""

_REMEDIES = {
    "COMPLETED": Remedy.NONE,
    "CANCELLED": Remedy.NONE,
    "DEADLINE": Remedy.NONE,
    "OUT_OF_MEMORY": Remedy.MORE_MEMORY,
    "TIMEOUT": Remedy.MORE_TIME,
    "FAILED": Remedy.AGAIN,
    "BOOT_FAIL": Remedy.AGAIN,
    "NODE_FAIL": Remedy.AGAIN,
    "PREEMPTED": Remedy.AGAIN,
    "REVOKED": Remedy.AGAIN,
    LOST: Remedy.AGAIN,
    # These stay in the queue until a person releases them.
    "SPECIAL_EXIT": Remedy.AGAIN,
    "REQUEUE_HOLD": Remedy.AGAIN,
    "RESV_DEL_HOLD": Remedy.NONE,
}
# By default SLURM accepts a request that is over a limit, and leaves it pending for ever.
_REMEDIES_WHILE_PENDING = {
    "AccountNotAllowed": Remedy.NONE,
    "AssocMaxMemPerJob": Remedy.NONE,
    "AssocMaxMemPerNode": Remedy.NONE,
    "AssocMaxWallDurationPerJobLimit": Remedy.NONE,
    "BadConstraints": Remedy.NONE,
    "DependencyNeverSatisfied": Remedy.NONE,
    "InvalidQOS": Remedy.NONE,
    "MaxMemPerLimit": Remedy.NONE,
    "PartitionTimeLimit": Remedy.NONE,
    "QOSMaxMemoryPerJob": Remedy.NONE,
    "QOSMaxMemoryPerNode": Remedy.NONE,
    "QOSMaxWallDurationPerJobLimit": Remedy.NONE,
    "launch failed requeued held": Remedy.AGAIN,
}
_ORDINARY_WAITS = ("", "None", "Priority", "Resources", "BeginTime")


@dataclass(frozen=True)
class Status:
    words: str
    """As SLURM gives them, such as `CANCELLED by 1234`."""
    reason: str = ""

    def __str__(self) -> str:
        return f"{self.words} ({self.reason})" if self.state == "PENDING" else self.words

    @property
    def state(self) -> str:
        return self.words.partition(" ")[0]

    @property
    def remedy(self) -> Remedy | None:
        """None while the job may still get on by itself."""
        if self.state == "PENDING":
            return _REMEDIES_WHILE_PENDING.get(self.reason)
        return _REMEDIES.get(self.state)

    @property
    def is_over(self) -> bool:
        return self.remedy is not None

    @property
    def is_unusual_wait(self) -> bool:
        return self.state == "PENDING" and self.reason not in _ORDINARY_WAITS


def read_statuses(listing: str) -> dict[str, Status]:
    """By job id, from lines of `id|state` or `id|state|reason`."""
    statuses: dict[str, Status] = {}
    for line in listing.splitlines():
        job_id, *fields = map(str.strip, line.split("|", 2))
        # in a federation, each cluster that did not get the job lists it as revoked
        if fields and (job_id not in statuses or fields[0] != "REVOKED"):
            statuses[job_id] = Status(*fields)
    return statuses


def reconcile(queued: Status | None, accounted: Status | None) -> Status | None:
    """The queue knows first, also that a job was requeued. The accounts remember longer, and say who cancelled."""
    if queued is None or (accounted and queued.state == accounted.state == "CANCELLED"):
        return accounted
    return queued
