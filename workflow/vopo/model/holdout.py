"""Samples that were kept out of everything, scored through the saved model."""

from collections.abc import Mapping

import pandas as pd

from vopo.clustering.centers import SampleCenters
from vopo.evaluation.findings import Census, HoldoutSummary
from vopo.model.model import Answer, Model
from vopo.project.design import Design


def answer_holdout(
    model: Model, centers: Mapping[str, SampleCenters], design: Design, unlabelled: list[str]
) -> dict[str, Answer]:
    """For the design's samples and the unlabelled ones, in order of name."""
    baselines = {sample: centers[baseline] for sample, baseline in zip(design.samples, design.baselines, strict=False)}
    samples = sorted([*design.samples, *unlabelled])
    return {sample: model.answer(centers[sample], baselines.get(sample)) for sample in samples}


def holdout_table(model: Model, answers: Mapping[str, Answer], design: Design) -> pd.DataFrame:
    labels = dict(zip(design.samples, design.outcomes.labels, strict=True))
    known = pd.DataFrame({"sample": list(answers), "outcome": [labels.get(sample, "") for sample in answers]})
    return known.join(model.tabulate(list(answers.values())))


def summarise_holdout(model: Model, answers: Mapping[str, Answer], design: Design) -> HoldoutSummary:
    """Of the samples whose outcome is known."""
    outcomes = design.outcomes
    outside_cohort = sum(bool(answer.novelty.unusual) for answer in answers.values())
    if not outcomes.can_be_scored():
        sentence = f"{len(answers)} holdout samples were predicted. Scoring them needs more than one outcome."
        return HoldoutSummary(Census.of(design), None, None, outside_cohort, sentence)
    predictions = model.predictions([answers[sample] for sample in design.samples])
    score = outcomes.estimate(predictions.pooled(), inflation=1)
    sentence = f"On {len(outcomes)} holdout samples: {outcomes.metric.describe(score)}."
    return HoldoutSummary(Census.of(design), score, outcomes.accuracy(predictions), outside_cohort, sentence)
