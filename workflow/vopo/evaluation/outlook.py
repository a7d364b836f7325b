"""Charts for whoever means to use or validate the model: its calibration, and the size of a study."""

import numpy as np
import pandas as pd

from vopo.arrays import Indices, Mask, Matrix, Vector
from vopo.evaluation.findings import Summary, Verdict
from vopo.evaluation.study_size import MARGIN, POWER, SUBJECTS, StudySize, size_study
from vopo.labels import class_label, shorten
from vopo.outcomes.base import Outcomes
from vopo.outcomes.charts import ZERO_TO_ONE, Axis, Chart, Dots, Guide, Line, Mark, Plot
from vopo.outcomes.classes import POSITIVE, Classes
from vopo.outcomes.scores import effective_subjects, wilson

_SUBJECTS_PER_BIN = 10
_MOST_BINS = 10
_MOST_POINTS = 100


def calibration_chart(outcomes: Classes, shown: Matrix, calibrated: Matrix) -> Chart:
    """Both are samples x classes: the report's cross-validated probabilities, and those of the final model's kind."""
    series = {"Calibrated": calibrated, "As validated": shown}
    plots: list[Plot] = []
    tables = []
    for label in [POSITIVE] if outcomes.is_binary else range(len(outcomes.classes)):
        marks: list[Mark] = [Guide([0, 1], [0, 1])]
        for colour, (name, probabilities) in enumerate(series.items()):
            bins = _binned(probabilities[:, label], outcomes.values == label, outcomes.subjects)
            x, y, low, high = (bins[column].to_numpy() for column in ("predicted", "observed", "low", "high"))
            marks += [Line(x, y, colour, name if not plots else ""), Dots(x, y, low, high, np.full(len(x), colour))]
            tables.append(bins.assign(probabilities=name.lower(), of=outcomes.classes[label]))
        title = shorten(class_label(outcomes.name, outcomes.classes[label]))
        plots.append(
            Plot(Axis("Predicted probability", ZERO_TO_ONE), Axis("Observed share", ZERO_TO_ONE), marks, title, True)
        )
    caption = (
        "Samples are grouped by their probability, and each group's share of the class has its 95% interval. On the "
        "dashed line a probability means what it says. As validated: the probabilities in this report. Calibrated: "
        "those of tenfold cross-validation after the correction that new samples get, which was fitted to them."
    )
    return Chart("calibration", "Calibration", caption, pd.concat(tables), plots, list(series))


def study_chart(outcomes: Outcomes, summary: Summary) -> Chart | None:
    """None unless the score, allowing for any batches and covariates, is above chance."""
    score = summary.leading_score
    expected = size_study(outcomes, score.value)
    if not expected or summary.verdict is Verdict.CONFOUNDED:
        return None
    cautious = size_study(outcomes, score.low)
    studies = [expected, cautious] if cautious else [expected]
    largest = 1.5 * max(study.to_confirm or (0 if study is cautious else SUBJECTS[-1]) for study in studies)
    shown = np.flatnonzero(max(largest, 30) >= SUBJECTS)
    shown = shown[:: 1 + len(shown) // _MOST_POINTS]

    metric = summary.metric.label
    names = [f"True {metric} {study.truth:.2f}" for study in studies]
    marks: list[Mark] = [Guide([0, SUBJECTS[shown[-1]]], [POWER, POWER])]
    marks += [Line(SUBJECTS[shown], study.power[shown], at, names[at]) for at, study in enumerate(studies)]
    plot = Plot(Axis("New subjects", (0, SUBJECTS[shown[-1]])), Axis("Chance of confirming it", ZERO_TO_ONE), marks)
    table = pd.concat(
        pd.DataFrame({"truth": study.truth, "subjects": SUBJECTS[shown], "power": study.power[shown]}).assign(
            to_confirm=study.to_confirm, to_measure=study.to_measure
        )
        for study in studies
    )
    caption = _describe_studies(metric, expected, cautious, is_signal=summary.verdict is Verdict.SIGNAL)
    return Chart("validation_study", "The size of a validation study", caption, table, [plot], names)


def _describe_studies(metric: str, expected: StudySize, cautious: StudySize | None, *, is_signal: bool) -> str:
    def subjects(count: int | None) -> str:
        return f"{count:,}" if count else f"over {SUBJECTS[-1]:,}"

    sentences = [
        f"If the true {metric} is {expected.truth:.2f}, {subjects(expected.to_confirm)} new subjects, recruited as "
        f"these were, give an {POWER:.0%} chance of an interval above chance, and {subjects(expected.to_measure)} "
        f"measure it to ±{MARGIN}."
    ]
    if cautious:
        sentences.append(
            f"At the low end of its interval, {cautious.truth:.2f}, confirming it takes "
            f"{subjects(cautious.to_confirm)}. Plan for that: a first result tends to be lucky."
        )
    elif is_signal:
        sentences.append("Its interval reaches chance, so far more may be needed.")
    if not is_signal:
        sentences.append("This cohort has not shown that there is anything to confirm.")
    return " ".join(sentences)


def _binned(probability: Vector, is_member: Mask, subjects: Indices) -> pd.DataFrame:
    """Groups of about equal size, which never part equal probabilities."""
    count = np.clip((subjects.max() + 1) // _SUBJECTS_PER_BIN, 3, _MOST_BINS)
    bins = np.searchsorted(np.quantile(probability, np.arange(1, count) / count), probability)
    rows = []
    for members in (bins == each for each in np.unique(bins)):
        share = wilson(is_member[members].mean(), effective_subjects(subjects[members]))
        rows.append((members.sum(), probability[members].mean(), share.value, share.low, share.high))
    return pd.DataFrame(rows, columns=["samples", "predicted", "observed", "low", "high"])
