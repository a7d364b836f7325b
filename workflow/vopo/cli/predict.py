"""`vopo predict`: new samples through a saved model."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

import pandas as pd
from rich.console import Console
from rich.progress import track

from vopo.cells.events import read_header
from vopo.cells.matching import find_marker
from vopo.errors import InputError, listed
from vopo.files import write_table
from vopo.model.model import Model
from vopo.model.model_file import load_model
from vopo.project.problems import Problems


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", type=Path, help="a project's results/analyses/NAME/model.vopo")
    parser.add_argument("files", metavar="FILE", type=Path, nargs="+", help="FCS files, or CSV files of cells")
    parser.add_argument("--out", metavar="PREDICTIONS.tsv", type=Path, required=True)
    parser.add_argument("--baseline", metavar="FILE", type=Path, help="for a model of change: the subject's baseline")


def run(arguments: Namespace) -> int:
    model = load_model(arguments.model)
    _check(model, arguments)
    baseline = model.protocol.cluster(arguments.baseline) if arguments.baseline else None
    rows = []
    for path in track(arguments.files, "Predicting", console=Console(stderr=True)):
        sample = model.protocol.cluster(path)
        rows.append({"file": str(path), **model.report(sample, model.predict(sample, baseline))})
    write_table(arguments.out, pd.DataFrame(rows))

    question = model.question
    meaning = (
        f" The probability is that {question.outcome} is {question.classes[1]}." if len(question.classes) == 2 else ""
    )
    print(f"Wrote {arguments.out}.{meaning}")
    if outside := [f"{row['file']} ({row['unusual']})" for row in rows if row["unusual"]]:
        print(f"Outside the training cohort, so not to be trusted: {listed(outside)}", file=sys.stderr)
    return 0


def _check(model: Model, arguments: Namespace) -> None:
    """Every problem, before the first file is clustered."""
    problems, out = Problems(), arguments.out
    files = [*arguments.files, *filter(None, [arguments.baseline])]
    if out.exists() and not _holds_predictions(out):
        problems.append(f"{out} exists, and is not an earlier table of predictions. Give --out another name.")
    if model.question.from_baseline and not arguments.baseline:
        problems.append(f"{arguments.model} predicts from the change since baseline. Name that file with --baseline.")
    if arguments.baseline and not model.question.from_baseline:
        problems.append(f"{arguments.model} does not use a baseline. Leave out --baseline.")
    for path in files:
        with problems.caught():
            _check_markers(model, path)
            model.protocol.reading(path)
    problems.raise_any()


def _check_markers(model: Model, path: Path) -> None:
    """The remedy differs from a project's, since a model's panel cannot be edited."""
    channels = read_header(path).channels
    if missing := [marker.marker for marker in model.protocol.used if not find_marker(channels, marker)]:
        raise InputError(
            f"{path} has no channel for {listed(missing, 12)}, which the model needs.\n"
            "If it was measured under another name, add that as an alias in the panel of the project that made the "
            "model, and run that again. If not, set the marker's role there to ignore."
        )


def _holds_predictions(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        start = stream.read(15)
    return start in (b"", b"file\tprobabilit", b"file\tprediction")
