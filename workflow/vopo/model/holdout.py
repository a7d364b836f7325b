"""Samples that were kept out of everything, scored through the saved model."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from vopo.clustering.centers import SampleCenters
from vopo.evaluation.calls import accuracy_of_calls
from vopo.evaluation.scores import estimate
from vopo.evaluation.summary import describe_samples
from vopo.evaluation.verdict import describe_score
from vopo.model.model import Model
from vopo.outcomes.outcomes import Outcomes
from vopo.project.design import Design


def score_holdout(
    model: Model, samples: Mapping[str, SampleCenters], design: Design, unlabelled: list[str]
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """A row per sample, and a summary of those whose outcome is known."""
    baselines = {sample: samples[baseline] for sample, baseline in zip(design.samples, design.baselines, strict=False)}
    labels = dict(zip(design.samples, design.labels, strict=True))
    predictions = {name: model.predict(samples[name], baselines.get(name)) for name in sorted([*labels, *unlabelled])}
    table = pd.DataFrame(
        {"sample": name, "outcome": labels.get(name, ""), **model.report(samples[name], prediction)}
        for name, prediction in predictions.items()
    )
    summary = describe_samples(design) | {"outside_cohort": int((table["outside_cohort"] == "yes").sum())}
    summary["sentence"] = f"{len(table)} holdout samples were predicted. Scoring them needs more than one outcome."
    if len(set(design.values)) > 1:
        outcomes, known = Outcomes.of(design), np.array([predictions[name] for name in design.samples])
        found = estimate(outcomes, known, inflation=1)
        summary |= found.named(outcomes.metric)
        summary["sentence"] = f"On {len(known)} holdout samples: {describe_score(design, found)}."
        if design.classes:
            summary |= accuracy_of_calls(outcomes, model.call(known), design.classes)
    return table, summary
