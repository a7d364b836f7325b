"""`vopo run`: Snakemake, pointed at the bundled workflow."""

import signal
import socket
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from rich.text import Text

from vopo.cli.terminal import plain_console
from vopo.errors import InputError
from vopo.project.config import CONFIG, require_config

TARGETS = ("all", "compare", "export_fcs", "export_anndata")
_COLOURS = {"signal": "green", "no evidence": "yellow", "confounded": "red", None: "default"}
_RESUME = "Finished work is kept: run again to resume."


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "vopo run [DIR] [TARGET] [--cores N] [--profile slurm] [more Snakemake arguments]"
    parser.epilog = f"DIR is the project, by default this folder. TARGET is one of {', '.join(TARGETS)}."
    parser.add_argument("--directory", "-d", type=Path, help=SUPPRESS)  # Snakemake's way to give DIR
    parser.add_argument("--cores", "-c", metavar="N", help="how many jobs run at once here (default: one per core)")
    parser.add_argument("--profile", help="slurm, or the folder of a Snakemake profile of your own")
    parser.add_argument("--partition", help="the SLURM partition")
    parser.add_argument("--account", help="the SLURM account")
    parser.set_defaults(forwarded=[])


def run(arguments: Namespace) -> int:
    forwarded = list(arguments.forwarded)
    directory = arguments.directory or _take_directory(forwarded)
    if arguments.cores:
        forwarded = ["--cores", arguments.cores, *forwarded]
    slurm = {"slurm_partition": arguments.partition, "slurm_account": arguments.account}
    return run_project(directory, forwarded, arguments.profile, {name: text for name, text in slurm.items() if text})


def run_project(
    directory: Path, forwarded: list[str], profile: str | None = None, slurm: Mapping[str, str] = {}
) -> int:
    require_config(directory)
    try:
        return _run_snakemake(directory.resolve(), forwarded, profile, slurm)
    except KeyboardInterrupt:
        print(f"Stopped. {_RESUME}", file=sys.stderr)
        raise


def _run_snakemake(directory: Path, forwarded: list[str], profile: str | None, slurm: Mapping[str, str]) -> int:
    """In this process, so that killing vopo leaves no scheduler behind."""
    from snakemake.cli import args_to_api

    from vopo.cli.events import Listener
    from vopo.cli.options import is_whole_run, parse_options, wants_snakemakes_output
    from vopo.cli.progress import Progress

    parser, options = parse_options(directory, forwarded, profile, slurm)
    if wants_snakemakes_output(options):
        with _interruptible():
            return 0 if args_to_api(options, parser) else 1

    progress = Progress(plain_console())
    listener = Listener(directory, None if options.quiet else progress)
    options.logger = [listener.plug_in()]
    try:
        with _interruptible():
            succeeded = args_to_api(options, parser)
    finally:
        progress.stop()
    if not succeeded:
        resume = [_RESUME] if listener.has_jobs else []
        raise InputError(*listener.explain_failure(), *resume)
    if not listener.is_a_run:
        print(*listener.answers, sep="\n", file=sys.stderr)
        return 0
    _tell_of_earlier_names(directory)
    if is_whole_run(options):
        _announce(directory)
    else:
        print(f"\nResults: {directory / 'results'}")
    return 0


@contextmanager
def _interruptible() -> Iterator[None]:
    """End as interrupted after Ctrl-C or SIGTERM. Snakemake catches both, and reports only that the run failed."""
    receiver, sender = socket.socketpair()
    with receiver:
        with sender:
            sender.setblocking(False)
            before = signal.set_wakeup_fd(sender.fileno())  # whoever handles a signal, its number is written here
            try:
                yield
            finally:
                signal.set_wakeup_fd(before)
        received = set(receiver.recv(1024))
    if received & {signal.SIGINT, signal.SIGTERM}:
        raise KeyboardInterrupt


def _take_directory(words: list[str]) -> Path:
    """Among Snakemake's arguments, the first that is a project; or a first word that can be nothing else."""
    for position, word in enumerate(words):
        if (Path(word) / CONFIG).is_file():
            return Path(words.pop(position))
    if words and not words[0].startswith(("-", "results/")) and words[0] not in TARGETS:
        return Path(words.pop(0))
    return Path()


def _tell_of_earlier_names(directory: Path) -> None:
    from vopo.files import load
    from vopo.populations.records import PopulationNames

    names = directory / "work/population_names.npz"
    is_current = names.exists() and (directory / "results/populations.tsv").exists()
    if is_current and (fates := load(names, PopulationNames).earlier):
        print("\nThe names that you gave under vopo 0.1.0:", *fates, sep="\n  ")


def _announce(directory: Path) -> None:
    from vopo.evaluation.findings import Overview
    from vopo.records import load_record

    console = plain_console()
    analyses = load_record(directory / "work/overview.json", Overview).analyses
    for row in analyses:
        verdict = Text(row.verdict or "not tested", style=f"bold {_COLOURS[row.verdict]}")
        console.print(Text.assemble(f"\n{row.analysis}: ", verdict))
        console.print(row.sentence)
        for caution in row.cautions:
            console.print(caution, style="yellow")
        if len(analyses) > 1 and row.p_value is not None:
            console.print(f"Adjusted for the number of analyses, p = {row.adjusted_p_value:.2g}.")
        if row.holdout:
            console.print(row.holdout)
    console.print(f"\nReport: {directory / 'results/report.html'}")
