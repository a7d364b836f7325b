"""Snakemake's options for a run: the user's, the profiles', and vopo's defaults for what those leave open."""

import os
import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path

from snakemake.cli import parse_args
from snakemake.exceptions import CliException, WorkflowError
from snakemake.resources import Resources
from snakemake.utils import available_cpu_count

from vopo.errors import InputError
from vopo.locations import APP

_BUNDLED_PROFILES = ("slurm", "default")


def parse_options(
    directory: Path, forwarded: list[str], profile: str | None, slurm: Mapping[str, str]
) -> tuple[ArgumentParser, Namespace]:
    """`slurm` holds default resources, which are added to the profile's."""
    if profile in _BUNDLED_PROFILES:
        profile = str(APP / "profiles" / profile)
    # Ours come first, so that the user's can overrule them. `none` keeps $SNAKEMAKE_PROFILE out of a local run.
    command = ["--workflow-profile", str(APP / "profiles/default"), "--profile", profile or "none"]
    command += ["--snakefile", str(APP / "Snakefile"), "--directory", str(directory)]
    parser, options = _parse([*command, *forwarded], forwarded)
    if slurm and options.executor != "slurm":
        raise InputError("--partition and --account are for a cluster. Add --profile slurm.")
    if slurm:
        given = Resources.parse([f"{name}={value!r}" for name, value in slurm.items()], allow_expressions=True)
        options.default_resources = options.default_resources or Resources.default()
        options.default_resources.update(given)
    if options.executor in (None, "local"):
        options.cores = options.cores or options.jobs or available_cpu_count()
        options.resources.setdefault("mem_mb", os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 10**6)
    return parser, options


def wants_snakemakes_output(options: Namespace) -> bool:
    asked = (options.dryrun, options.printshellcmds, options.verbose, options.lint, options.unlock, options.logger)
    return any(asked)


def is_whole_run(options: Namespace) -> bool:
    return "all" in (options.targets or ["all"]) and not options.until and not options.omit_from


def _parse(command: list[str], typed: list[str]) -> tuple[ArgumentParser, Namespace]:
    with redirect_stderr(StringIO()) as said:  # it names the profiles, or gives pages of usage before an error
        try:
            return parse_args(command)
        except SystemExit:
            raise InputError(said.getvalue().rpartition("error: ")[2].strip()) from None
        except (CliException, WorkflowError, ValueError) as error:
            raise InputError(f"Snakemake cannot read `{shlex.join(typed)}`, or the profile: {error}") from None
