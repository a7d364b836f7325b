"""A run as the Snakefile sees it: what is out of date, what must be moved first, and how a job is run."""

import atexit
import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from vopo.errors import InputError, explained
from vopo.files import remove
from vopo.jobs.aside import retired_as
from vopo.jobs.bookkeeping import drop_bookkeeping
from vopo.jobs.checksums import Checksums
from vopo.jobs.execution import execute
from vopo.jobs.graph import Graph, Wildcards
from vopo.jobs.job import RESULTS, Job, is_result
from vopo.jobs.lease import Lease
from vopo.jobs.receipts import is_current, receipt_path
from vopo.jobs.results import clear_outdated, clear_unwanted, refuse_results_as_inputs
from vopo.jobs.workers import Workers

REPORT = RESULTS / "report.html"
_JOBS_WEIGHED = 32


class Run:
    """Made once all the rules are defined. A dry run has no lease, and writes nothing."""

    def __init__(self, workflow: Any, lease: Lease | None, named_files: list[Path]) -> None:
        self._named_files = named_files
        self._workflow = workflow
        self._lease = lease
        self._checksums = Checksums()
        self._workers = Workers()
        self._outdated: dict[str, bool] = {}
        self._asked_to_force: set[str] | None = None
        self._retired: set[Path] = set()
        self.graph = Graph(workflow.rules)
        self.graph.give_logs()
        self.graph.ignore_times(self._force_if_outdated)
        atexit.register(self._workers.stop)
        drop_bookkeeping(workflow)
        if workflow.is_main_process:
            self._checksums.load()
        if workflow.is_main_process and lease:
            atexit.register(self._end, Path.cwd())

    def begin(self, plan: Any) -> None:
        """Before the first job, if there is one."""
        assert self._lease
        with explained():
            self._lease.share(plan)
            due = self._jobs(self._workflow.dag.needrun_jobs())
            self._clear_outdated(due)
            wanted = self.graph.needed_for("all") | self._jobs(self._workflow.dag.jobs)
            clear_unwanted(wanted.values(), self.graph.results_of_any_analysis, self._checksums)
            for job in due.values():
                _clear_work(job)
            _undo_future_times({path for job in due.values() for path in job.input_paths})

    def execute(self, rule: str, wildcards: Wildcards) -> None:
        assert self._lease
        execute(self.graph.job(rule, dict(wildcards.items())), self._lease, self._workers, self._checksums)

    def _force_if_outdated(self, job: Job) -> bool:
        if self._asked_to_force is None:
            self._asked_to_force = set(self._workflow.dag.forcefiles)
            self._prepare()
        outdated = self._workflow.is_main_process and self._is_outdated(job)
        if outdated:
            self._workflow.dag.forcefiles.update(map(str, job.outputs.values()))
        return outdated

    def _prepare(self) -> None:
        """Take away all that is out of date, whatever the targets, so that no run can leave old beside new."""
        self._adjust_settings()
        workflow = self._workflow
        if not (workflow.is_main_process and workflow.executor_plugin):
            return
        if workflow.touch:
            raise InputError("--touch has no effect, since content decides what is run again. Leave it out.")
        every_job = self.graph.needed_for("all")
        refuse_results_as_inputs(self._named_files, every_job.values())
        if not workflow.dryrun:
            self._clear_outdated(every_job)

    def _adjust_settings(self) -> None:
        """What no profile can say. These settings do not exist yet while the Snakefile is read."""
        workflow = self._workflow
        if workflow.execution_settings:
            # also in a group on a cluster, where each job would start a Snakemake of its own
            workflow.execution_settings.use_threads = True
        if workflow.scheduling_settings and workflow.local_exec:
            # the limiter is for a cluster's queue, and leaves a timer that renews itself for each job
            workflow.scheduling_settings.max_jobs_per_timespan = None
            # or it weighs every waiting job each time that one ends
            workflow.scheduling_settings.subsample = max(_JOBS_WEIGHED, workflow.resource_settings.cores or 0)

    def _is_outdated(self, job: Job) -> bool:
        if job.name not in self._outdated:
            self._outdated[job.name] = (
                self._is_forced(job)
                or any(map(self._is_outdated, self.graph.producers(job.input_paths)))
                or not is_current(job, self._checksums)
            )
        return self._outdated[job.name]

    def _is_forced(self, job: Job) -> bool:
        by_rule = any(rule.name == job.rule for rule in self._workflow.dag.forcerules)
        return by_rule or any(str(output) in (self._asked_to_force or ()) for output in job.outputs.values())

    def _jobs(self, snakemake_jobs: Any) -> dict[str, Job]:
        jobs = (self.graph.job(job.rule.name, job.wildcards_dict) for job in snakemake_jobs if job.output)
        return {job.name: job for job in jobs}

    def _clear_outdated(self, jobs: dict[str, Job]) -> None:
        outdated = [job for job in jobs.values() if job.results and self._is_outdated(job)]
        self._retired |= clear_outdated(outdated, self._checksums)

    def _end(self, project: Path) -> None:
        with suppress(OSError):
            os.chdir(project)
            if REPORT in self._retired and not REPORT.exists():
                print(f"Note: the report was out of date, and was moved to {retired_as(REPORT)}.", file=sys.stderr)
            self._checksums.save()


def _clear_work(job: Job) -> None:
    receipt_path(job).unlink(missing_ok=True)
    for output in job.outputs.values():
        if not is_result(output):
            remove(output)


def _undo_future_times(paths: set[Path]) -> None:
    """Snakemake fails a job whose input is dated after its output, as in a project unzipped further west."""
    now = time.time()
    for path in paths:
        for file in (path, path / ".snakemake_timestamp"):
            if file.exists() and file.stat().st_mtime > now:
                os.utime(file)
