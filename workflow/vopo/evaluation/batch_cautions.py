"""The cautions that come of the batches, whatever the verdict."""

from collections.abc import Iterator, Sequence

from vopo.correction.findings import BatchEffect
from vopo.errors import listed
from vopo.project.correction import coincide
from vopo.project.design import Design


def cautions_of_batches(design: Design, effects: Sequence[BatchEffect], uncorrected: Sequence[str]) -> Iterator[str]:
    """`uncorrected` are the batches in which this analysis scored holdout samples as they were."""
    spanned = [
        effect
        for effect in effects
        if effect.needs_correction and len({effect.grouping.batch_of.get(sample) for sample in design.samples}) > 1
    ]
    if spanned:
        yield _correction_is_needed(design, max(spanned, key=lambda effect: effect.before.auc))
    if uncorrected:
        yield (
            f"The holdout samples of the batch {listed(uncorrected)} were scored uncorrected, because it is wholly "
            "held out and has no reference sample. Their score may understate what a corrected batch would give."
        )


def _correction_is_needed(design: Design, effect: BatchEffect) -> str:
    name = effect.grouping.name
    finding = f"The cells give away their {name} (AUC {effect.before.auc:.2f})"
    if coincide(design, effect.grouping.batch_of):
        return (
            f"{finding}, which coincides with {design.outcome}. Only samples of the same material in every batch can "
            "correct that: name them under `correction` as its `reference`."
        )
    return f"{finding}, so populations may split by batch and a real effect may be missed. {effect.advice()}"
