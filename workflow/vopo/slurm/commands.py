"""SLURM's commands."""

import shlex
import subprocess
from collections.abc import Iterable

from snakemake_executor_plugin_slurm.job_status_query import query_job_status_sacct
from snakemake_executor_plugin_slurm.validation import validate_or_get_slurm_job_id

from vopo.slurm.states import Status, read_statuses

_PATIENCE_SECONDS = 60
# sbatch itself tries for two minutes while the queue is full.
_SBATCH_PATIENCE_SECONDS = 600
# From SLURM's src/common/slurm_errno.c, but for the last, which is the system's text for EAGAIN.
_PASSING_FAILURES = (
    "Unable to contact slurm controller",
    "Socket timed out on send/recv operation",
    "Zero Bytes were transmitted or received",
    "Communication connection failure",
    "Communication shutdown failure",
    "Message send failure",
    "Message receive failure",
    "Unexpected message received",
    "Failed to send entire message",
    "Received zero length message",
    "Header lengths are longer than data received",
    "Connection timed out",
    "Connection forced closed by quiesce timeout",
    "Process is shutting down",
    "Slurm backup controller in standby mode",
    "Unable to connect to database",
    "Rate limit exceeded",
    "MaxJobCount limit reached",
    "Requested nodes are busy",
    "Resource temporarily unavailable",
)


class CommandFailed(Exception):
    """Its text is the command's own."""


class Unavailable(CommandFailed):
    """SLURM is busy or out of reach. It may have done what was asked all the same."""


def submit(sbatch: str, command: str, *, as_script: bool) -> str:
    """The id of the new job. `sbatch` is a line for the shell, with all the options."""
    if as_script:
        printed = _call(f"{sbatch} /dev/stdin", _SBATCH_PATIENCE_SECONDS, f"#!/bin/sh\n{command}\n")
    else:
        printed = _call(f"{sbatch} --wrap={shlex.quote(command)}", _SBATCH_PATIENCE_SECONDS)
    return validate_or_get_slurm_job_id(printed.strip().partition(";")[0], printed)


def in_queue(name: str, *, all_clusters: bool) -> dict[str, Status]:
    """The jobs of this name. One that has ended stays listed for a few minutes."""
    squeue = f"squeue --noheader --states=all '--format=%i|%T|%r' --name {name}"
    return read_statuses(_call(_on_clusters(squeue, all_clusters), _PATIENCE_SECONDS))


def comments(name: str, *, ended_too: bool, all_clusters: bool) -> dict[str, str]:
    """Of the jobs of this name in the queue, by their ids."""
    states = " --states=all" if ended_too else ""
    squeue = f"squeue --noheader{states} '--format=%i|%k' --name {name}"
    lines = _call(_on_clusters(squeue, all_clusters), _PATIENCE_SECONDS).splitlines()
    return dict(line.strip().split("|", 1) for line in lines if "|" in line)


def in_accounts(name: str) -> dict[str, Status]:
    return read_statuses(_call(query_job_status_sacct(name), _PATIENCE_SECONDS))


def cancel(job_ids: Iterable[str], *, all_clusters: bool) -> None:
    _call(_on_clusters(shlex.join(["scancel", *job_ids]), all_clusters), _PATIENCE_SECONDS)


def _on_clusters(line: str, all_clusters: bool) -> str:
    return f"{line} --clusters=all" if all_clusters else line


def _call(line: str, patience: int, script: str = "") -> str:
    program = line.split()[0]
    try:
        done = subprocess.run(
            f"exec {line}", shell=True, input=script, capture_output=True, errors="replace", timeout=patience
        )
    except subprocess.TimeoutExpired:
        raise Unavailable(f"{program} gave no answer in {patience} s.") from None
    if done.returncode:
        said = done.stderr.strip() or f"{program} ended with status {done.returncode}."
        last_word = said.splitlines()[-1]  # the lines before may tell of trouble that it got over
        if any(failure in last_word for failure in _PASSING_FAILURES):
            raise Unavailable(said)
        raise CommandFailed(said)
    return done.stdout
