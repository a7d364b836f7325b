"""Which samples each batch is aligned by, and whether the design allows that."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from vopo.errors import InputError, listed
from vopo.outcomes.levels import number_levels
from vopo.project.config import Settings
from vopo.project.design import Design
from vopo.project.numbers import is_missing
from vopo.project.problems import Problems
from vopo.project.sheet import Sheet
from vopo.project.summary import counted

FEWEST_OWN_SAMPLES = 3
# Two batches reach this where each is 92% one class.
_COINCIDING = 0.7


@dataclass(frozen=True)
class BatchLayout:
    column: str
    batch_of: dict[str, str]
    """Of every sample."""
    references: list[str]
    """Empty where each batch is aligned by its own samples."""
    yardsticks: dict[str, list[str]]
    """The samples that each batch is aligned by. A batch that has none is left as it is."""
    training: list[str]
    """The batches that have samples outside the holdout. Their average is the goal."""

    @property
    def uncorrected(self) -> list[str]:
        return sorted(set(self.batch_of.values()) - self.yardsticks.keys())

    def describe(self) -> str:
        means = counted(len(self.references), "reference sample") if self.references else "their own samples"
        return f"Correction: {len(self.yardsticks)} batches in the column {self.column}, aligned by {means}"

    def notes(self) -> list[str]:
        if not self.uncorrected:
            return []
        return [
            f"The {self.column} {listed(self.uncorrected)} is wholly held out, and a correction never sees a held-out "
            "sample, so it is scored uncorrected. A reference sample in every batch would let it be corrected."
        ]


def read_layout(sheet: Sheet, settings: Settings, holdout: Collection[str]) -> BatchLayout:
    """`holdout` is all that the filter matches, references included."""
    problems = Problems()
    with problems.caught("correction.batch: "):
        batch_of = _read_batches(sheet, settings["batch"])
    with problems.caught():
        references = sheet.matching(settings["reference"], "correction.reference") if settings["reference"] else []
    problems.raise_any()
    if references == sheet.samples:
        raise InputError(
            f"correction.reference: every row of {sheet.path} matches, and references are not subjects. "
            "Remove `reference` to align the batches by their own samples."
        )

    column = sheet.column(settings["batch"])
    held = set(holdout)
    training = sorted({batch_of[sample] for sample in set(sheet.samples) - held - set(references)})
    if len(training) < 2:
        raise InputError(
            f"correction.batch: the samples of {sheet.path} that are neither held out nor references have "
            f"{'only one' if training else 'no'} {column}, so there is nothing to align. Remove `correction`."
        )
    yardsticks = defaultdict(list)
    for sample in references or sheet.samples:
        # a reference is no subject, so where its whole batch is held out it is free to align that batch
        if sample not in held or (references and batch_of[sample] not in training):
            yardsticks[batch_of[sample]].append(sample)
    layout = BatchLayout(column, batch_of, references, dict(sorted(yardsticks.items())), training)
    if references:
        _check_references(sheet, layout)
    else:
        _check_own_samples(sheet, layout)
    return layout


def without_references(sheet: Sheet, layout: BatchLayout | None) -> Sheet:
    return sheet.without(set(layout.references)) if layout and layout.references else sheet


def allowing_for_batch(settings: Settings, sheet: Sheet, layout: BatchLayout | None) -> Settings:
    """An analysis's settings with the correction's batch among its own, as no correction is perfect."""
    named = settings.get("batch", [])
    if not layout or sheet.find(layout.column) in (None, *map(sheet.find, named)):
        return settings
    if sheet.find(settings["outcome"]) == sheet.find(layout.column):
        raise InputError(
            f"{layout.column} is both the outcome and correction.batch, so the correction would remove what is to be "
            "predicted. The report says by itself how well the batch can be predicted."
        )
    return settings | {"batch": [*named, layout.column]}


def check_outcome_survives(design: Design, layout: BatchLayout | None) -> None:
    if layout and not layout.references and coincide(design, layout.batch_of):
        raise InputError(
            f"correction: {layout.column} and {design.outcome} coincide, wholly or nearly, so aligning the batches by "
            f"their own samples would remove any real difference in {design.outcome} along with theirs.\n"
            "If the same material was run in every batch, name those samples, as in `reference: {kind: control}`. "
            "If not, no correction can tell the two apart: remove `correction`, and name the column as the "
            "analysis's `batch`."
        )


def coincide(design: Design, batch_of: Mapping[str, str]) -> bool:
    """Whether the batch explains most of the variance of the outcome, or of belonging to one of its classes."""
    batches = number_levels(batch_of.get(sample, "") for sample in design.samples)
    sizes = np.bincount(batches)
    if len(sizes) in (1, len(batches)):
        return len(sizes) > 1
    targets = design.outcomes.targets()
    means = np.column_stack([np.bincount(batches, column) / sizes for column in targets.T])
    within = np.square(targets - means[batches]).sum(axis=0) / (len(batches) - len(sizes))
    return bool(np.any(within < (1 - _COINCIDING) * targets.var(axis=0, ddof=1)))


def _read_batches(sheet: Sheet, column: str) -> dict[str, str]:
    batch_of = sheet.labels(column)
    if blank := [sample for sample, batch in batch_of.items() if is_missing(batch)]:
        raise InputError(
            f"{sheet.place(blank)}: the {sheet.column(column)} is blank or unknown, and a sample is corrected by its "
            "batch. Fill it in, or delete the row."
        )
    return batch_of


def _members(layout: BatchLayout, batches: Collection[str]) -> list[str]:
    return [sample for sample, batch in layout.batch_of.items() if batch in batches]


def _check_references(sheet: Sheet, layout: BatchLayout) -> None:
    problems = Problems()
    have_one = {layout.batch_of[sample] for sample in layout.references}
    if lacking := [batch for batch in layout.uncorrected if batch not in have_one]:
        problems.append(
            f"correction.reference: the {layout.column} {listed(lacking)} has no reference sample "
            f"({sheet.place(_members(layout, lacking))}).\n"
            "Add its reference to the sheet, or delete its rows; or remove `reference` to align every batch by its "
            "own samples."
        )
    if withheld := [batch for batch in layout.uncorrected if batch in have_one]:
        rows = sheet.place(set(_members(layout, withheld)).intersection(layout.references))
        problems.append(
            f"correction.reference: the reference of the {layout.column} {listed(withheld)} is held out ({rows}), "
            "but that batch has training samples, and their correction may see no held-out sample.\n"
            "Take the reference out of the holdout. It is not a subject either way."
        )
    problems.raise_any()


def _check_own_samples(sheet: Sheet, layout: BatchLayout) -> None:
    if small := [batch for batch, samples in layout.yardsticks.items() if len(samples) < FEWEST_OWN_SAMPLES]:
        raise InputError(
            f"correction: the {layout.column} {listed(small)} has fewer than {FEWEST_OWN_SAMPLES} samples outside the "
            f"holdout ({sheet.place(_members(layout, small))}). Aligning it by so few would take their own traits for "
            "the batch's.\nName reference samples with `reference`, or join it to the batch that was run most like it."
        )
