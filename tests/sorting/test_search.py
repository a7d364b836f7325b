from itertools import combinations, product

import numpy as np
import pytest
from sklearn.metrics import fbeta_score, precision_score, recall_score

from vopo.sorting.search import BETA, BinnedCells, f_score, find_box, in_sequence
from vopo.sorting.surface import is_on_surface


def binned(values, weights=None, levels=40):
    places = np.linspace(values.min(axis=0), values.max(axis=0), levels).T
    return BinnedCells.of(values, places, np.ones(len(values)) if weights is None else weights)


def on_and_off(markers, cells=20_000):
    random = np.random.default_rng(0)
    is_on = random.random((cells, markers)) < 0.5
    return 4 * is_on + random.normal(0, 0.3, is_on.shape), is_on


def test_a_rare_population_is_found_by_just_the_markers_that_define_it():
    values, is_on = on_and_off(12)
    defining = {1: True, 3: False, 4: True, 7: True, 8: False, 11: True}
    is_wanted = (is_on[:, list(defining)] == list(defining.values())).all(axis=1)
    cells = binned(values)
    box = find_box(cells, is_wanted, range(12))
    assert np.array_equal(cells.inside(box), is_wanted)
    for marker, span in box.items():
        assert (span.stop == cells.bins, span.start == 0) == (defining[marker], not defining[marker])
        assert (span.start or span.stop) == pytest.approx(cells.bins / 2, abs=3), "midway in the gap"
    assert [len(gate) for gate in in_sequence(box, cells, is_wanted)] == [2, 2, 2]


@pytest.mark.parametrize(("defining", "sizes"), [(2, [1, 1]), (3, [2, 1]), (10, [2, 2, 2, 2])])
def test_there_are_two_to_four_gates(defining, sizes):
    values, is_on = on_and_off(10, cells=60_000)
    is_wanted = is_on[:, :defining].all(axis=1)
    cells = binned(values)
    assert [len(gate) for gate in in_sequence(find_box(cells, is_wanted, range(10)), cells, is_wanted)] == sizes


def test_the_search_does_as_well_as_trying_every_box():
    random = np.random.default_rng(1)
    values = random.normal(size=(1500, 2))
    is_wanted = np.hypot(*(values - [0.8, -0.3]).T) + random.normal(0, 0.2, 1500) < 0.8
    cells = binned(values, random.random(1500), levels=9)
    spans = [(cells.codes >= start) & (cells.codes < stop) for start, stop in combinations(range(cells.bins + 1), 2)]
    best = max(f_score(cells.catch(x[0] & y[1], is_wanted)) for x, y in product(spans, spans))
    assert f_score(cells.catch(cells.inside(find_box(cells, is_wanted, [0, 1])), is_wanted)) > best - 0.01


def test_the_measures_are_scikit_learns():
    random = np.random.default_rng(2)
    cells = binned(random.normal(size=(500, 1)), random.random(500))
    is_wanted, is_inside = random.random((2, 500)) < [[0.2], [0.6]]
    catch = cells.catch(is_inside, is_wanted)
    weighted = {"y_true": is_wanted, "y_pred": is_inside, "sample_weight": cells.weights}
    wanted = precision_score(**weighted), recall_score(**weighted), fbeta_score(**weighted, beta=BETA)
    assert (catch.purity, catch.recovery, f_score(catch)) == pytest.approx(wanted)


def test_cells_that_no_marker_sets_apart_are_not_gated_to_a_sliver():
    random = np.random.default_rng(3)
    cells = binned(random.normal(size=(20_000, 6)))
    is_wanted = random.random(20_000) < 0.01
    assert cells.catch(cells.inside(find_box(cells, is_wanted, range(6))), is_wanted).recovery >= 0.4


def test_nothing_to_find_gives_no_gate():
    values, is_on = on_and_off(2, cells=100)
    assert find_box(binned(values), np.zeros(100, bool), [0, 1]) == find_box(binned(values), is_on[:, 0], []) == {}


def test_markers_are_told_apart_by_where_they_are_stained():
    inside = ["FoxP3", "T-bet", "Granzyme B", "GzmB", "TdT", "cyCD3", "IgMi", "CD68", "Ki-67", "pS6", "IFNγ", "CD3 ICS"]
    outside = ["CD3", "CD6", "CD79b", "IgM", "IgMs", "HLA-DR", "ICOS", "Gr-1", "CD107a", "TCRγδ", "PD-1", "CX3CR1"]
    assert [marker for marker in inside + outside if is_on_surface(marker, is_state=False)] == outside
    states = ["CD69", "ICOS", "p-STAT5", "Unheard of"]
    assert [marker for marker in states if is_on_surface(marker, is_state=True)] == states[:2]
