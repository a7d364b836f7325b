"""Submitting through an outage, so that each submission runs once."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from vopo.slurm import commands
from vopo.slurm.commands import CommandFailed, Unavailable

_FIRST_PAUSE_SECONDS = 30
_LONGEST_PAUSE_SECONDS = 240


@dataclass(frozen=True)
class Order:
    sbatch: str
    """A line for the shell, with all the options."""
    comment: str
    """The one among those options. No other submission of the run has it."""
    command: str
    as_script: bool


class Submitter:
    """An sbatch that got no answer may have submitted its job, which may reach the queue only later."""

    def __init__(self, name: str, warn: Callable[[str], None], pause: Callable[[float], object]) -> None:
        self._name = name
        self._warn = warn
        self._pause = pause
        self._known: set[str] = set()
        self._submitting = threading.Lock()
        self._may_have_strays = False
        self._outage: Unavailable | None = None

    def submit(self, order: Order, *, retries: int, all_clusters: bool) -> str:
        """The id of the job."""
        if self._outage:  # it outlasted the retries, and hundreds of submissions must not each sit it out
            raise self._outage
        with self._submitting:
            job_id = self._persist(order, retries, all_clusters)
            self._known.add(job_id)
        return job_id

    def cancel_strays(self, *, all_clusters: bool) -> None:
        """The run's jobs whose ids it never learnt. During a submission, a new job would pass for one."""
        if not self._may_have_strays or not self._submitting.acquire(blocking=False):
            return
        try:
            with suppress(CommandFailed):  # the next check tries again
                queued = commands.comments(self._name, ended_too=False, all_clusters=all_clusters)
                if strays := sorted(queued.keys() - self._known):
                    commands.cancel(strays, all_clusters=all_clusters)
        finally:
            self._submitting.release()

    def _persist(self, order: Order, retries: int, all_clusters: bool) -> str:
        failures = 0
        while True:
            try:
                arrived = self._find(order, all_clusters) if failures else None
                return arrived or commands.submit(order.sbatch, order.command, as_script=order.as_script)
            except Unavailable as error:
                self._may_have_strays = True
                if failures >= retries:
                    self._outage = error
                    raise
                seconds = min(_FIRST_PAUSE_SECONDS * 2**failures, _LONGEST_PAUSE_SECONDS)
                self._warn(f"Note: SLURM cannot take a submission now. Trying again in {seconds} s.\n{error}")
                self._pause(seconds)
                failures += 1

    def _find(self, order: Order, all_clusters: bool) -> str | None:
        queued = commands.comments(self._name, ended_too=True, all_clusters=all_clusters)
        return next((job_id for job_id, comment in queued.items() if comment == order.comment), None)
