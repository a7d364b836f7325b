import json
import tracemalloc
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest
from flowutils import compensate, transforms
from numpy.testing import assert_allclose, assert_array_equal

from cells.made_files import DYES, METALS, panel_of, spillover_keyword, stained, survey, write_fcs
from vopo import InputError, read_fcs
from vopo.cells.events import read_header
from vopo.cells.load import load_cells
from vopo.cells.reading import Reading
from vopo.cells.survey import read_like_cohort

TRUE = stained()
SPILL = np.array([[1, 0.3, 0.02], [0.1, 1, 0.2], [0, 0.05, 1]])
OBSERVED = TRUE @ SPILL
RAW = {"$SPILLOVER": spillover_keyword(DYES, SPILL)}
IDENTITY = {"SPILL": spillover_keyword(DYES, np.eye(3))}
MARKED = {f"Comp-{channel}": marker for channel, marker in DYES.items()}
PANEL = panel_of(DYES, 100)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.fcs"


def cells_of(path, panel=PANEL, **settings):
    return load_cells(path, survey([path], panel, **settings).files[path.stem].reading)


def assert_cells_are(cells, linear):
    assert_allclose(cells.values, np.arcsinh(linear / 100), atol=1e-4)


def test_mass_cytometry_gets_a_cofactor_of_five_and_fluorescence_gets_none(path):
    assert_allclose(cells_of(write_fcs(path, TRUE, METALS), panel_of(METALS)).values, np.arcsinh(TRUE / 5), rtol=1e-5)
    with pytest.raises(InputError, match=r"no cofactor for CD3, CD4, CD45\.\n`vopo init"):
        cells_of(write_fcs(path, TRUE, DYES), panel_of(DYES))


@pytest.mark.parametrize(
    ("values", "channels", "keywords"),
    [
        (OBSERVED, DYES, RAW),
        (OBSERVED, DYES, {"SPILL": spillover_keyword(list(DYES)[::-1], SPILL[::-1, ::-1])}),
        (OBSERVED, DYES, {"$SPILLOVER": spillover_keyword([1, 2, 3], SPILL)}),
        (TRUE, MARKED, RAW),
        (TRUE, {f"<{channel}>": marker for channel, marker in DYES.items()}, RAW),
        (np.hstack([OBSERVED, TRUE]), DYES | MARKED, RAW),
        (np.hstack([OBSERVED, TRUE]), DYES | dict.fromkeys(MARKED, ""), RAW),
        (TRUE, DYES, IDENTITY),
        (TRUE, DYES, {}),
    ],
    ids=["raw", "reordered", "numbered", "prefix", "brackets", "both", "both, one label", "identity", "no matrix"],
)
def test_spillover_is_removed_exactly_once(path, values, channels, keywords):
    assert_cells_are(cells_of(write_fcs(path, values, channels, keywords)), TRUE)


def test_spillover_from_an_ignored_channel_is_removed_too(path):
    panel = [replace(PANEL[0], role="ignore"), PANEL[2], PANEL[1]]
    assert_cells_are(cells_of(write_fcs(path, OBSERVED, DYES, RAW), panel), TRUE[:, [2, 1]])


def test_compensation_can_be_turned_off(path):
    assert_cells_are(cells_of(write_fcs(path, OBSERVED, DYES, RAW), compensate="none"), OBSERVED)


def test_compensation_of_an_instruments_file_agrees_with_flowutils(shared_data):
    path = shared_data / "instruments" / "bd_facscanto2.fcs"
    matrix, names = compensate.get_spill(read_header(path).keywords["spill"])
    expected = compensate.compensate(read_fcs(path)[names].to_numpy(float), matrix)
    assert_cells_are(cells_of(path, panel_of({"PE-A": "CD3"}, 100)), expected[:, [names.index("PE-A")]])


FRAME = pd.DataFrame(SPILL, index=list(DYES), columns=list(DYES))
MATRICES = {
    "row names": FRAME.to_csv(),
    "no row names": FRAME.to_csv(index=False),
    "percent": (100 * FRAME).to_csv(float_format="%g%%"),
    "rows in another order": FRAME[::-1].to_csv(),
    "decimal commas below a title": "Matrix 1\n\n" + FRAME.to_csv(sep=";", decimal=","),
    "FlowJo's names": FRAME.rename(columns=lambda name: f"{name} :: {DYES[name]}").add_prefix("Comp-", 0).to_csv(),
    "a row of dashes": FRAME.to_csv().replace("\n", "\n-,-,-,-\n", 1),
    "markers": FRAME.rename(columns=DYES).to_csv(index=False, sep="\t"),
    "R, with no corner": FRAME.to_csv(index_label=False),
}


@pytest.mark.parametrize("how", MATRICES)
def test_the_users_matrix_replaces_the_files_however_it_was_saved(path, how):
    path.with_name("matrix.csv").write_text(MATRICES[how])
    write_fcs(path, OBSERVED, DYES, {"SPILL": spillover_keyword(DYES, SPILL.T)})
    assert_cells_are(cells_of(path, compensate="matrix.csv"), TRUE)


@pytest.mark.parametrize(
    ("matrix", "channels", "cause"),
    [
        (FRAME, MARKED, "would do it twice"),
        (FRAME[:2], DYES, "not a square matrix"),
        (FRAME.T[:2].T, DYES, "not a square matrix"),
        (FRAME * 0 + np.linalg.inv(SPILL), DYES, "not its inverse"),
        (FRAME * 0 + 1, DYES, "cannot be inverted"),
        (FRAME.rename(columns={"PE-A": "BV421-A"}), DYES, "no channel BV421-A"),
    ],
)
def test_a_matrix_that_would_give_wrong_values_is_refused(path, matrix, channels, cause):
    matrix.to_csv(path.with_name("matrix.csv"))
    with pytest.raises(InputError, match=cause):
        cells_of(write_fcs(path, OBSERVED, channels), compensate="matrix.csv")


@pytest.mark.parametrize(("channels", "keywords"), [(MARKED, RAW), (DYES, IDENTITY), (DYES, {})])
def test_a_cohort_that_mixes_compensated_and_raw_files_is_refused(path, channels, keywords):
    paths = [write_fcs(path, OBSERVED, DYES, RAW), write_fcs(path.with_stem("b"), TRUE, channels, keywords)]
    with pytest.raises(InputError, match=r"mixes compensated and uncompensated files: a\.fcs .* b\.fcs"):
        survey(paths, PANEL)


def test_a_new_file_needs_a_matrix_if_the_cohorts_files_had_one(path):
    settings = {
        "transform": "arcsinh",
        "gates": {},
        "spillover": survey([write_fcs(path, OBSERVED, DYES, RAW)], PANEL).settings["spillover"],
    }
    assert_cells_are(load_cells(path, read_like_cohort(path, PANEL, **settings)), TRUE)
    with pytest.raises(InputError, match="no spillover to remove"):
        read_like_cohort(write_fcs(path, OBSERVED, DYES), PANEL, **settings)


def test_logicle_is_the_standard_one_in_the_units_of_arcsinh(path):
    values = cells_of(write_fcs(path, TRUE, DYES), transform="logicle").values
    unit = values.astype(float) / (4.5 * np.log(10)) + 0.5 / 4.5
    assert_allclose(transforms.logicle_inverse(unit, None, t=100 * 10**3.5, m=4.5, w=0.5), TRUE, rtol=1e-4, atol=1e-3)


def test_only_used_channels_can_drop_a_cell_for_not_being_finite(path):
    values = TRUE.copy()
    values[3, 0], values[7, 1], values[9, 2] = np.nan, -np.inf, np.nan
    cells = cells_of(write_fcs(path, values, DYES), PANEL[:2])
    assert (cells.events, cells.non_finite, cells.gated_out) == (300, 2, 0)
    assert_array_equal(cells.rows, np.delete(np.arange(300), [3, 7]))
    assert_cells_are(cells, TRUE[cells.rows, :2])


def test_gates_act_on_compensated_linear_values_even_of_ignored_markers(path):
    panel = [*PANEL[:2], replace(PANEL[2], role="ignore")]
    gates, atlas_gates = {"cd45": {"below": 500}}, {"FITC-A": {"above": 0, "below": 9000}}
    surveyed = survey([write_fcs(path, OBSERVED, DYES, RAW)], panel, atlas_gates, gates=gates).files["a"]
    cells, inside = load_cells(path, surveyed.reading), TRUE[:, 2] < 500
    assert_cells_are(cells, TRUE[inside, :2])
    assert cells.gated_out == (~inside).sum()
    drawn = inside & (TRUE[:, 0] > 0) & (TRUE[:, 0] < 9000)
    assert_array_equal(load_cells(path, surveyed.atlas_reading).rows, np.flatnonzero(drawn))
    assert Reading(**json.loads(json.dumps(asdict(surveyed.atlas_reading)))) == surveyed.atlas_reading


@pytest.mark.parametrize(
    ("gates", "cause"),
    [
        ({"CD45R": {"above": 1}}, 'Did you mean "CD45"'),
        ({"CD45": {"above": 2, "below": 1}}, "keeps no cell"),
        ({"CD45": {"above": 1e9}}, r"a\.fcs: no cell is within"),
    ],
)
def test_a_gate_that_cannot_work_stops_the_check(path, gates, cause):
    with pytest.raises(InputError, match=cause):
        survey([write_fcs(path, TRUE, DYES)], PANEL, gates=gates)


def test_chosen_events_are_read_as_they_are_among_all(path):
    write_fcs(path, stained(events=200_000) @ SPILL, DYES, RAW)
    reading = survey([path], PANEL, gates={"CD3": {"above": 0}}).files["a"].reading
    whole = load_cells(path, reading)
    rows = np.r_[199_999, 5, 5, 100:100_000, 0]
    some = load_cells(path, reading, rows)
    assert_array_equal(some.rows, rows[np.isin(rows, whole.rows)])
    assert_array_equal(some.values, whole.values[np.searchsorted(whole.rows, some.rows)])
    assert load_cells(path, reading, rows[:0]).values.shape == (0, 3)


def test_loading_holds_little_more_than_its_result(path):
    values = stained(events=300_000, markers=30)
    write_fcs(path, values, order="big")
    tracemalloc.start()
    cells = load_cells(path, Reading(list(range(30)), [5.0] * 30, "arcsinh"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.35 * values.nbytes
    assert cells.values.dtype == np.float32 and cells.values.flags.c_contiguous
