"""Which alignment new files get, from a model that was trained on corrected batches."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from vopo.correction.alignment import Alignment
from vopo.errors import InputError, listed, nearest_hint
from vopo.model.request import Request
from vopo.model.sources import CellSource
from vopo.project.correction import FEWEST_OWN_SAMPLES
from vopo.project.sheet import label_key


@dataclass(frozen=True)
class Batch:
    """Files of one panel that are aligned together."""

    source: CellSource
    files: list[Path]
    references: list[Path]
    known_as: str | None
    """Its name, if it is one of the model's own."""
    tube: str = ""


def check_no_batch(request: Request) -> None:
    if request.reference or request.new_batch or request.batch is not None:
        raise InputError(
            f"{request.model} was trained without a batch correction, so it has nothing to align a batch to. Leave out "
            "--reference, --new-batch and --batch; or add `correction` to its project, and run that again."
        )


def check_batch(batch: Batch, request: Request) -> None:
    correction = batch.source.correction
    if not correction:
        return
    path = request.model
    batches = list(correction.alignments)
    from_references = correction.goal.from_references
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
    if batch.known_as is not None:
        _known_batch(batches, batch.known_as, path)
    elif from_references and not batch.references:
        raise InputError(
            f"{path} aligns a batch by its reference sample, and there is none for "
            f"{listed((file.name for file in batch.files), 3)}.\nName it with --reference FILE, or in the sheet."
        )
    elif not from_references and len(_each_once(batch.references or batch.files)) < FEWEST_OWN_SAMPLES:
        raise InputError(
            f"{path} was trained without reference samples. It aligns a batch by the batch's own samples, and needs "
            f"at least {FEWEST_OWN_SAMPLES}. Give all of the batch's files, and --new-batch."
        )


def find_alignment(batch: Batch, request: Request) -> Alignment | None:
    correction = batch.source.correction
    if not correction:
        return None
    if batch.known_as is None:
        return batch.source.align(_each_once(batch.references or batch.files))
    return correction.alignments[_known_batch(list(correction.alignments), batch.known_as, request.model)]


def _each_once(files: Sequence[Path]) -> list[Path]:
    """In an order that does not depend on how they were typed."""
    return sorted({path.resolve(): path for path in files}.values(), key=lambda path: (path.name, path))


def _known_batch(batches: list[str], name: str, model: Path) -> str:
    for batch in batches:
        if label_key(batch) == label_key(name):
            return batch
    raise InputError(f'{model} has no batch "{name}". Its own are {listed(batches, 20)}.{nearest_hint(name, batches)}')
