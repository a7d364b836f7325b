"""The populations as tables for people."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from vopo.outcomes.contrasts import EffectName
from vopo.populations.findings import Differences
from vopo.populations.records import FREQUENCY, STATE, Populations


def effect_table(populations: Populations, names: Sequence[str], differences: Differences) -> pd.DataFrame:
    """A row per population, the top one first. The index is the population's position."""
    evidence = _evidence(differences, FREQUENCY, differences.frequency_effect, "frequency")
    table = _side_by_side(_identity(populations, names), evidence, _description(populations))
    return table.iloc[differences.order]


def population_table(populations: Populations, names: Sequence[str], differences: Differences) -> pd.DataFrame:
    """The effects, with each population's profile."""
    profiles = _profiles(populations).iloc[differences.order]
    return _side_by_side(effect_table(populations, names, differences), profiles)


def state_table(populations: Populations, names: Sequence[str], differences: Differences) -> pd.DataFrame:
    """A row per state marker in each population, the top one first."""
    rows = np.repeat(np.arange(len(names)), len(populations.state))
    identity = _identity(populations, names).iloc[rows].reset_index(drop=True)
    identity["marker"] = populations.state_markers * len(names)
    table = _side_by_side(identity, _evidence(differences, STATE, differences.level_effect, "level"))
    return table.iloc[differences.state_order]


def _side_by_side(*tables: pd.DataFrame) -> pd.DataFrame:
    return pd.concat(tables, axis="columns")


def _identity(populations: Populations, names: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame({"population": populations.ids, "name": names})


def _description(populations: Populations) -> pd.DataFrame:
    facts = {
        "number": np.arange(len(populations.ids)) + 1,
        "drafted_name": populations.drafted_names,
        "mean_frequency": populations.mean_frequency,
        "recurrence": populations.recurrence,
    }
    return pd.DataFrame(facts)


def _profiles(populations: Populations) -> pd.DataFrame:
    return pd.DataFrame(populations.profiles, columns=populations.markers)


def _evidence(differences: Differences, measures: int | slice, effect: EffectName, quantity: str) -> pd.DataFrame:
    columns = {
        "direction": differences.direction,
        "p_value": differences.p_value,
        "fdr": differences.fdr,
        "p_value_ignoring_batches" if differences.has_batches else "unadjusted_p_value": differences.unadjusted_p_value,
        effect.key: differences.effect,
        "ci_low": differences.low,
        "ci_high": differences.high,
        "importance": differences.importance,
    }
    prefix = f"{quantity}_change" if differences.is_change else quantity
    columns |= {f"{prefix}_{group}": medians for group, medians in differences.group_medians.items()}
    return pd.DataFrame({name: values[:, measures].ravel() for name, values in columns.items() if values is not None})
