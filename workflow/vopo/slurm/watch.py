"""Following a run's submissions."""

from collections import Counter
from collections.abc import Callable, Collection
from contextlib import suppress

from vopo.slurm import commands
from vopo.slurm.commands import CommandFailed
from vopo.slurm.states import LOST, Remedy, Status, reconcile

# Several, since a job reaches the accounts some time after it has left the queue.
CHECKS_UNTIL_LOST = 10


class Watch:
    def __init__(self, name: str, warn: Callable[[str], None]) -> None:
        self._name = name
        self._warn = warn
        self._unlisted: Counter[str] = Counter()
        self._has_warned = False
        self._waits_noted: set[str] = set()

    def ended(self, job_ids: Collection[str], *, all_clusters: bool, several_partitions: bool) -> dict[str, Status]:
        """Those of these jobs that will get no further."""
        ended = {}
        for job_id, status in self._statuses(job_ids, all_clusters).items():
            # the reason may hold for only one of the partitions
            may_start_elsewhere = several_partitions and status.state == "PENDING" and status.remedy is Remedy.NONE
            if status.is_over and not may_start_elsewhere:
                ended[job_id] = status
            elif status.is_unusual_wait and status.reason not in self._waits_noted:
                self._waits_noted.add(status.reason)
                self._warn(f"Note: SLURM job {job_id} is {status}.")
        return ended

    def _statuses(self, job_ids: Collection[str], all_clusters: bool) -> dict[str, Status]:
        queued = {}
        silence = None
        try:
            queued = commands.in_queue(self._name, all_clusters=all_clusters)
        except CommandFailed as error:
            silence = error
        accounted = {}
        if any(job_id not in queued or queued[job_id].state == "CANCELLED" for job_id in job_ids):
            with suppress(CommandFailed):  # some clusters keep no accounts
                accounted = commands.in_accounts(self._name)
        self._warn_once(None if accounted else silence)

        statuses = {}
        for job_id in job_ids:
            if status := reconcile(queued.get(job_id), accounted.get(job_id)):
                statuses[job_id] = status
                del self._unlisted[job_id]
            elif not silence:
                self._unlisted[job_id] += 1
            if self._unlisted[job_id] >= CHECKS_UNTIL_LOST:
                statuses[job_id] = Status(LOST)
        return statuses

    def _warn_once(self, silence: CommandFailed | None) -> None:
        if silence and not self._has_warned:
            self._warn(f"SLURM does not say how the jobs are doing. vopo will keep asking; Ctrl-C stops it.\n{silence}")
        self._has_warned = silence is not None
