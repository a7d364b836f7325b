"""The populations, and how they differ with one outcome, as tables."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import pandas as pd

from vopo.outcomes.contrasts import EffectName
from vopo.populations.findings import FREQUENCIES, Difference, Differences, Measure
from vopo.report.records import CohortRecords

MOST_ROWS = 300


@dataclass(frozen=True)
class Ranking:
    effect: EffectName
    tested: int
    passed: int
    """How many are within the false discovery rate."""
    rows: list[Difference]
    """Those of the table."""
    table: pd.DataFrame


def type_rows(cohort: CohortRecords) -> pd.DataFrame:
    types = cohort.populations.types
    columns = {
        "id": types.ids,
        "cell type": cohort.names.type_names,
        "% of cells": 100 * types.mean_frequency,
        "recurrence": types.recurrence,
        "evidence": types.evidence,
    }
    return pd.DataFrame(columns)


def key_rows(cohort: CohortRecords) -> pd.DataFrame:
    columns = {
        "id": cohort.populations.ids,
        "name": cohort.names.names,
        "% of cells": 100 * cohort.populations.mean_frequency,
        "recurrence": cohort.populations.recurrence,
    }
    return pd.DataFrame(columns)


def test_keys(analysis: str, rows: Iterable[Difference]) -> list[str]:
    """What the page's script knows these tests by."""
    return [f"{analysis}/{row.part}/{row.column}" for row in rows]


def shown_rows(differences: Differences) -> list[Difference]:
    """Those of the page's tables."""
    rankings = filter(None, [frequency_ranking(differences), state_ranking(differences)])
    return [row for ranking in rankings for row in ranking.rows]


def frequency_ranking(differences: Differences) -> Ranking:
    return _rank(differences, FREQUENCIES, differences.frequency_effect, "%")


def state_ranking(differences: Differences) -> Ranking | None:
    if not differences.of_measure(Measure.STATE):
        return None
    return _rank(differences, [Measure.STATE], differences.level_effect, "level")


def _rank(differences: Differences, measures: Collection[Measure], effect: EffectName, unit: str) -> Ranking:
    rows = [row for row in differences.rows if row.measure in measures]
    heading = f"change in {unit}" if differences.is_change else unit
    table = pd.DataFrame(_columns(row, effect, heading) for row in rows[:MOST_ROWS])
    return Ranking(
        effect=effect,
        tested=sum(row.test.is_made for row in rows),
        passed=sum(row.test.passes for row in rows),
        rows=rows[:MOST_ROWS],
        table=table.dropna(axis="columns", how="all"),
    )


def _columns(row: Difference, effect: EffectName, heading: str) -> dict[str, object]:
    measure = {"marker": row.marker} if row.marker else {"share of": row.unit.removeprefix("% of ")}
    columns = {
        "direction": row.test.wording,
        effect.label: row.test.effect,
        "95% low": row.test.low,
        "95% high": row.test.high,
        "p": row.test.p_value,
        "FDR": row.test.fdr,
        "p of change": row.course and row.course.p_value,
        "FDR of change": row.course and row.course.fdr,
        "importance": row.importance,
    }
    medians = {f"{heading} ({group})": median for group, median in row.medians.items()}
    note = f"finding {row.rank}" if row.rank else None if row.is_stable else "unstable"
    return {"cells": row.label.removesuffix(row.place)} | measure | columns | medians | {"note": note}
