"""One analysis's findings, and all analyses side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from vopo.correction.findings import BatchEffect
from vopo.evaluation.adjustment import adjust
from vopo.evaluation.batch_cautions import cautions_of_batches
from vopo.evaluation.cautions import cautions_among_analyses, cautions_of_outliers, find_cautions
from vopo.evaluation.equal_cells import EqualCells
from vopo.evaluation.findings import (
    Headcount,
    HoldoutSummary,
    MethodScores,
    Overview,
    OverviewRow,
    SourceScores,
    Summary,
)
from vopo.evaluation.null_models import NullModels
from vopo.evaluation.significance import PermutationChunk, conclude_tests, holm
from vopo.evaluation.verdict import explain, reach_verdict
from vopo.outcomes.predictions import Predictions
from vopo.project.design import Design, describe_too_small


def summarise(
    design: Design,
    predictions: Predictions,
    permutations: Sequence[PermutationChunk],
    null_models: NullModels,
    *,
    seed: int,
    equal: EqualCells | None = None,
    holdout: HoldoutSummary | None = None,
    methods: MethodScores | None = None,
    sources: SourceScores | None = None,
    tables: Sequence[str] = (),
    parts: Sequence[Design] = (),
    batch_effects: Sequence[BatchEffect] = (),
    uncorrected: Sequence[str] = (),
    outliers: Sequence[str] = (),
    notes: Sequence[str] = (),
) -> Summary:
    """`tables` are the labels of any that are joined, and `parts` the designs of the files behind joined rows."""
    outcomes = design.outcomes
    score = outcomes.estimate(predictions.pooled())
    significance = conclude_tests(design, permutations)
    adjustment = adjust(design, predictions, equal)
    summary = Summary(
        outcome=outcomes.name,
        headcount=Headcount.of(design),
        metric=outcomes.metric,
        score=score,
        accuracy=outcomes.accuracy(predictions),
        splits=len(predictions.values),
        significance=significance,
        verdict=reach_verdict(significance, adjustment) if significance else None,
        sentence=explain(outcomes.name, outcomes.metric, score, adjustment, significance, tables),
        cautions=[],
        adjustment=adjustment,
        null_models=null_models.scores(outcomes),
        gain=null_models.gain(outcomes, predictions, seed=seed),
        holdout=holdout,
        methods=methods,
        sources=sources,
        notes=[describe_too_small(design.too_small), *notes] if design.too_small else list(notes),
    )
    of_batches = [
        caution for part in parts or [design] for caution in cautions_of_batches(part, batch_effects, uncorrected)
    ]
    cautions = [*find_cautions(design, summary), *dict.fromkeys(of_batches)]
    cautions += cautions_of_outliers(outliers)
    return replace(summary, cautions=cautions)


def list_analyses(summaries: Mapping[str, Summary]) -> Overview:
    """A row per analysis, with its p-value adjusted for the number that were tested."""
    tested = {name: summary.p_value for name, summary in summaries.items() if summary.significance}
    adjusted = dict(zip(tested, holm(np.array(list(tested.values()))).tolist(), strict=True))
    return Overview([_row(name, summary, adjusted.get(name)) for name, summary in summaries.items()])


def _row(name: str, summary: Summary, adjusted_p_value: float | None) -> OverviewRow:
    adjusted = summary.adjustment.score if summary.adjustment else None
    return OverviewRow(
        analysis=name,
        metric=summary.metric.key,
        score=summary.score.value,
        low=summary.score.low,
        high=summary.score.high,
        p_value=summary.p_value,
        adjusted_p_value=adjusted_p_value,
        verdict=summary.verdict,
        samples=summary.headcount.samples,
        subjects=summary.headcount.subjects,
        sentence=summary.sentence,
        holdout=summary.holdout.sentence if summary.holdout else "",
        cautions=cautions_among_analyses(summary, adjusted_p_value),
        adjusted_for=summary.adjustment.words if summary.adjustment else "",
        adjusted_score=adjusted.value if adjusted else None,
        adjusted_low=adjusted.low if adjusted else None,
        adjusted_high=adjusted.high if adjusted else None,
    )
