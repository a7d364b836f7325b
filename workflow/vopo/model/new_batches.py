"""Which alignment new files get, from a model that was trained on corrected batches."""

from collections.abc import Sequence
from pathlib import Path

from vopo.correction.alignment import Alignment
from vopo.errors import InputError, listed, nearest_hint
from vopo.model.request import Request
from vopo.model.sources import CellSource
from vopo.project.correction import FEWEST_OWN_SAMPLES
from vopo.project.sheet import label_key


def check_no_batch(request: Request) -> None:
    if request.reference or request.new_batch or request.batch is not None:
        raise InputError(
            f"{request.model} was trained without a batch correction, so it has nothing to align a batch to. Leave out "
            "--reference, --new-batch and --batch; or add `correction` to its project, and run that again."
        )


def check_batch(source: CellSource, request: Request, files: Sequence[Path], references: Sequence[Path]) -> None:
    """`files` are all of one batch, and so are their `references`."""
    if not source.correction:
        check_no_batch(request)
        return
    path = request.model
    batches = list(source.correction.alignments)
    from_references = source.correction.goal.from_references
    if not (request.reference or request.new_batch or request.batch is not None):
        new = (
            "name its reference sample with --reference FILE, or list it in the sheet and give --new-batch"
            if from_references
            else "give all its files, and --new-batch"
        )
        raise InputError(
            f"{path} was trained on corrected batches, so it must know the batch of these files.\n"
            f"For a new batch, {new}. For one of its own ({listed(batches)}), use --batch NAME."
        )
    if request.batch is not None:
        _known_batch(batches, request.batch, path)
    elif from_references and not references:
        raise InputError(
            f"{path} aligns a batch by its reference sample, and that of {listed((file.name for file in files), 3)} "
            "has none. Name it with --reference FILE, or list it in the sheet as the project's sheet did."
        )
    elif not from_references and len(_each_once(references or files)) < FEWEST_OWN_SAMPLES:
        raise InputError(
            f"{path} was trained without reference samples. It aligns a batch by the batch's own samples, and needs "
            f"at least {FEWEST_OWN_SAMPLES}. Give all of the batch's files, and --new-batch."
        )


def find_alignment(
    source: CellSource, request: Request, files: Sequence[Path], references: Sequence[Path]
) -> Alignment | None:
    if not source.correction:
        return None
    if request.batch is None:
        return source.align(_each_once(references or files))
    return source.correction.alignments[_known_batch(list(source.correction.alignments), request.batch, request.model)]


def _each_once(files: Sequence[Path]) -> list[Path]:
    """In an order that does not depend on how they were typed."""
    return sorted({path.resolve(): path for path in files}.values(), key=lambda path: (path.name, path))


def _known_batch(batches: list[str], name: str, model: Path) -> str:
    for batch in batches:
        if label_key(batch) == label_key(name):
            return batch
    raise InputError(f'{model} has no batch "{name}". Its own are {listed(batches, 20)}.{nearest_hint(name, batches)}')
