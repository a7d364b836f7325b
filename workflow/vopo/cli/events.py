"""What Snakemake reports of a run, taken in through its interface for logger plugins."""

import logging
import sys
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent
from snakemake_interface_logger_plugins.registry import LoggerPluginRegistry

from vopo.cli.progress import Progress
from vopo.cli.stages import Stage, stages_by_rule
from vopo.jobs.logs import complaint_in

_MOST_FAILURES = 5
_SILENT = "It ended without a message, as happens when memory or the disk runs out."


@dataclass(frozen=True)
class _FailedJob:
    rule: str
    wildcards: list[str]
    log: Path
    message: str
    """The executor's, where it has one. It then holds what matters of the log."""

    @property
    def heading(self) -> str:
        which = f" for {', '.join(self.wildcards)}" if self.wildcards else ""
        where = "" if self.message else f" ({self.log})"
        return f"The {self.rule} job{which} failed{where}:"


class Listener:
    """It takes the place of Snakemake's output to the terminal. Snakemake's log file is not affected."""

    def __init__(self, directory: Path, progress: Progress | None) -> None:
        self.is_a_run = False
        """And not, for instance, a request to list the rules."""
        self.has_jobs = False
        self.answers: list[str] = []
        """What Snakemake said, where this is not a run."""
        self._directory = directory
        self._progress = progress
        self._stages: dict[str, Stage] = {}
        self._stage_of_job: dict[int, Stage] = {}
        self._wildcards: dict[int, list[str]] = {}
        self._failures: dict[int, _FailedJob] = {}
        self._errors: list[str] = []

    def plug_in(self) -> str:
        """Register as a logger plugin, and give the name to choose it by."""
        listener = self

        class LogHandler(LogHandlerBase):
            writes_to_stream = True
            writes_to_file = False
            has_filter = True
            has_formatter = True
            needs_rulegraph = False

            def emit(self, record: logging.LogRecord) -> None:
                listener.hear(record)

        registry = LoggerPluginRegistry()
        module = ModuleType(f"{registry.module_prefix}vopo")
        vars(module).update(LogHandler=LogHandler)
        registry.register_plugin(module.__name__, module)
        return "vopo"

    def hear(self, record: logging.LogRecord) -> None:
        fields = vars(record)
        match fields.get("event"):
            case LogEvent.WORKFLOW_STARTED:
                self.is_a_run = True
            case LogEvent.RUN_INFO if not self.has_jobs:
                self._begin(fields["stats"])
            case LogEvent.JOB_INFO:
                self._start(fields["jobid"], fields["rule_name"], fields["wildcards"], record.created)
            case LogEvent.JOB_FINISHED:
                self._finish(fields["job_id"], record.created)
            case LogEvent.JOB_ERROR:
                self._fail(fields["jobid"], fields["rule_name"], fields["log"], fields["rule_msg"], record.created)
            case _ if record.levelno >= logging.ERROR:
                self._errors.append(record.getMessage())
            # `execute` warns only that failed jobs' incomplete files are kept, and vopo's jobs leave none
            case _ if record.levelno == logging.WARNING and record.funcName != "execute":
                print(record.getMessage(), file=sys.stderr)
            case _ if not self.is_a_run:
                self.answers.append(record.getMessage())

    def explain_failure(self) -> list[str]:
        """The failed jobs' own messages, each once. Snakemake's follow where no job has one."""
        by_message: dict[str, list[_FailedJob]] = {}
        for job in self._failures.values():
            by_message.setdefault(job.message or complaint_in(job.log) or _SILENT, []).append(job)
        problems = []
        for message, jobs in list(by_message.items())[:_MOST_FAILURES]:
            likewise = f"\n{len(jobs) - 1} more failed in the same way." if len(jobs) > 1 else ""
            problems.append(f"{jobs[0].heading}\n{message}{likewise}")
        if unshown := sum(map(len, list(by_message.values())[_MOST_FAILURES:])):
            problems.append(f"{unshown} more failed. See {self._directory / '.snakemake/log'}.")
        if by_message.keys() <= {_SILENT}:
            problems += dict.fromkeys(self._errors)
        return problems

    def _begin(self, jobs_by_rule: dict[str, int]) -> None:
        self.has_jobs = True
        self._stages = stages_by_rule(jobs_by_rule)
        if self._progress:
            self._progress.start(self._stages.values())

    def _start(self, job: int, rule: str, wildcards: dict[str, str], now: float) -> None:
        self._wildcards[job] = [text.rstrip("/") for text in wildcards.values() if text]
        if stage := self._stages.get(rule):
            self._stage_of_job[job] = stage
            stage.start(job, now)

    def _finish(self, job: int, now: float) -> None:
        self._failures.pop(job, None)
        if stage := self._stage_of_job.get(job):
            stage.finish(job, now)
            if self._progress:
                self._progress.advanced(stage, now)

    def _fail(self, job: int, rule: str, logs: list[str], message: str | None, now: float) -> None:
        log = self._directory / (logs[0] if logs else ".snakemake/log")
        self._failures[job] = _FailedJob(rule, self._wildcards.get(job, []), log, message or "")
        if stage := self._stage_of_job.get(job):
            stage.fail(job, now)
            if self._progress:
                self._progress.failed(stage, now)
