"""A table's values for the samples of one analysis, and the tables that are written of them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from vopo.features.blocks import PLAIN
from vopo.features.rows import rows_of, values_for
from vopo.project.design import Design
from vopo.tables.table import GatedTable


def for_design(table: GatedTable, design: Design) -> GatedTable:
    """The design's rows. A change from baseline may be negative, so it is a plain value."""
    few_events = table.few_events[rows_of(design.samples, table.samples)]
    if design.baselines:
        few_events = few_events | table.few_events[rows_of(design.baselines, table.samples)]
    return replace(
        table,
        samples=design.samples,
        scales=[PLAIN] * len(table.scales) if design.baselines else table.scales,
        values=values_for(design, table.values, table.samples),
        few_events=few_events,
    )


def variable_table(table: GatedTable) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "variable": table.variables,
            "scale": table.scales,
            "read_as": table.readings,
            "missing": np.isnan(table.values).sum(axis=0),
            "few_events": table.few_events.sum(axis=0),
        }
    )


def few_events_table(table: GatedTable) -> pd.DataFrame:
    rows = [
        (table.samples[row], table.variables[column], table.values[row, column])
        for row, column in np.argwhere(table.few_events)
    ]
    return pd.DataFrame(rows, columns=["sample", "variable", "value"])


def sample_table(design: Design) -> pd.DataFrame:
    return pd.DataFrame({"sample": design.samples, "subject": design.subjects, "outcome": design.outcomes.labels})
