"""The differences as tables for people, each with its best rows first."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import nan

import numpy as np
import pandas as pd

from vopo.populations.findings import Comparison, Difference, Differences, Findings, Measure
from vopo.populations.keys import key_table, type_table
from vopo.populations.records import PopulationNames, Populations

Columns = dict[str, object]

_FINDING_COLUMNS = "finding source cell_type population name measure marker direction p_value fdr effect ci_low ci_high"


def finding_table(findings: Findings) -> pd.DataFrame:
    rows = [
        {"finding": row.rank, "source": row.part}
        | _identity(row)
        | {"measure": row.measure.value, "marker": row.marker}
        | _numbers(row.headline, "effect")
        | {"effect_is": findings.parts[row.part].effect_name(row).key}
        for row in findings.ranked
    ]
    table = pd.DataFrame(rows, columns=[*_FINDING_COLUMNS.split(), "effect_is"])
    return table if len(findings.parts) > 1 else table.drop(columns="source")


def cell_type_table(populations: Populations, names: PopulationNames, differences: Differences) -> pd.DataFrame:
    """The index is the type's position."""
    rows = [row for row in differences.rows if row.population is None]
    evidence = _frequencies(rows, [row.cell_type for row in rows], differences)
    key = type_table(populations, names).drop(columns="evidence").iloc[evidence.index]
    return pd.concat([key.iloc[:, :1], evidence, key.iloc[:, 1:]], axis="columns")


def population_table(populations: Populations, names: PopulationNames, differences: Differences) -> pd.DataFrame:
    """The index is the population's position."""
    rows = [row for row in _with_whole_types(differences, populations, names) if row.population is not None]
    evidence = _frequencies(rows, [row.population for row in rows], differences)
    key = key_table(populations, names).iloc[evidence.index]
    return pd.concat([key.iloc[:, :2], evidence, key.iloc[:, 2:]], axis="columns")


def state_table(populations: Populations, names: PopulationNames, differences: Differences) -> pd.DataFrame:
    """A row per state marker in each type, where the population is blank, and in each population."""

    def columns(row: Difference) -> Columns:
        return _identity(row) | {"marker": row.marker} | _evidence(row, differences, "level") | _standing(row)

    rows = [columns(row) for row in _with_whole_types(differences, populations, names) if row.measure is Measure.STATE]
    if not rows:  # the headings alone
        return pd.DataFrame(columns=list(columns(replace(differences.rows[0], measure=Measure.STATE))))
    return pd.DataFrame(rows).astype({"finding": "Int64"})


def _with_whole_types(
    differences: Differences, populations: Populations, names: PopulationNames
) -> Iterator[Difference]:
    """A population that is all of its type was not tested again, and is listed with its type's numbers."""
    whole = {int(populations.population_types[at]): int(at) for at in np.flatnonzero(populations.is_whole_type)}
    for row in differences.rows:
        yield row
        if row.population is None and row.cell_type in whole and row.measure is not Measure.SHARE_OF_PARENT:
            at = whole[row.cell_type]
            yield replace(row, population=at, id=populations.ids[at], name=names.names[at], parent=row.name)


def _frequencies(rows: Sequence[Difference], positions: Sequence[int | None], differences: Differences) -> pd.DataFrame:
    """Each subset's two shares side by side, in the place of the better."""
    shares: dict[int | None, dict[Measure, Difference]] = {}
    for position, row in zip(positions, rows, strict=True):
        if row.measure is not Measure.STATE:
            shares.setdefault(position, {})[row.measure] = row
    table = []
    for own in shares.values():
        columns = _evidence(own[Measure.SHARE], differences, "frequency")
        headings = [heading for heading in columns if heading != "importance"]
        within = own.get(Measure.SHARE_OF_PARENT)
        of_parent = _evidence(within, differences, "frequency") if within else {}
        columns |= {f"of_parent_{heading}": of_parent.get(heading, nan) for heading in headings}
        table.append(columns | _standing(next(iter(own.values()))))
    return pd.DataFrame(table, index=list(shares)).astype({"finding": "Int64"})


def _identity(row: Difference) -> Columns:
    if row.population is None:
        return {"population": "", "name": row.name, "cell_type": row.name}
    return {"population": row.id, "name": row.name, "cell_type": row.parent}


def _standing(row: Difference) -> Columns:
    return {"stable": "yes" if row.is_stable else "no", "finding": row.rank}


def _numbers(test: Comparison, effect: str, unadjusted: str = "") -> Columns:
    columns: Columns = {"direction": test.direction, "p_value": test.p_value, "fdr": test.fdr}
    if unadjusted:
        columns[unadjusted] = test.unadjusted_p_value
    return columns | {effect: test.effect, "ci_low": test.low, "ci_high": test.high}


def _evidence(row: Difference, differences: Differences, quantity: str) -> Columns:
    effect = differences.effect_name(row).key
    unadjusted = "p_value_ignoring_batches" if differences.has_batches else "unadjusted_p_value"
    columns = _numbers(row.test, effect, unadjusted if differences.allowed_for else "")
    columns["importance"] = row.importance
    prefix = f"{quantity}_change" if differences.is_change else quantity
    whole = 1 if row.measure is Measure.STATE else 100
    columns |= {f"{prefix}_{group}": median / whole for group, median in row.medians.items()}
    columns |= {f"unadjusted_{prefix}_{group}": median / whole for group, median in row.unadjusted_medians.items()}
    if row.course:
        columns |= {f"course_{heading}": value for heading, value in _numbers(row.course, effect).items()}
    return columns
