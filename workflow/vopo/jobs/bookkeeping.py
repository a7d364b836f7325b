"""Turning off work of Snakemake's for which it has no settings: above all its care of outputs, which receipts take."""

import sys
from functools import cache
from pathlib import Path
from typing import Any

import snakemake.common
import snakemake.rules
import snakemake.workflow
from snakemake.jobs import Job
from snakemake.persistence.file import FilePersistence

_parameters_of = cache(snakemake.common.get_function_params)


def drop_bookkeeping(workflow: Any) -> None:
    """Call this while the Snakefile is read, which is before Snakemake opens its records."""
    Job.remove_existing_output = _remove_only_logs
    workflow.delete_output = _refuse_to_delete
    workflow.log_missing_metadata_info = lambda: None
    snakemake.workflow.FilePersistence = _OutsideTheProject if workflow.output_settings.dryrun else FilePersistence
    # It inspects each function of a rule anew for every job, which is a tenth of its time.
    snakemake.common.get_function_params = snakemake.rules.get_function_params = _parameters_of


def _refuse_to_delete(**options: Any) -> None:
    sys.exit("Snakemake cannot tell your files in results/ from vopo's, so it may delete none. Use --forceall.")


async def _remove_only_logs(job: Job) -> None:
    """An output that is there may be the user's file, an earlier attempt's, or that of a later run.

    The flag `update` is no substitute: with it, Snakemake puts a copy of the old file back when a job fails.
    """
    for log in job.log:
        Path(log).unlink(missing_ok=True)


class _OutsideTheProject(FilePersistence):
    def __init__(self, *, dag: Any, path: Path | None, **options: Any) -> None:
        super().__init__(dag=dag, path=dag.workflow.snakemake_tmp_dir / "records", **options)
