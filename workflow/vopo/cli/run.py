"""`vopo run`: Snakemake, pointed at the bundled workflow."""

import os
from argparse import SUPPRESS, ArgumentParser, Namespace
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path

from rich.console import Console
from rich.text import Text

from vopo.cli.progress import StageProgress
from vopo.errors import InputError
from vopo.evaluation.findings import Overview
from vopo.locations import APP
from vopo.project.config import CONFIG
from vopo.records import load_record

TARGETS = ("all", "compare", "export_fcs", "export_anndata")
_COLOURS = {"signal": "green", "no evidence": "yellow", "confounded": "red", None: "default"}


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "vopo run [DIR] [TARGET] [--cores N] [--profile slurm] [more Snakemake arguments]"
    parser.epilog = f"DIR is the project, by default this folder. TARGET is one of {', '.join(TARGETS)}."
    parser.add_argument("--directory", "-d", type=Path, help=SUPPRESS)  # Snakemake's way to give DIR
    parser.add_argument("--cores", "-c", metavar="N", help="how many jobs run at once (default: one per core)")
    parser.add_argument("--profile", help="slurm, or the folder of a Snakemake profile of your own")
    parser.add_argument("--partition", help="the SLURM partition")
    parser.add_argument("--account", help="the SLURM account")
    parser.set_defaults(forwarded=[])


def run(arguments: Namespace) -> int:
    forwarded = list(arguments.forwarded)
    directory = arguments.directory or _take_directory(forwarded)
    if arguments.cores or not arguments.profile:
        forwarded += ["--cores", arguments.cores or "all"]
    if arguments.profile:
        bundled = arguments.profile in ("slurm", "default")
        forwarded += ["--profile", str(APP / "profiles" / arguments.profile if bundled else arguments.profile)]
    if slurm := [f"slurm_{key}={value!r}" for key in ("partition", "account") if (value := getattr(arguments, key))]:
        if not arguments.profile:
            raise InputError("--partition and --account are for a cluster. Add --profile slurm.")
        forwarded += ["--default-resources", *slurm]
    return run_project(directory, forwarded)


def run_project(directory: Path, forwarded: list[str]) -> int:
    """Snakemake runs in this process, so that killing vopo leaves no scheduler behind."""
    if not (directory / CONFIG).is_file():
        raise InputError(f"There is no {directory / CONFIG}. Name a project's folder, or start one with `vopo init`.")
    from snakemake.cli import args_to_api
    from snakemake.logging import logger

    directory, console = directory.resolve(), Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
    parser, options = _parse_for_snakemake(directory, forwarded)
    if options.dryrun or options.printshellcmds or options.verbose or options.lint or options.touch or options.unlock:
        return 0 if args_to_api(options, parser) else 1  # here Snakemake's own log is what is asked for

    progress = StageProgress(console)
    logger.addFilter(progress)
    try:
        succeeded = args_to_api(options, parser)
    finally:
        progress.bars.stop()
        logger.removeFilter(progress)
    if not succeeded:
        resume = ["Finished work is kept: run again to resume."] if progress.tasks else []
        raise InputError(*filter(None, [progress.explain_failure(directory), *resume]))
    whole = set(options.targets or ["all"]) >= {"all"} and not options.until and not options.omit_from
    if progress.has_results and whole:
        _announce(directory, console)
    elif progress.has_results:
        console.print(f"\nResults: {directory / 'results'}")
    return 0


def _parse_for_snakemake(directory: Path, forwarded: list[str]) -> tuple[ArgumentParser, Namespace]:
    from snakemake.cli import parse_args

    # ours come first, so that the user's can overrule them; a target may follow the last
    command = ["--workflow-profile", str(APP / "profiles/default")]
    if "--profile" not in forwarded:
        command += ["--resources", f"mem_mb={os.sysconf('SC_PHYS_PAGES') * os.sysconf('SC_PAGE_SIZE') // 10**6}"]
    command += ["--snakefile", str(APP / "Snakefile"), "--directory", str(directory), *forwarded]
    with redirect_stderr(StringIO()) as said:  # it names the profiles, or gives pages of usage before an error
        try:
            return parse_args(command)
        except SystemExit:
            raise InputError(said.getvalue().rpartition("error: ")[2].strip()) from None


def _take_directory(words: list[str]) -> Path:
    """Among Snakemake's arguments, the first that is a project; or a first word that can be nothing else."""
    for position, word in enumerate(words):
        if (Path(word) / CONFIG).is_file():
            return Path(words.pop(position))
    if words and not words[0].startswith(("-", "results/")) and words[0] not in TARGETS:
        return Path(words.pop(0))
    return Path()


def _announce(directory: Path, console: Console) -> None:
    analyses = load_record(directory / "work/overview.json", Overview).analyses
    for row in analyses:
        verdict = row.verdict or "not tested", f"bold {_COLOURS[row.verdict]}"
        console.print(Text.assemble("\n", f"{row.analysis}: ", verdict))
        console.print(row.sentence)
        for caution in row.cautions:
            console.print(caution)
        if len(analyses) > 1 and row.p_value is not None:
            console.print(f"Adjusted for the number of analyses, p = {row.adjusted_p_value:.2g}.")
        if row.holdout:
            console.print(row.holdout)
    console.print(f"\nReport: {directory / 'results/report.html'}")
