import numpy as np
import pandas as pd

from designs import design_of
from vopo.figures.table_look import draw_heat_map, draw_look
from vopo.tables.findings import look_at_table, order_heat_map
from vopo.tables.table import GatedTable


def test_a_quantitys_table_with_repeats_and_gaps_is_drawn_with_like_specimens_together(gallery):
    design = design_of(np.arange(12), subjects=np.arange(12) // 2)
    values = np.random.default_rng(0).normal(size=(12, 4)) + 20 * (np.arange(12) % 2)[:, None]
    values[0, 0] = np.nan
    table = GatedTable(design.samples, list("abcd"), ["value"] * 4, values, values > 99, ["values"] * 4, [])
    draw_look(gallery, look_at_table(table, design, seed=1), design.outcome)
    draw_heat_map(gallery, order_heat_map(table, design, seed=1), gallery.colouring(design.outcomes))

    assert {path.stem for path in gallery.folder.glob("*.png")} == {"correlations", "within_subjects", "heat_map"}
    shown = pd.read_csv(gallery.folder / "heat_map.tsv", sep="\t")
    assert np.count_nonzero(np.diff(shown["outcome"] % 2)) == 1
    assert ((shown["b"] > 0) == (shown["outcome"] % 2 == 1)).all()
