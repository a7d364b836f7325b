from dataclasses import dataclass, replace

import flowio
import numpy as np
import pytest

from vopo.cells.fcs import read_fcs
from vopo.cells.load import load_cells
from vopo.cells.reading import Reading
from vopo.clustering.centers import cluster_file
from vopo.populations.differentiation import differentiate
from vopo.populations.exports import score_cells, write_atlas_anndata, write_fcs, write_sample_anndata
from vopo.populations.membership import Membership, Placer
from vopo.populations.records import Atlas, Differentiation
from vopo.populations.renaming import rename
from vopo.simulation import cohort as simulated
from vopo.simulation.blood import MARKERS, PLANTED, POPULATIONS, Scenario, simulate_sample


@dataclass
class NewSample:
    file: object
    cells: np.ndarray
    membership: Membership
    scores: dict
    is_planted: np.ndarray
    differentiation: Differentiation


@pytest.fixture
def new(cohort, tmp_path):
    """A sample that the populations never saw, whose first event is not finite."""
    cells, truth = simulate_sample(Scenario(cells=3000, fold=4), subject=99)
    cells[0, 0] = np.nan
    file, reading = tmp_path / "new.fcs", Reading(list(range(len(MARKERS))), [], "none")
    simulated.write_fcs(file, cells, MARKERS, MARKERS)
    settings = {"samples": cohort.design.samples, "statistic": "auto", "alpha": 5}
    atlas = Atlas("pca", cells[1:, :2], cells[1:], *np.zeros((2, len(cells) - 1), int))
    scored = differentiate(atlas, cohort.features, cohort.populations, cohort.design, **settings)
    clustered = cluster_file(file, reading, method="kmeans", centers=250, standardise=False, seed=1)
    placer = Placer(cohort.populations, cohort.pool.owners, cohort.solutions)
    values = load_cells(file, reading).values
    is_planted = truth == list(POPULATIONS).index(PLANTED)
    scores = score_cells(values, placer, {"a": scored})
    return NewSample(file, values, placer.place("new", clustered), scores, is_planted, scored)


def test_the_fcs_copy_keeps_every_event_and_gains_types_populations_and_the_atlass_scores(cohort, new, tmp_path):
    write_fcs(tmp_path / "copy.fcs", new.file, new.membership, new.scores, cohort.populations, {})
    copy = read_fcs(tmp_path / "copy.fcs")
    assert copy[MARKERS].equals(read_fcs(new.file))
    assert copy.loc[0, ["vopo_cell_type", "vopo_population", "vopo_score_a"]].tolist() == [0, 0, 0]
    planted = copy[new.is_planted]
    assert np.mean(planted["vopo_population"] == cohort.planted + 1) > 0.9
    assert np.mean(planted["vopo_cell_type"] == cohort.populations.population_types[cohort.planted] + 1) > 0.9
    assert copy["vopo_score_a"][1:].to_numpy() == pytest.approx(new.differentiation.signed[:, 0], abs=1e-4)

    keywords = flowio.FlowData(tmp_path / "copy.fcs").text
    scale, low, high = keywords[f"p{copy.columns.get_loc('vopo_score_a') + 1}d"].split(",")
    assert scale == "Linear" and float(low) <= copy["vopo_score_a"].min() < 0 < copy["vopo_score_a"].max() <= float(
        high
    )


def test_anndata_holds_the_cells_with_their_events_names_and_the_sheets_columns(cohort, new, tmp_path):
    anndata = pytest.importorskip("anndata")
    names = rename(cohort.populations, {cohort.populations.ids[cohort.planted]: "Mine"}, "")
    facts = {"sample": ["a/b é"], "mg/l": [1.5], "event": ["died"], "_index": ["007"], "blank": [""]}
    write_sample_anndata(tmp_path / "a.h5ad", new.cells, new.membership, new.scores, cohort.populations, names, facts)
    cells = anndata.read_h5ad(tmp_path / "a.h5ad")
    assert np.array_equal(cells.X, read_fcs(new.file).iloc[cells.obs["event"] - 1])
    assert list(cells.var_names) == MARKERS
    planted = cells.obs[new.is_planted[1:]].mode().iloc[0]
    assert planted[["sample", "mg_l", "sheet_event", "sheet__index"]].tolist() == ["a/b é", 1.5, "died", "007"]
    assert planted[["population", "population_name"]].tolist() == [cohort.populations.ids[cohort.planted], "Mine"]
    assert planted["cell_type"] == names.types_of_populations[cohort.planted]
    assert cells.obs["blank"].isna().all()


def test_the_atlass_anndata_has_each_cells_place_and_its_own_samples_facts(cohort, new, tmp_path):
    anndata = pytest.importorskip("anndata")
    drawn = np.random.default_rng(0).permutation(len(cohort.cells))[:500]
    atlas = Atlas("tsne", cohort.cells[drawn, :2], cohort.cells[drawn], cohort.owners[drawn], cohort.centers[drawn])
    scores = {"a": replace(new.differentiation, signed=new.differentiation.signed[:500])}
    facts = {"sample": cohort.populations.samples, "age": list(np.arange(16.0))}
    write_atlas_anndata(
        tmp_path / "a.h5ad", atlas, scores, cohort.populations, rename(cohort.populations, {}, ""), facts
    )
    cells = anndata.read_h5ad(tmp_path / "a.h5ad")
    assert np.array_equal(cells.obsm["X_tsne"], cells.X[:, :2]) and cells.obs_names.is_unique
    assert np.array_equal(cells.obs["age"], cohort.owners[drawn])
    assert np.array_equal(cells.obs["population"].cat.codes, cohort.found[drawn])
    assert np.array_equal(cells.obs["score_a"], scores["a"].signed[:, 0])
