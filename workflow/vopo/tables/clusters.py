"""Gates beside the populations that clustering found."""

import numpy as np
import pandas as pd

from vopo.arrays import Matrix, Vector
from vopo.tables.denominators import FEW_EVENTS
from vopo.tables.look import FEWEST_PAIRS
from vopo.tables.table import GatedTable


def populations_as_table(samples: list[str], names: list[str], frequency: Matrix, cells: Vector) -> GatedTable:
    few_events = np.broadcast_to(cells[:, None] < FEW_EVENTS, frequency.shape)
    count = len(names)
    return GatedTable(
        samples=samples,
        variables=names,
        scales=["proportion"] * count,
        values=frequency,
        few_events=few_events,
        readings=["shares of all cells"] * count,
        notes=[],
    )


def tracking(gates: GatedTable, populations: GatedTable) -> pd.DataFrame:
    """Gates x populations: Spearman's correlation over the samples that have both."""
    gated, found = (pd.DataFrame(table.values, table.samples, table.variables) for table in (gates, populations))
    gated, found = gated.align(found, join="inner", axis=0)
    correlations = {}
    for gate, column in gated.items():
        present = column.notna()
        if present.sum() >= FEWEST_PAIRS and column.nunique() > 1:
            with np.errstate(invalid="ignore"):  # a population that never varies
                correlations[gate] = found[present].rank().corrwith(column[present].rank())
    return pd.DataFrame(correlations, index=found.columns).T


def best_tracked(correlations: pd.DataFrame) -> pd.DataFrame:
    """Each gate with the population that rises and falls most like it, the closest pairs first."""
    known = correlations.dropna(how="all")
    best = pd.DataFrame({"population": known.idxmax(axis=1), "correlation": known.max(axis=1)})
    return best.sort_values("correlation", ascending=False, kind="stable").reset_index(names="gate")
