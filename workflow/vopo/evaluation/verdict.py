"""The verdict, and the plain words that go with it."""

from collections.abc import Iterator

from vopo.evaluation.permutation import PermutationTest
from vopo.evaluation.scores import CHANCE, Estimate
from vopo.project.design import Design

LEVEL = 0.05


def reach_verdict(test: PermutationTest, ignoring_batches: PermutationTest) -> str:
    if test.p_value <= LEVEL:
        return "signal"
    return "confounded" if ignoring_batches.p_value <= LEVEL else "no evidence"


def describe_score(design: Design, found: Estimate) -> str:
    name = "AUC" if design.classes else "correlation"
    return f"{name} {found.value:.2f}, 95% interval {found.low:.2f} to {found.high:.2f}"


def explain_untested(design: Design, found: Estimate) -> str:
    return (
        f"No verdict on {design.outcome}, because the permutation test was skipped ({describe_score(design, found)}). "
        "Chance alone can give a high score in a small study."
    )


def explain(design: Design, found: Estimate, test: PermutationTest, ignoring_batches: PermutationTest) -> str:
    outcome, batch, scored = design.outcome, design.batch_name, describe_score(design, found)
    figures = f"{scored}, p = {test.p_value:.2g}" + (f" within each {batch}" if design.batches else "")
    verdict = reach_verdict(test, ignoring_batches)
    if verdict == "signal":
        return " ".join([f"The cells predict {outcome} better than chance ({figures}).", *_cautions(design, found)])
    if verdict == "confounded":
        cause = (
            f"too few samples that share a {batch} differ in {outcome} for the two to be told apart"
            if test.smallest_p_value > LEVEL
            else f"within each {batch} they do no better than chance (p = {test.p_value:.2g})"
        )
        return (
            f"The result is confounded with {batch}. The cells seem to predict {outcome} "
            f"({scored}, p = {ignoring_batches.p_value:.2g}), but {cause}."
        )
    return (
        f"There is no evidence that the cells predict {outcome} ({figures}). {_limit(design, test, ignoring_batches)}"
    )


def _cautions(design: Design, found: Estimate) -> Iterator[str]:
    if found.low <= CHANCE["auc" if design.classes else "correlation"]:
        yield "The interval, which is more cautious than the test, still reaches chance: the effect may be small."
    if design.telling_columns:
        yield design.describe_telling_columns()


def _limit(design: Design, test: PermutationTest, ignoring_batches: PermutationTest) -> str:
    for each, scope in ((ignoring_batches, ""), (test, f" within each {design.batch_name}")):
        if each.smallest_p_value > LEVEL:
            return (
                f"This design has too few distinct permutations{scope} to reach p = {LEVEL}, whatever the cells show: "
                f"the least possible is {each.smallest_p_value:.2g}."
            )
    if 1 / (1 + len(test.permuted)) > LEVEL:
        return f"{len(test.permuted)} permutations are too few to reach p = {LEVEL}: ask for more."
    return "That does not show that there is no effect: the interval says how large one could still be."
