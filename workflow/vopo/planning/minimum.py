"""Samples of too few cells are left out, and named. Their frequencies are mostly chance, and a learner trusts them."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from vopo.cells.counting import count_if_few
from vopo.cells.survey import Survey, SurveyedFile
from vopo.errors import InputError
from vopo.jobs.code import checksum_of_module
from vopo.project.design import Design, describe_too_small
from vopo.workspaces.memo import Memo

REASON = "too few cells"
_REMEDY = "Lower cells.minimum, or correct the gates."


def find_too_small(files: Mapping[str, Path], survey: Survey, minimum: int, directory: Path) -> dict[str, int]:
    """Each such sample's number of cells."""
    counts = {sample: _count(files[sample], file, minimum, directory) for sample, file in survey.files.items()}
    too_small = {sample: count for sample, count in counts.items() if count is not None}
    if len(too_small) == len(files):
        raise InputError(
            f"Every sample has fewer than the {minimum:,} cells of cells.minimum, after any gates and clean-up: "
            f"the most is {max(too_small.values()):,}.\n{_REMEDY}"
        )
    return too_small


def _count(path: Path, file: SurveyedFile, minimum: int, directory: Path) -> int | None:
    count = partial(count_if_few, path, file.reading, file.events, file.passing, minimum)
    if not file.reading.population:
        return count()
    # Remembered, or every run would import FlowKit and gate the files.
    question = [repr(file.reading), minimum, checksum_of_module(count_if_few.__module__)]
    return Memo(directory).recall("minimum", path, question, count)


def without_too_small(design: Design, too_small: Mapping[str, int]) -> Design:
    """A sample goes if it is too small itself, or if its baseline is."""
    own = {sample: too_small[sample] for sample in design.used_samples if sample in too_small}
    if not own:
        return design
    pairs = zip(design.samples, design.baselines or design.samples, strict=True)
    rows = [row for row, pair in enumerate(pairs) if own.keys().isdisjoint(pair)]
    left_out = design.left_out | {REASON: len(design.samples) - len(rows)}
    return replace(design.take(rows), left_out=left_out, too_small=own)


def check_enough_are_left(design: Design) -> None:
    if design.too_small and (not design.samples or design.outcomes.shortage()):
        raise InputError(f"{describe_too_small(design.too_small)} That leaves too few subjects to split.\n{_REMEDY}")
