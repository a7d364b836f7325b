"""Gates to sort with, as tables and files for people."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from vopo.files import write_table, write_text
from vopo.sorting.gatingml import Wiring, gate_ids, gating_ml
from vopo.sorting.records import Strategy

_COLUMNS = [
    *("subset", "name", "gate", "gate_id", "x", "x_low", "x_high", "y", "y_low", "y_high", "purity", "yield"),
    *("share", "measured_cells", "purity_without_clean_up", "purity_in_other_subjects", "yield_in_other_subjects"),
    "caution",
]


def gate_table(strategies: Sequence[Strategy]) -> pd.DataFrame:
    """A row per gate, or one for a strategy that has none. What holds of a whole strategy is on its last row."""
    rows = []
    for strategy in strategies:
        identity = {"subset": strategy.subset, "name": strategy.label}
        own: list[dict[str, object]] = []
        for number, (key, gate) in enumerate(zip(gate_ids(strategy), strategy.gates, strict=True), start=1):
            own.append({"gate": number, "gate_id": key, "purity": gate.catch.purity, "yield": gate.catch.recovery})
            for axis, bound in zip("xy", gate.bounds, strict=False):
                own[-1] |= {axis: bound.marker, f"{axis}_low": bound.low, f"{axis}_high": bound.high}
        if own:
            own[-1] |= {
                "purity_without_clean_up": strategy.without_clean_up.purity,
                "purity_in_other_subjects": strategy.in_other_subjects.purity,
                "yield_in_other_subjects": strategy.in_other_subjects.recovery,
            }
        own = own or [{}]
        own[-1] |= {"share": strategy.share, "measured_cells": strategy.measured_cells, "caution": strategy.caution}
        rows += [identity | row for row in own]
    table = pd.DataFrame(rows, columns=_COLUMNS)
    return table.mask(table.isin([-np.inf, np.inf]))


def write_gates(folder: Path, strategies: Sequence[Strategy], wirings: Mapping[str, Wiring]) -> None:
    """The table, a Gating-ML document for each way in which the samples are wired, and which is whose."""
    distinct = {repr(wiring): wiring for wiring in wirings.values()}
    names = {key: f"gates-{number}.xml" if number > 1 else "gates.xml" for number, key in enumerate(distinct, start=1)}
    for key, wiring in distinct.items():
        write_text(folder / names[key], gating_ml(strategies, wiring))
    rows = [(sample, names[repr(wiring)], wiring.caution) for sample, wiring in wirings.items()]
    write_table(folder / "samples.tsv", pd.DataFrame(rows, columns=["sample", "gates", "caution"]))
    write_table(folder / "gates.tsv", gate_table(strategies))
