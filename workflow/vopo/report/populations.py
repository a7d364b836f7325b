"""The populations, and how they differ with one outcome, as tables."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from vopo.arrays import Indices
from vopo.outcomes.contrasts import EffectName
from vopo.populations.findings import Differences
from vopo.populations.records import FREQUENCY, STATE
from vopo.report.findings import CohortFindings

MOST_ROWS = 300


@dataclass(frozen=True)
class Finding:
    population: str
    marker: str
    """Empty for a frequency."""
    direction: str
    effect: float
    low: float
    high: float
    fdr: float


@dataclass(frozen=True)
class Ranking:
    effect: EffectName
    tested: int
    passed: list[Finding]
    """Those within the false discovery rate, the clearest first."""
    table: pd.DataFrame


def key_rows(cohort: CohortFindings) -> pd.DataFrame:
    columns = {
        "id": cohort.populations.ids,
        "name": cohort.names.names,
        "% of cells": 100 * cohort.populations.mean_frequency,
        "recurrence": cohort.populations.recurrence,
    }
    return pd.DataFrame(columns)


def frequency_ranking(cohort: CohortFindings, differences: Differences) -> Ranking:
    measures = np.full(len(differences.order), FREQUENCY)
    return _rank(cohort, differences, (differences.order, measures), differences.frequency_effect, "%", factor=100)


def state_ranking(cohort: CohortFindings, differences: Differences) -> Ranking | None:
    if not cohort.populations.state_markers:
        return None
    populations, markers = np.divmod(differences.state_order, len(cohort.populations.state))
    return _rank(cohort, differences, (populations, STATE.start + markers), differences.level_effect, "level", factor=1)


def _rank(
    cohort: CohortFindings,
    differences: Differences,
    ranked: tuple[Indices, Indices],
    effect: EffectName,
    unit: str,
    *,
    factor: float,
) -> Ranking:
    """`ranked` gives each row's population and measure."""
    populations = np.array(cohort.names.labels)[ranked[0]]
    markers = np.array(["", *cohort.populations.state_markers])[ranked[1]]
    columns = {
        "population": populations,
        "marker": np.where(markers == "", None, markers),  # type: ignore[call-overload]
        "direction": differences.direction[ranked],
        effect.label: differences.effect[ranked],
        "95% low": differences.low[ranked],
        "95% high": differences.high[ranked],
        "p": differences.p_value[ranked],
        "FDR": differences.fdr[ranked],
        "importance": differences.importance[ranked],
    }
    heading = f"change in {unit}" if differences.is_change else unit
    medians = {f"{heading} in {group}": factor * each[ranked] for group, each in differences.group_medians.items()}
    passed = [
        Finding(
            population=populations[row],
            marker=markers[row],
            direction=columns["direction"][row],
            effect=columns[effect.label][row],
            low=columns["95% low"][row],
            high=columns["95% high"][row],
            fdr=columns["FDR"][row],
        )
        for row in np.flatnonzero(differences.passes[ranked])
    ]
    table = pd.DataFrame(columns).dropna(axis="columns", how="all").assign(**medians)
    return Ranking(effect, int(np.isfinite(columns["p"]).sum()), passed, table.head(MOST_ROWS))
