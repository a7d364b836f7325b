"""`vopo predict`: new samples through a saved model."""

import csv
import os
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from rich.console import Console
from rich.progress import track

from vopo.cells.events import read_header
from vopo.cells.matching import find_marker
from vopo.cli import predict_batch
from vopo.errors import InputError, listed
from vopo.files import write_table
from vopo.model.model import Model
from vopo.model.model_file import load_model
from vopo.project.panel import used_markers
from vopo.project.problems import Problems
from vopo.project.sample_files import readable
from vopo.workspaces.cohort import open_samples

_LAST_COLUMNS = ["cells", "distance", "outside_cohort", "unusual"]
_LONGEST_HEADING = 100_000


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", type=Path, help="a project's results/analyses/NAME/model.vopo")
    parser.add_argument("files", metavar="FILE", type=Path, nargs="+", help="FCS files, or CSV files of cells")
    parser.add_argument("--out", metavar="PREDICTIONS.tsv", type=Path, required=True)
    parser.add_argument("--baseline", metavar="FILE", type=Path, help="for a model of change: the subject's baseline")
    predict_batch.add_arguments(parser)
    parser.add_argument("--workspace", metavar="FILE", type=Path, help="for a model of a gated population: their gates")


def run(arguments: Namespace) -> int:
    model = _with_workspace(load_model(arguments.model), arguments)
    _check(model, arguments)
    alignment = predict_batch.find_alignment(model, arguments)
    baseline = model.cluster(arguments.baseline, alignment) if arguments.baseline else None
    files = track(arguments.files, "Predicting", console=Console(stderr=True))
    table = model.tabulate([model.answer(model.cluster(path, alignment), baseline) for path in files])
    table.insert(0, "file", [readable(path) for path in arguments.files])
    write_table(arguments.out, table)

    print(f"Wrote {readable(arguments.out)}. {model.question.outcomes.explain_prediction()}".rstrip())
    if outside := [f"{row.file} ({row.unusual})" for row in table.itertuples() if row.unusual]:
        print(f"Outside the training cohort, so not to be trusted: {listed(outside)}", file=sys.stderr)
    _warn_of_misreading(model, arguments)
    return 0


def _warn_of_misreading(model: Model, arguments: Namespace) -> None:
    """A model does not record its training files' keywords, so the new files stand in for them."""
    paths = filter(None, [*arguments.files, arguments.baseline])
    if channels := dict.fromkeys(channel for path in paths for channel in model.misread_channels(path)):
        print(
            f"{readable(arguments.model)} is from vopo 0.1.0, which took {listed(channels, 12)} in files like these "
            "for logarithmic, by a leftover $PnE. They were read that way again, so that it predicts as it always "
            "did. If its cohort was exported like them, it was trained on misread values. Make it again: run its "
            "project with this vopo.",
            file=sys.stderr,
        )


def _with_workspace(model: Model, arguments: Namespace) -> Model:
    if not arguments.workspace:
        return model
    if "population" not in model.protocol.cells:
        raise InputError(f"{arguments.model} takes no population from a workspace. Leave out --workspace.")
    return replace(model, workspace=open_samples(arguments.workspace))


def _check(model: Model, arguments: Namespace) -> None:
    """Every problem, before the first file is clustered."""
    problems = Problems()
    with problems.caught():
        _check_out(arguments.out)
    if model.question.from_baseline and not arguments.baseline:
        problems.append(f"{arguments.model} predicts from the change since baseline. Name that file with --baseline.")
    if arguments.baseline and not model.question.from_baseline:
        problems.append(f"{arguments.model} does not use a baseline. Leave out --baseline.")
    with problems.caught():
        predict_batch.check(model, arguments)
    for path in filter(None, [*arguments.files, arguments.baseline, *arguments.reference]):
        with problems.caught():
            _check_markers(model, path)
            model.reading(path)
    problems.raise_any()


def _check_out(out: Path) -> None:
    remedy = "Give --out another name."
    # folders that do not exist yet are made
    folder = next(parent for parent in (*out.parents, Path()) if os.path.lexists(parent))
    if not folder.is_dir():
        raise InputError(f"{out} cannot be written, because {folder} is not a folder. {remedy}")
    if not os.access(folder, os.W_OK | os.X_OK):
        raise InputError(f"{out} cannot be written: permission denied in {folder.absolute()}. {remedy}")
    try:
        is_taken = out.exists() and not _holds_predictions(out)
    except OSError as error:
        raise InputError(f"{out} cannot be written: {error.strerror}. {remedy}") from None
    if is_taken:
        raise InputError(f"{out} exists, and is not an earlier table of predictions as vopo wrote it. {remedy}")


def _holds_predictions(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open(encoding="utf-8", errors="replace", newline="") as stream:
        line = stream.readline(_LONGEST_HEADING)
    return not line or _is_own_heading(next(csv.reader([line], delimiter="\t")))


def _is_own_heading(heading: list[str]) -> bool:
    if heading[:1] != ["file"] or heading[-len(_LAST_COLUMNS) :] != _LAST_COLUMNS:
        return False
    match heading[1 : -len(_LAST_COLUMNS)]:
        case ["prediction"] | ["risk"] | ["probability", "predicted"]:
            return True
        case ["probability", "predicted", *by_class]:
            return len(by_class) > 2 and all(name.startswith("probability_") for name in by_class)
    return False


def _check_markers(model: Model, path: Path) -> None:
    """The remedy differs from a project's, since a model's panel cannot be edited."""
    channels = read_header(path).channels
    if missing := [marker.marker for marker in used_markers(model.protocol.panel) if not find_marker(channels, marker)]:
        raise InputError(
            f"{path} has no channel for {listed(missing, 12)}, which the model needs.\n"
            "If it was measured under another name, add that as an alias in the panel of the project that made the "
            "model, and run that again. If not, set the marker's role there to ignore."
        )
