"""Each sample's prediction as a sum: a start, its few largest contributions, and the rest."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from vopo.arrays import Indices, Matrix
from vopo.explanation.contributions import Contributions
from vopo.explanation.drivers import Drivers
from vopo.labels import class_label
from vopo.outcomes.base import Outcomes
from vopo.outcomes.classes import POSITIVE, Classes, call_classes
from vopo.outcomes.predictions import Predictions
from vopo.outcomes.survival import Survival

FEW = 5
REST = "all others"
HEADINGS = ["sample", "explains", "prediction", "start", "name", "value", "unit", "standing", "contribution"]


@dataclass(frozen=True)
class Reason:
    name: str
    value: float
    unit: str
    standing: str
    """`high` or `low`, against the middle of the classes' medians."""
    contribution: float
    spread: list[list[float]]
    """Classes x QUANTILES of the training cohort."""


@dataclass(frozen=True)
class Explained:
    sample: str
    outcome: str
    """Empty if it is not known."""
    explains: str
    """What the numbers are, such as "probability of relapse: yes"."""
    prediction: float
    start: float
    reasons: list[Reason]
    rest: float

    def in_short(self, most: int) -> str:
        return "; ".join(f"{each.name} {each.standing} ({each.contribution:+.2g})" for each in self.reasons[:most])


@dataclass(frozen=True)
class Reasons:
    outcome: str
    classes: list[str]
    samples: list[Explained]

    def tabulate(self) -> pd.DataFrame:
        """A sample's contributions, added to its start, give its prediction."""
        rows = []
        for each in self.samples:
            whole = (each.sample, each.explains, each.prediction, each.start)
            rows += [(*whole, why.name, why.value, why.unit, why.standing, why.contribution) for why in each.reasons]
            rows.append((*whole, REST, np.nan, "", "", each.rest))
        return pd.DataFrame(rows, columns=HEADINGS)


def explained_outputs(outcomes: Outcomes, predictions: Predictions) -> Indices:
    """For each sample: of two classes the positive one, and of more the one that is called."""
    if isinstance(outcomes, Classes) and not outcomes.is_binary:
        return call_classes(predictions)
    return np.full(predictions.values.shape[1], POSITIVE if outcomes.is_binary else 0)


def give_reasons(
    samples: Sequence[str],
    contributions: Contributions,
    outputs: Indices,
    *,
    measures: Matrix,
    drivers: Drivers,
    spread: Matrix,
    outcomes: Outcomes,
    known: dict[str, str],
    most: int | None = FEW,
) -> Reasons:
    """`known` has the samples' outcomes. What a sample lacks counts among the rest, whatever was filled in for it."""
    middles = pd.DataFrame(spread[..., spread.shape[2] // 2]).mean(axis=1).to_numpy()
    explained = []
    for row, measured in enumerate(drivers.values(measures)):
        parts = contributions.parts[row, :, outputs[row]]
        start = float(contributions.start[row, outputs[row]])
        ranked = np.argsort(-np.abs(parts), kind="stable")
        leading = ranked[(parts[ranked] != 0) & ~np.isnan(measured[ranked])][:most]
        reasons = [
            Reason(
                name=str(drivers.names[driver]),
                value=float(measured[driver]),
                unit=str(drivers.units[driver]),
                standing="high" if measured[driver] > middles[driver] else "low",
                contribution=float(parts[driver]),
                spread=spread[driver].tolist(),
            )
            for driver in leading
        ]
        explained.append(
            Explained(
                sample=samples[row],
                outcome=known.get(samples[row], ""),
                explains=_name_of_output(outcomes, outputs[row]),
                prediction=start + float(parts.sum()),
                start=start,
                reasons=reasons,
                rest=float(np.delete(parts, leading).sum()),
            )
        )
    return Reasons(outcomes.name, list(outcomes.class_sizes()), explained)


def _name_of_output(outcomes: Outcomes, output: int) -> str:
    if isinstance(outcomes, Classes):
        return f"probability of {class_label(outcomes.name, outcomes.classes[output])}"
    return "risk" if isinstance(outcomes, Survival) else f"predicted {outcomes.name}"
