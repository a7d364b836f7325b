"""The verdict, and the sentence that gives it."""

from vopo.evaluation.findings import Significance, Verdict

LEVEL = 0.05


def reach_verdict(significance: Significance) -> Verdict:
    if significance.test.p_value <= LEVEL:
        return Verdict.SIGNAL
    if significance.ignoring_batches and significance.ignoring_batches.p_value <= LEVEL:
        return Verdict.CONFOUNDED
    return Verdict.NO_EVIDENCE


def explain(outcome: str, score: str, significance: Significance | None) -> str:
    """`score` is already in words."""
    if not significance:
        return (
            f"No verdict on {outcome}, because the permutation test was skipped ({score}). "
            "Chance alone can give a high score in a small study."
        )
    scope = f" within each {significance.batch}" if significance.ignoring_batches else ""
    figures = f"{score}, p = {significance.test.p_value:.2g}{scope}"
    match reach_verdict(significance):
        case Verdict.SIGNAL:
            return f"The cells predict {outcome} better than chance ({figures})."
        case Verdict.CONFOUNDED:
            return _explain_confounding(outcome, score, significance)
        case Verdict.NO_EVIDENCE:
            return f"There is no evidence that the cells predict {outcome} ({figures}). {_limit(significance)}"


def _explain_confounding(outcome: str, score: str, significance: Significance) -> str:
    assert significance.ignoring_batches
    batch = significance.batch
    if significance.test.smallest_p_value > LEVEL:
        cause = f"too few samples that share a {batch} differ in {outcome} for the two to be told apart"
    else:
        cause = f"within each {batch} they do no better than chance (p = {significance.test.p_value:.2g})"
    return (
        f"The result is confounded with {batch}. The cells seem to predict {outcome} "
        f"({score}, p = {significance.ignoring_batches.p_value:.2g}), but {cause}."
    )


def _limit(significance: Significance) -> str:
    """Why a test that found nothing is not the last word."""
    test = significance.test
    for each, scope in ((significance.ignoring_batches or test, ""), (test, f" within each {significance.batch}")):
        if each.smallest_p_value > LEVEL:
            return (
                f"This design has too few distinct permutations{scope} to reach p = {LEVEL}, whatever the cells show: "
                f"the least possible is {each.smallest_p_value:.2g}."
            )
    if 1 / (1 + len(test.permuted)) > LEVEL:
        return f"{len(test.permuted)} permutations are too few to reach p = {LEVEL}: ask for more."
    return "That does not show that there is no effect: the interval says how large one could still be."
