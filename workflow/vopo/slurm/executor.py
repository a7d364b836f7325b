"""Snakemake's SLURM plugin, with vopo's own way to submit, follow and retry.

The plugin keeps its settings and words the options of `sbatch`. Left to itself, version 2.8 waits for ever on a group
that it cannot submit and on a job that was cancelled or preempted, and starts a Snakemake for each member of a group.
"""

import shlex
import shutil
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, filterfalse
from pathlib import Path
from typing import Any, ClassVar

import snakemake_executor_plugin_slurm as plugin
from snakemake_executor_plugin_slurm.submit_string import get_submit_command
from snakemake_executor_plugin_slurm.utils import set_gres_string
from snakemake_executor_plugin_slurm.validation import validate_slurm_extra
from snakemake_interface_common.exceptions import WorkflowError
from snakemake_interface_executor_plugins.executors.base import SubmittedJobInfo
from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry

from vopo.planning.plan import Plan
from vopo.slurm import commands
from vopo.slurm.commands import CommandFailed
from vopo.slurm.failures import diagnose, has_delivered
from vopo.slurm.requests import Request, first_request
from vopo.slurm.states import LOST, Remedy, Status
from vopo.slurm.submitter import Order, Submitter
from vopo.slurm.watch import Watch

_LONGEST_PAUSE_SECONDS = 60
_CLUSTER_RESOURCES = ("cluster", "clusters", "slurm_cluster")


def extend_slurm_plugin(plan: Plan) -> None:
    """Under the plugin's own name, so that this holds for every profile that says `executor: slurm`."""
    registry = ExecutorPluginRegistry()
    if registry.is_installed("slurm"):
        Executor.plan = plan
        registry.get_plugin("slurm").executor = Executor


@dataclass(frozen=True)
class _Submission:
    job: Any
    """One of Snakemake's jobs, or a group of them."""
    request: Request
    log: Path


class Executor(plugin.Executor):
    plan: ClassVar[Plan]

    def __init__(self, workflow: Any, logger: Any) -> None:
        if not shutil.which("sbatch"):
            raise WorkflowError("There is no sbatch here. Run this on the cluster's login node, or without --profile.")
        self._requests: dict[Any, Request] = {}
        self._live: dict[str, _Submission] = {}
        self._account_options: dict[str, str] = {}
        self._numbers = count(1)
        self._all_clusters = False
        self._several_partitions = False
        self._stopping = threading.Event()
        self._shortest_pause = workflow.executor_settings.init_seconds_before_status_checks
        self._pause = self._shortest_pause
        workflow.executor_settings.status_command = None  # both are used, so the plugin need not advise on the choice
        super().__init__(workflow, logger)  # last, as it starts the thread that checks on jobs
        self._watch = Watch(self.run_uuid, logger.warning)
        self._submitter = Submitter(self.run_uuid, logger.warning, self._stopping.wait)

    @property
    def cores(self) -> int:
        return 1

    def get_python_executable(self) -> str:
        return f"{shlex.quote(sys.executable)} -P"  # or a stray random.py in the project would be imported

    def additional_general_args(self) -> str:
        """No executor is named, so the Snakemake that SLURM starts runs the jobs itself, in one warm worker."""
        return "--keep-going" if self.workflow.execution_settings.keep_going else ""

    def run_jobs(self, jobs: list[Any]) -> None:
        for job in jobs:
            self.run_job_pre(job)
            self.run_job(job)

    def run_job(self, job: Any) -> None:
        members = _members(job)
        if job not in self._requests:
            self._requests[job] = first_request(members, self.plan, self.workflow)
        request = self._requests[job]
        for member in filterfalse(has_delivered, members):
            Path(member.log[0]).unlink(missing_ok=True)  # or an earlier failure would pass for this attempt's
        logs = self.slurm_logdir / request.name
        logs.mkdir(parents=True, exist_ok=True)
        comment = f"rule_{request.name}_{next(self._numbers)}"
        self._all_clusters |= any(map(request.others.get, _CLUSTER_RESOURCES))
        try:
            order = Order(
                sbatch=self._sbatch(request, logs, comment),
                comment=comment,
                command=self.format_job_exec(job),
                as_script=self.workflow.executor_settings.pass_command_as_script,
            )
            job_id = self._submitter.submit(order, retries=job.restart_times, all_clusters=self._all_clusters)
        except (CommandFailed, WorkflowError, OSError) as error:
            self._give_up(job, members[0], f"SLURM did not take the request for {request}:\n{error}")
            return
        self._several_partitions |= "," in str(request.others.get("slurm_partition"))
        self._live[job_id] = _Submission(job, request, logs / f"{job_id}.log")
        self._pause = self._shortest_pause
        self.logger.info(f"Submitted as SLURM job {job_id}, with {request} (log: {self._live[job_id].log}).")
        self.report_job_submission(SubmittedJobInfo(job, external_jobid=job_id))

    async def check_active_jobs(self, active_jobs: list[SubmittedJobInfo]) -> AsyncIterator[SubmittedJobInfo]:
        if not active_jobs:
            return
        self._submitter.cancel_strays(all_clusters=self._all_clusters)
        job_ids = [active.external_jobid for active in active_jobs]
        ended = self._watch.ended(job_ids, all_clusters=self._all_clusters, several_partitions=self._several_partitions)
        slower = min(1.2 * self._pause, _LONGEST_PAUSE_SECONDS)
        self._pause = self._shortest_pause if ended else max(slower, self._shortest_pause)
        for active in active_jobs:
            if active.external_jobid in ended and not self._stopping.is_set():
                self._conclude(active.external_jobid, ended[active.external_jobid])
            else:
                yield active

    async def sleep(self) -> None:
        self._stopping.wait(self._pause)  # the thread has nothing else to do

    def cancel_jobs(self, active_jobs: list[SubmittedJobInfo]) -> None:
        """Snakemake's own list is empty while the jobs are being checked on."""
        self._stopping.set()
        self._submitter.cancel_strays(all_clusters=self._all_clusters)
        if job_ids := list(self._live):
            try:
                commands.cancel(job_ids, all_clusters=self._all_clusters)
            except CommandFailed as error:
                self.logger.warning(f"{error}\nCancel what is left with: scancel --name {self.run_uuid}")

    def shutdown(self) -> None:
        with self.lock:
            self.wait = False
        self.cancel_jobs([])  # any that are left would deliver nothing
        super().shutdown()

    def _sbatch(self, request: Request, logs: Path, comment: str) -> str:
        """Without an account or a partition, SLURM takes the user's default."""
        validate_slurm_extra(request)
        has_partition = request.others.get("slurm_partition") or self._partitions
        options = {
            "run_uuid": self.run_uuid,
            "slurm_logfile": f"{str(logs).replace('%', '%%')}/%j.log",
            "comment_str": comment,
            "account": self._account_option(request),
            "partition": self.get_partition_arg(request) if has_partition else "",
            "workdir": self.workflow.workdir_init,
        }
        settings = self.workflow.executor_settings
        return get_submit_command(request, options, settings, self._failed_nodes) + set_gres_string(request)

    def _account_option(self, request: Request) -> str:
        account = request.others.get("slurm_account")
        if not account or self.workflow.executor_settings.no_account:
            return ""
        if account not in self._account_options:  # the plugin asks SLURM's database each time
            self._account_options[account] = next(self.get_account_arg(request))
        return self._account_options[account]

    def _conclude(self, job_id: str, status: Status) -> None:
        submission = self._live.pop(job_id)
        delivered = status.state == LOST and all(map(has_delivered, _members(submission.job)))
        if status.state == "COMPLETED" or delivered:
            if not self.workflow.executor_settings.keep_successful_logs:
                submission.log.unlink(missing_ok=True)
            self.report_job_success(SubmittedJobInfo(submission.job, external_jobid=job_id))
            return
        with suppress(CommandFailed):  # it may be held, or about to be requeued beside its own retry
            commands.cancel([job_id], all_clusters=self._all_clusters)
        self._retry_or_give_up(job_id, submission, status)

    def _retry_or_give_up(self, job_id: str, submission: _Submission, status: Status) -> None:
        job = submission.job
        failure = diagnose(_members(job), status, submission.log)
        ending = "is no longer known to SLURM" if status.state == LOST else f"is {status}"
        what = f"SLURM job {job_id} {ending}. It asked for {submission.request}."
        request = submission.request.after(failure.remedy, self.workflow.global_resources.get("mem_mb").value)
        if request and job.attempt <= job.restart_times:
            self._requests[job] = request
            more = "" if failure.remedy is Remedy.AGAIN else f" with {request}"
            self.logger.warning(f"Note: {what} Trying {failure.member.rule.name} again{more}.")
            self.workflow.scheduler.error_callback(job)
        else:
            whole_log = [f"Its whole log is {submission.log}."] if submission.log.exists() else []
            self._give_up(job, failure.member, "\n".join([what, *failure.details, *whole_log]))

    def _give_up(self, job: Any, member: Any, message: str) -> None:
        """The message goes with one member, as Snakemake drops that of a group."""
        member.log_error(message)
        job.attempt = job.restart_times + 1
        self.workflow.scheduler.error_callback(job)


def _members(job: Any) -> list[Any]:
    return sorted(job.jobs, key=lambda member: str(member.log[0])) if job.is_group() else [job]
