import numpy as np
import pandas as pd
import pytest

from vopo import read_fcs
from vopo.cell_types.fitting import find_types
from vopo.cell_types.rules import read_rules
from vopo.clustering.centers import find_centers
from vopo.clustering.pool import pool_centers
from vopo.clustering.settings import Cohort
from vopo.simulation.blood import MARKERS, POPULATIONS, STATE_MARKERS, Scenario
from vopo.simulation.untidy import DOUBLET, simulate_untidy_sample

T_SUBSETS = {"CCR7 CD45RA": "naive", "CCR7": "central memory", "": "effector memory", "CD45RA": "effector"}


def names_of(cells, markers, state=(), centers=300, rules=None):
    sample, labels = find_centers(cells, method="kmeans", centers=centers, standardise=False, seed=1)
    cohort = Cohort(["a"], markers, [markers.index(each) for each in state])
    draft = find_types(pool_centers([sample]), cohort, rules or read_rules(), seed=1)
    return np.array(draft.names)[draft.labels[labels]]


def name_each(panel, kinds, *, change=lambda cells: cells, **options):
    """The commonest name in each of some equally large kinds of cell, which are given as their positive markers."""
    markers = panel.split()
    levels = np.repeat([[4.0 * (marker in kind.split()) for marker in markers] for kind in kinds], 400, axis=0)
    cells = change(levels + np.random.default_rng(0).normal(0, 0.4, levels.shape)).astype(np.float32)
    return [pd.Series(each).mode()[0] for each in names_of(cells, markers, **options).reshape(len(kinds), -1)]


def test_mouse_cells_get_their_textbook_names():
    kinds = {
        "CD3e CD4 CD62L": "naive CD4 T cells",
        "CD3e CD8a CD44": "effector memory CD8 T cells",
        "B220 MHCII CD62L": "B cells",
        "NK1.1 CD44": "NK cells",
        "Ly-6G CD11b Ly-6C": "neutrophils",
        "CD11b Ly-6C": "Ly6C+ monocytes",
        "CD11c MHCII": "conventional dendritic cells",
        "CD3e CD4 B220 MHCII": "likely doublets",
        "": "unassigned",
    }
    panel = "CD3e CD4 CD8a CD44 CD62L B220 NK1.1 Ly-6G Ly-6C CD11b CD11c MHCII"
    assert name_each(panel, kinds) == list(kinds.values())


@pytest.mark.parametrize("change", [lambda cells: cells, lambda cells: 250 + 120 * cells])
def test_files_gated_to_one_lineage_are_named_on_any_scale(change):
    found = name_each("CD3 CD4 CD8 CD19 CCR7 CD45RA", [f"CD3 CD8 {each}" for each in T_SUBSETS], change=change)
    assert found == [f"{each} CD8 T cells" for each in T_SUBSETS.values()]


def test_names_go_only_as_deep_as_the_panel():
    assert name_each("CD3 CD4 CD19", ["CD3 CD4", "CD3", "CD19"]) == ["CD4 T cells", "CD4- T cells", "B cells"]
    assert name_each("CCR7 CD45RA", T_SUBSETS) == [f"{each} T cells" for each in T_SUBSETS.values()]


def test_a_state_marker_takes_no_part():
    assert name_each("CD3 CD4 CD19", ["CD3 CD4", "CD3", "CD19"], state=["CD4"]) == ["T cells", "T cells", "B cells"]


def test_a_channel_that_is_bright_in_every_cell_names_nothing():
    assert name_each("CD3 CD14 CD19", ["CD3 CD19", "CD14 CD19"]) == ["T cells", "monocytes"]


def test_a_tumours_cells_are_told_apart_but_not_taken_for_blood():
    found = name_each("SOX2 GFAP CD56 CD15", ["SOX2 CD56", "GFAP CD15"])
    assert len(set(found)) == 2
    assert all(name.startswith("unassigned ") for name in found)


@pytest.mark.parametrize(("spare", "expected"), [("", "CD45RA+ CD4 T cells"), (" CD27", "naive CD4 T cells")])
def test_a_dim_stain_names_no_subset_and_gives_way_to_the_next_marker(spare, expected):
    def dim_ccr7(cells):
        cells[:, 0] *= 0.2
        return cells

    kinds = ["CD3 CD4 CD45RA CCR7 CD27"] * 2 + ["CD3 CD4", "CD19"]
    assert name_each("CCR7 CD3 CD4 CD19 CD45RA" + spare, kinds, change=dim_ccr7)[0] == expected


def test_users_rules_replace_the_built_in_ones(tmp_path):
    (tmp_path / "rules.csv").write_text("Cell type,Parent,Markers\nblasts,,\nstem-like *,blasts,CD34+\n")
    rules = read_rules(tmp_path / "rules.csv")
    assert name_each("CD19 CD34", ["CD19 CD34", "CD19"], rules=rules) == ["stem-like blasts", "other blasts"]


def test_untidy_blood_keeps_its_lineages():
    cells, truth = simulate_untidy_sample(Scenario(cells=20_000), subject=1)
    names = names_of(cells, MARKERS, STATE_MARKERS, centers=1000)
    words = ["CD4 T"] * 3 + ["CD8 T"] * 2 + [" B "] * 2 + ["NK"] * 2 + ["monocyte"] * 2 + ["dendritic"] * 2 + ["CD8 T"]
    for population, word in enumerate(words):
        assert np.mean(np.char.find(names[truth == population], word) >= 0) > 0.9, list(POPULATIONS)[population]
    assert np.mean(truth[names == "likely doublets"] == DOUBLET) > 0.9


def test_real_pbmc_get_the_lineages_that_experts_gated(shared_data):
    folder = shared_data / "labelled/pbmc_mass"
    cells = np.arcsinh(read_fcs(folder / "fcs/pbmc.fcs") / 5)
    names = names_of(cells.to_numpy(np.float32), list(cells.columns), centers=1000)
    words = pd.read_csv(folder / "labels.tsv", sep="\t")["label"].str.replace(r"IgM. |\+| cells|s$", "", regex=True)
    assert (
        np.mean(
            [
                word.lower() + " " in name.lower().replace("cytes", "cyte ")
                for word, name in zip(words, names, strict=True)
            ]
        )
        > 0.95
    )
