"""What a reader must hear in the same breath as the verdict. Nothing else decides a caution."""

from collections.abc import Iterator, Sequence

from vopo.errors import listed
from vopo.evaluation.findings import Summary, Verdict
from vopo.evaluation.verdict import LEVEL
from vopo.project.design import Design


def find_cautions(design: Design, summary: Summary) -> list[str]:
    cautions = list(_doubts_of_signal(design, summary)) if summary.verdict is Verdict.SIGNAL else []
    cautions += design.describe_unrecorded()
    if summary.holdout and summary.holdout.outside_cohort:
        cautions.append(
            f"{summary.holdout.outside_cohort} of the holdout samples lie outside the training cohort, "
            "so trust those predictions less."
        )
    return cautions


def cautions_of_outliers(outliers: Sequence[str]) -> Iterator[str]:
    """Whatever the verdict, since a few bad samples can make a result or hide one."""
    if len(outliers) == 1:
        yield f"The sample {outliers[0]} is an outlier, unlike all others. It was kept: see Quality in the report."
    elif outliers:
        yield (
            f"{len(outliers)} of the samples are outliers, unlike the others ({listed(outliers)}). "
            "They were kept: see Quality in the report."
        )


def cautions_among_analyses(summary: Summary, adjusted_p_value: float | None) -> list[str]:
    """The summary's own, after the one that comes of asking several questions."""
    if summary.verdict is not Verdict.SIGNAL or adjusted_p_value is None or adjusted_p_value <= LEVEL:
        return summary.cautions
    several = (
        f"Adjusted for the number of analyses, p = {adjusted_p_value:.2g}, which is above {LEVEL}. "
        "Unless this question was chosen beforehand as the main one, treat it as a lead."
    )
    return [several, *summary.cautions]


def _doubts_of_signal(design: Design, summary: Summary) -> Iterator[str]:
    outcome = summary.outcome
    beats_chance = summary.metric.beats_chance
    if not beats_chance(summary.leading_score):
        yield "The interval, which is more cautious than the test, still reaches chance: the effect may be small."
    if design.telling_columns:
        yield design.describe_telling_columns()
    also_predict = {name for name, score in summary.null_models.items() if beats_chance(score)}
    if "cell_count" in also_predict:
        yield f"The number of cells alone also predicts {outcome}. Check that the samples were handled alike."
    if "share_removed" in also_predict:
        yield (
            f"The share of events that the clean-up removed also predicts {outcome}. The samples differ in quality, "
            "which can alter the cells that stay: look at the clean-up's gates."
        )
    if "batch" in also_predict:
        yield f"The batch alone also predicts {outcome}, so report the adjusted score, which allows for that."
    if "covariates" in also_predict and not (summary.gain and summary.gain.is_shown):
        yield (
            f"The covariates alone also predict {outcome}. The cells tell of it beyond them, "
            "but are not shown to improve on their score."
        )
    if summary.holdout and summary.holdout.score and not beats_chance(summary.holdout.score):
        yield "The holdout samples do not confirm it: their interval does not rise above chance."
