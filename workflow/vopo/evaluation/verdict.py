"""The verdict, and the sentence that gives it."""

from collections.abc import Sequence

from vopo.evaluation.findings import Adjustment, Significance, Verdict, in_words
from vopo.outcomes.scores import Estimate, Metric

LEVEL = 0.05


def reach_verdict(significance: Significance, adjustment: Adjustment | None) -> Verdict:
    """What does not go with the outcome confounds nothing, though allowing for it may have cost a result its p."""
    if significance.test.p_value <= LEVEL:
        return Verdict.SIGNAL
    seems_to_predict = significance.unadjusted and significance.unadjusted.p_value <= LEVEL
    return Verdict.CONFOUNDED if seems_to_predict and adjustment and adjustment.confounders else Verdict.NO_EVIDENCE


def explain(
    outcome: str,
    metric: Metric,
    score: Estimate,
    adjustment: Adjustment | None,
    significance: Significance | None,
    tables: Sequence[str] = (),
) -> str:
    """`tables` are those that were joined to the cells, which must not get the credit alone."""
    cells = f"cells and the {'tables' if tables[1:] else 'table'} {in_words(list(tables))}" if tables else "cells"
    allowing = f", allowing for {adjustment.words}" if adjustment else ""
    figures = _figures(metric, score, adjustment, significance)
    if not significance:
        return (
            f"No verdict on {outcome}, because the permutation test was skipped ({figures}). "
            "Chance alone can give a high score in a small study."
        )
    match reach_verdict(significance, adjustment):
        case Verdict.SIGNAL:
            return f"The {cells} predict {outcome} better than chance{allowing} ({figures})."
        case Verdict.NO_EVIDENCE:
            return (
                f"There is no evidence that the {cells} predict {outcome}{allowing} ({figures}). {_limit(significance)}"
            )
        case Verdict.CONFOUNDED:
            assert adjustment and significance.unadjusted
            seeming = f"{metric.describe(score)}, p = {significance.unadjusted.p_value:.2g}"
            return _explain_confounding(cells, outcome, metric, seeming, adjustment, significance)


def _figures(metric: Metric, score: Estimate, adjustment: Adjustment | None, significance: Significance | None) -> str:
    p_value = f", p = {significance.test.p_value:.2g}" if significance else ""
    if not adjustment:
        return metric.describe(score) + p_value
    if not adjustment.score:
        return f"unadjusted {metric.describe(score)}{p_value}"
    return f"adjusted {metric.describe(adjustment.score)}{p_value}; unadjusted {metric.label} {score.value:.2f}"


def _explain_confounding(
    cells: str, outcome: str, metric: Metric, seeming: str, adjustment: Adjustment, significance: Significance
) -> str:
    opening = f"The result is confounded with {in_words(adjustment.confounders)}."
    if significance.test.smallest_p_value > LEVEL or not adjustment.score:
        return (
            f"{opening} Too few samples that are alike in {adjustment.words} differ in {outcome} for the two to be "
            f"told apart, so the {cells} may only seem to predict it (unadjusted {seeming})."
        )
    return (
        f"{opening} Allowing for {adjustment.words}, the {cells} are not shown to predict {outcome} "
        f"(adjusted {metric.describe(adjustment.score)}, p = {significance.test.p_value:.2g}), "
        f"though otherwise they seem to (unadjusted {seeming})."
    )


def _limit(significance: Significance) -> str:
    """Why a test that found nothing is not the last word."""
    test = significance.test
    if test.smallest_p_value > LEVEL:
        return (
            f"This design has too few distinct permutations to reach p = {LEVEL}, whatever the cells show: "
            f"the least possible is {test.smallest_p_value:.2g}."
        )
    if 1 / (1 + len(test.permuted)) > LEVEL:
        return f"{len(test.permuted)} permutations are too few to reach p = {LEVEL}: ask for more."
    return "That does not show that there is no effect: the interval says how large one could still be."
