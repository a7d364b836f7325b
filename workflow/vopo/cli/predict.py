"""`vopo predict`: new samples through a saved model."""

import sys
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from rich.console import Console
from rich.progress import track

from vopo.cli.predict_outputs import check_outputs, write_reasons
from vopo.errors import InputError
from vopo.files import write_table
from vopo.model.model_file import read_model
from vopo.model.new_samples import measure
from vopo.model.request import Request
from vopo.model.saved import check_explains
from vopo.project.problems import Problems
from vopo.project.sample_files import readable


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", type=Path, help="a project's results/analyses/NAME/model.vopo")
    parser.add_argument(
        "files",
        metavar="FILE",
        type=Path,
        nargs="+",
        help="files of cells; or a table; or a sheet that lists the files, and then any tables",
    )
    parser.add_argument("--out", metavar="PREDICTIONS.tsv", type=Path, required=True)
    parser.add_argument(
        "--why",
        metavar="WHY.html",
        type=Path,
        action="append",
        default=[],
        help="draw the reasons for each prediction; WHY.tsv gives their numbers",
    )
    parser.add_argument("--baseline", metavar="FILE", type=Path, help="for a model of change: the subject's baseline")
    parser.add_argument(
        "--workspace",
        metavar="FILE",
        type=Path,
        action="append",
        default=[],
        help="for a model of a gated population: their gates; {tube} in it stands for each tube's name",
    )

    batch = parser.add_argument_group("for a model with a batch correction").add_mutually_exclusive_group()
    batch.add_argument(
        "--reference",
        metavar="FILE",
        type=Path,
        action="append",
        default=[],
        help="the reference sample of the files' batch, which is new; give it once for each",
    )
    batch.add_argument(
        "--new-batch",
        action="store_true",
        help="their batch is new, and is aligned by them or by the sheet's references",
    )
    batch.add_argument(
        "--batch", metavar="NAME", help="their batch is this one of the model's own; or the sheet's column says which"
    )


def run(arguments: Namespace) -> int:
    model = read_model(arguments.model)
    if arguments.why:
        check_explains(model, arguments.model)
    if arguments.workspace[1:]:
        raise InputError("Give --workspace once. For a workspace for each tube, write it like gates_{tube}.wsp.")
    problems = Problems()
    check_outputs(arguments.out, arguments.why, problems)
    request = Request(
        model=arguments.model,
        files=arguments.files,
        baseline=arguments.baseline,
        reference=arguments.reference,
        new_batch=arguments.new_batch,
        batch=arguments.batch,
        workspace=next(iter(arguments.workspace), None),
        problems=problems,
        progress=partial(track, description="Predicting", console=Console(stderr=True)),
    )
    samples = measure(model, request)
    problems.raise_any()

    write_table(arguments.out, samples.tabulate(model))
    for path in arguments.why:
        write_reasons(path, model.explain(samples.rows), request.notes)
    written = " and ".join(map(readable, [arguments.out, *arguments.why]))
    print(f"Wrote {written}. {model.question.outcomes.explain_prediction()}".rstrip())
    for note in request.notes:
        print(note, file=sys.stderr)
    return 0
