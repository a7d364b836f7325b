"""A model holds no cell of anyone's."""

import re
import zipfile
from io import BytesIO

import numpy as np
import pytest

from vopo import InputError
from vopo.clustering.centers import find_centers
from vopo.clustering.pool import pool_centers
from vopo.clustering.settings import Clustering, Cohort
from vopo.clustering.solutions import fit_solution
from vopo.explanation.drivers import CohortDrivers, Drivers
from vopo.features.matrices import assemble_features
from vopo.model.freezing import freeze_cells
from vopo.model.model_file import read_model, save_model
from vopo.model.protocol import Protocol, SheetColumns, Training
from vopo.model.training import train_model
from vopo.outcomes.classes import Classes
from vopo.populations.consensus import find_populations
from vopo.populations.placement import side_by_side
from vopo.project.joining import Joining
from vopo.project.panel import Marker

MARKERS = ["CD3", "CD4", "pS6", "pERK"]
PANEL = [Marker(name, name, "state" if name[0] == "p" else "type") for name in MARKERS]
SAMPLES = [f"s{number}" for number in range(8)]
COHORT = Cohort(SAMPLES, MARKERS, [2, 3])


def cohort_cells():
    """One lone outlier, and a rare population of five in which the median sample has a single cell."""
    cells = np.random.default_rng(0).normal(size=(8, 100, 4)).astype(np.float32)
    cells[0, 0] += 40
    cells[1:4, 0] += np.array([-41, -40, -39])[:, None] * [0, 0, 1, 1] + [-60, 0, 0, 0]
    cells[2, 0, 2:] = -40.123, -40.456
    cells[1, :3] = cells[1, 0] + cells[1, 1:4] / 10 - [0, 0, 3, 3]
    cells[3, 0, 2:] += 3
    return cells


def frozen(cells, clusters=6):
    centers = [find_centers(own, method="kmeans", centers=30, standardise=False, seed=0)[0] for own in cells]
    pool = pool_centers(centers)
    solutions = [
        fit_solution(pool, at, method="kmeans", clusters=clusters, views=["absolute"], seed=0) for at in range(4)
    ]
    features = assemble_features(pool, solutions, COHORT.state)
    variables = features.block(COHORT, ["frequency", "functional"], np.flatnonzero(features.frequency.any(axis=0)))
    protocol = Protocol(PANEL, {}, Clustering("kmeans", 30, False, 0))
    populations = find_populations(pool, solutions, COHORT, seed=0)
    found = freeze_cells(
        variables,
        SAMPLES,
        protocol=protocol,
        cohort=COHORT,
        pool=pool,
        solutions=solutions,
        placement=populations.placement,
        correction=None,
    )
    return found, variables, solutions, centers, side_by_side(populations.frequency, populations.state_means)


def gap_to_cells(solutions, cells):
    centers = np.vstack([each.centers * each.scale + each.location for each in solutions])
    return np.abs(centers[:, None] - cells.reshape(-1, 4)).max(axis=2).min()


@pytest.mark.parametrize("classifier", ["forest", "elastic_net"])
def test_no_entry_of_a_model_is_a_cell(classifier, tmp_path):
    cells = cohort_cells()
    found, variables, solutions, _, measures = frozen(cells)
    assert gap_to_cells(solutions, cells) < 1e-4

    outcomes = Classes("y", np.arange(8) % 2, np.arange(8), ["a", "b"])
    sheet = SheetColumns(Joining("", ["sample"], "", ["cells"], [], {}), {}, "", {})
    columns = np.arange(len(variables.names))
    drivers = CohortDrivers(
        Drivers(variables.names, variables.markers, columns, 0 * columns, np.ones(len(columns))), measures
    )
    model = train_model(Training(outcomes, classifier, 20, 0, {}, sheet), variables, [found], drivers, None)
    save_model(tmp_path / "model.vopo", model)

    assert gap_to_cells(read_model(tmp_path / "model.vopo").sources["cells"].recipe.solutions, cells) > 1e-2
    with zipfile.ZipFile(tmp_path / "model.vopo") as archive:
        arrays = [np.load(BytesIO(archive.read(name))) for name in archive.namelist() if name.endswith(".npy")]
        written = re.findall(r"-?\d+\.\d+", archive.read("model.json").decode())
    numbers = np.concatenate(
        [np.array(written, float), *(array.ravel() for array in arrays if array.dtype.kind == "f")]
    )
    rare = cells[np.abs(cells) > 20]
    assert np.isin(cells[2, 0, 2:], np.nanmedian(variables.values, axis=0)).all()
    assert np.nanmin(np.abs(numbers[:, None] - rare)) > 1e-5


def test_a_sample_without_such_cells_gets_its_training_variables_back():
    found, variables, _, centers, measures = frozen(cohort_cells())
    assert not found.kept.all()
    assert np.array_equal(found.source.measure(centers[5]).values, variables.values[5, found.kept], equal_nan=True)
    assert found.source.measure(centers[5]).measures == pytest.approx(measures[5], nan_ok=True)


def test_metaclusters_of_single_cells_are_refused():
    with pytest.raises(InputError, match=r"Lower metaclustering\.clusters"):
        frozen(cohort_cells()[:, :6], clusters=48)
