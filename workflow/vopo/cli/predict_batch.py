"""The options of `vopo predict` that say which batch the files belong to."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from vopo.correction.alignment import Alignment
from vopo.errors import InputError, listed, nearest_hint
from vopo.model.model import Model
from vopo.project.correction import FEWEST_OWN_SAMPLES
from vopo.project.sheet import label_key


def add_arguments(parser: ArgumentParser) -> None:
    about = parser.add_argument_group("for a model with a batch correction, all files being of one batch")
    choice = about.add_mutually_exclusive_group()
    choice.add_argument(
        "--reference",
        metavar="FILE",
        type=Path,
        action="append",
        default=[],
        help="the reference sample of their batch, which is new; give it once for each",
    )
    choice.add_argument("--new-batch", action="store_true", help="their batch is new, and is aligned by these files")
    choice.add_argument("--batch", metavar="NAME", help="their batch is this one of the model's own")


def check(model: Model, arguments: Namespace) -> None:
    path = arguments.model
    is_given = arguments.reference or arguments.new_batch or arguments.batch is not None
    if not model.correction:
        if is_given:
            raise InputError(
                f"{path} was trained without a batch correction, so it has nothing to align a batch to. Leave out "
                "--reference, --new-batch and --batch; or add `correction` to its project, and run that again."
            )
        return
    batches = list(model.correction.alignments)
    from_references = model.correction.goal.from_references
    if not is_given:
        new = (
            "name its reference sample with --reference FILE"
            if from_references
            else "give all its files, and --new-batch"
        )
        raise InputError(
            f"{path} was trained on corrected batches, so it must know the batch of these files.\n"
            f"For a new batch, {new}. For one of its own ({listed(batches)}), use --batch NAME."
        )
    if arguments.batch is not None:
        _known_batch(batches, arguments)
    elif from_references and arguments.new_batch:
        raise InputError(f"{path} aligns a batch by its reference sample. Name that with --reference FILE.")
    elif not from_references and len(_yardstick_files(arguments)) < FEWEST_OWN_SAMPLES:
        raise InputError(
            f"{path} was trained without reference samples. It aligns a batch by the batch's own samples, and needs "
            f"at least {FEWEST_OWN_SAMPLES}. Give all of the batch's files, and --new-batch."
        )


def find_alignment(model: Model, arguments: Namespace) -> Alignment | None:
    if not model.correction:
        return None
    if arguments.batch is None:
        return model.align(_yardstick_files(arguments))
    return model.correction.alignments[_known_batch(list(model.correction.alignments), arguments)]


def _yardstick_files(arguments: Namespace) -> list[Path]:
    """Each once, and in an order that does not depend on how they were typed."""
    files = arguments.reference or filter(None, [*arguments.files, arguments.baseline])
    return sorted({path.resolve(): path for path in files}.values(), key=lambda path: (path.name, path))


def _known_batch(batches: list[str], arguments: Namespace) -> str:
    for batch in batches:
        if label_key(batch) == label_key(arguments.batch):
            return batch
    raise InputError(
        f'{arguments.model} has no batch "{arguments.batch}". Its own are {listed(batches, 20)}.'
        f"{nearest_hint(arguments.batch, batches)}"
    )
