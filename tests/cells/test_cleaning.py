"""The clean-up, against simulated truth and people's gates."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from cells.made_files import spillover_keyword, survey, write_fcs
from vopo import InputError, read_fcs
from vopo.cells.cleaning.steps import Step
from vopo.cells.draft import draft_panel
from vopo.cells.load import load_cells
from vopo.cells.survey import read_like_cohort
from vopo.project.panel import Marker
from vopo.simulation.raw import CELL, MARKERS, TISSUES, TOP, RawFile, RawScenario, simulate_raw_file

USUAL = RawScenario(events=8_000)
EVERYWHERE = [(instrument, tissue) for instrument in ("flow", "mass") for tissue in TISSUES]


def simulated(instrument="flow", tissue="PBMC", seed=1, only=None, **faults):
    shares = (USUAL.faults if only is None else only) | faults
    return simulate_raw_file(replace(USUAL, instrument=instrument, tissue=tissue, faults=shares), seed)


def edited(file, *, without=(), labels=None, rows=slice(None), **channels):
    named = dict(zip(file.channels, file.labels, strict=True)) | (labels or {})
    kept = {name: values[rows] for name, values in (file.channels | channels).items() if name not in without}
    return RawFile(kept, [named.get(name, "") for name in kept], file.truth[rows])


def panel_for(file):
    cofactor = 5 if "Ir191Di" in file.channels else 150
    named = zip(file.channels, file.labels, strict=True)
    return [Marker(name, label, "type", cofactor) for name, label in named if label in MARKERS]


def removed_by(cells):
    return dict(zip(Step, cells.removed.tolist(), strict=True))


def kept_of(cells):
    return np.isin(np.arange(cells.events), cells.rows)


@pytest.fixture
def surveyed(tmp_path):
    def plan(file, rows=(), **settings):
        return survey([file.write(tmp_path / "raw.fcs")], [*panel_for(file), *rows], **{"clean": ["auto"]} | settings)

    return plan


@pytest.fixture
def cleaned(surveyed, tmp_path):
    return lambda *file, **settings: load_cells(tmp_path / "raw.fcs", surveyed(*file, **settings).files["raw"].reading)


def assert_is_cleaned(file, cells, least=0.95):
    is_kept = kept_of(cells)
    rights = {kind: np.mean(is_kept[file.truth == kind] == (kind == CELL)) for kind in set(file.truth)}
    assert rights.pop(CELL) >= 0.98
    assert min(rights.values(), default=1) >= least, rights


@pytest.mark.parametrize(("instrument", "tissue"), EVERYWHERE)
def test_each_kind_of_fault_goes_and_the_cells_stay(cleaned, instrument, tissue):
    file = simulated(instrument, tissue)
    cells = cleaned(file)
    assert_is_cleaned(file, cells)
    for step, count in removed_by(cells).items():
        assert count == pytest.approx(np.sum(file.truth == step), abs=40)


@pytest.mark.parametrize(("instrument", "tissue"), EVERYWHERE)
def test_monocytes_granulocytes_and_blasts_of_a_gated_file_stay(cleaned, instrument, tissue):
    assert kept_of(cleaned(simulated(instrument, tissue, only={}))).mean() > 0.99


@pytest.mark.parametrize("instrument", ["flow", "mass"])
@pytest.mark.parametrize(("fault", "share"), [("dead", 0.6), ("dead", 0.005), ("debris", 0.6), ("time", 0.35)])
@pytest.mark.parametrize("seed", [1, 2])
def test_faults_go_whether_they_are_rare_or_outnumber_the_cells(cleaned, instrument, fault, share, seed):
    file = simulated(instrument, "whole blood", seed, **{fault: share})
    assert_is_cleaned(file, cleaned(file), least=0.93)


@pytest.mark.parametrize("disturbance", ["clog", "burst", "shift"])
@pytest.mark.parametrize("order", ["as acquired", "shuffled", "joined"])
def test_an_unstable_stretch_goes_whether_its_rate_or_its_signal_differs(cleaned, disturbance, order):
    file = simulate_raw_file(replace(USUAL, faults={"time": 0.1}, disturbance=disturbance), 3)
    rows = {
        "as acquired": slice(None),
        "shuffled": np.random.default_rng(0).permutation(USUAL.events),
        "joined": np.tile(np.arange(USUAL.events), 2),
    }
    file = edited(file, rows=rows[order])
    assert_is_cleaned(file, cleaned(file))


def test_pauses_slow_drift_and_the_pushes_of_a_syringe_are_not_unstable(cleaned):
    flow = simulated(only={})
    paused = flow.channels["Time"] + 500 * (np.arange(USUAL.events) // 900)
    drifting = flow.channels["FITC-A"] * np.linspace(1, 0.7, USUAL.events)
    assert removed_by(cleaned(edited(flow, Time=paused, **{"FITC-A": drifting})))["time"] == 0
    waits = np.random.default_rng(0).exponential(1 / (1.2 + np.cos(np.linspace(0, 25, USUAL.events))))
    assert removed_by(cleaned(edited(simulated("mass", only={}), Time=waits.cumsum())))["time"] == 0


def test_a_file_sorted_by_population_is_not_unstable(cleaned):
    file = simulated(only={})
    assert kept_of(cleaned(edited(file, rows=np.argsort(file.channels["PE-A"] > 2_000, kind="stable")))).mean() > 0.99


def test_granulocytes_that_are_set_off_scale_stay(cleaned):
    file = simulated(tissue="whole blood")
    off_scale = {name: np.minimum(4 * file.channels[name], TOP) for name in ("SSC-A", "SSC-H")}
    assert np.mean(off_scale["SSC-A"] == TOP) > 0.2
    assert_is_cleaned(file, cleaned(edited(file, **off_scale)))


def planted(file, share, **levels):
    """Some cells take these values, given as a median and the deviation of its logarithm."""
    random = np.random.default_rng(0)
    is_planted = (file.truth == CELL) & (random.random(len(file.truth)) < share)
    channels = {
        name: np.where(is_planted, np.minimum(random.lognormal(0, spread, len(is_planted)) * median, TOP), values)
        for name, values in file.channels.items()
        for median, spread in [levels.get(name.replace("-", "_"), (values, 0))]
    }
    return edited(file, **channels), is_planted


OFF_SCALE = {
    "tumour cells": {"FSC_A": (1e6, 0), "FSC_H": (1e6, 0), "FITC_A": (100, 0.3), "BV605_A": (3_000, 0.3)},
    "eosinophils": {"SSC_A": (1e6, 0), "SSC_H": (1e6, 0), "PE_A": (400, 0.3), "BV605_A": (3_000, 0.3)},
    "very bright cells": {"BV605_A": (1e6, 0), "APC_A": (4_000, 0.3), "PE_A": (100, 0.3)},
}


@pytest.mark.parametrize("kind", OFF_SCALE)
@pytest.mark.parametrize("share", [0.005, 0.02, 0.08])
def test_a_rare_population_that_is_wholly_off_scale_stays(cleaned, kind, share):
    file, is_planted = planted(simulated(), share, **OFF_SCALE[kind])
    assert kept_of(cleaned(file))[is_planted].mean() > 0.95


@pytest.mark.parametrize("channel", ["SSC_A", "FSC_A", "PE_A"])
@pytest.mark.parametrize("share", [0.002, 0.02])
def test_cells_of_any_kind_that_an_accident_puts_off_scale_go(cleaned, channel, share):
    file, is_planted = planted(simulated(), share, **{channel: (1e6, 0)})
    assert not kept_of(cleaned(file))[is_planted].any()


def with_beads(file, share, spread=0.06):
    stains = [
        name.replace("-", "_") for name, label in zip(file.channels, file.labels, strict=True) if label in MARKERS
    ]
    levels = {
        name: (level, spread) for name, level in zip(stains, [9e4, 3e4, 1e6, 5e4, 2e4, 8e3, 4e4, 200], strict=True)
    }
    scatter = {"FSC_A": (45_000, 0.01), "FSC_H": (40_000, 0.01), "SSC_A": (2e5, 0.04), "SSC_H": (2e5, 0.04)}
    return planted(file, share, **levels, **scatter, BV510_A=(200, 0.1))


@pytest.mark.parametrize(("share", "spread"), [(0.004, 0.06), (0.05, 0.03), (0.05, 0.14), (0.6, 0.06)])
def test_counting_beads_go(cleaned, share, spread):
    file, is_bead = with_beads(simulated(), share, spread)
    cells = cleaned(file)
    assert kept_of(cells)[is_bead].mean() < 0.01
    assert kept_of(cells)[(file.truth == CELL) & ~is_bead].mean() > 0.99


def test_cells_that_are_bright_in_every_marker_are_no_beads(cleaned):
    file, is_planted = with_beads(simulated(), 0.05, spread=0.25)
    assert kept_of(cleaned(file))[is_planted].mean() > 0.95


@pytest.mark.parametrize("instrument", ["flow", "mass"])
def test_the_few_live_cells_of_a_dead_sample_are_found(cleaned, instrument):
    file = simulated(instrument, only={"dead": 0.975})
    is_kept = kept_of(cleaned(file))
    assert is_kept[file.truth == "dead"].mean() < 0.005
    assert is_kept[file.truth == CELL].mean() > 0.9


def test_a_stain_of_living_cells_removes_the_unstained_once_the_panel_names_it(cleaned, surveyed):
    file = simulated(only={"dead": 0.2})
    calcein = np.where(file.truth == CELL, 30_000, 300) * np.random.default_rng(0).lognormal(0, 0.5, USUAL.events)
    file = edited(file, labels={"BV510-A": "Calcein"}, **{"BV510-A": calcein})
    assert any("perhaps BV510-A" in note for note in surveyed(file).notes)
    assert removed_by(cleaned(file))["dead"] == 0
    assert_is_cleaned(file, cleaned(file, [Marker("BV510-A", "viability", "ignore")]))


@pytest.mark.parametrize("share_before", [0.15, 0.8])
def test_a_flow_rate_that_was_turned_up_is_not_unstable(cleaned, share_before):
    waits = np.random.default_rng(0).exponential(np.where(np.linspace(0, 1, USUAL.events) < share_before, 5, 1))
    assert removed_by(cleaned(edited(simulated(only={}), Time=waits.cumsum())))["time"] == 0


@pytest.mark.parametrize("slowing", [1, 6])
def test_a_disturbance_that_holds_most_events_goes_if_the_acquisition_recovers(cleaned, slowing):
    file = simulated(only={})
    is_bad = np.abs(np.linspace(-1, 1, USUAL.events)) < 0.65
    time = np.random.default_rng(0).exponential(np.where(is_bad, slowing, 1)).cumsum()
    dimmed = {name: np.where(is_bad, 0.4, 1) * file.channels[name] for name in ("FITC-A", "PE-A")}
    assert np.mean(kept_of(cleaned(edited(file, Time=time, **dimmed))) != is_bad) > 0.98


def test_lymphocytes_a_third_of_the_size_of_the_other_cells_are_not_debris(cleaned):
    file = simulated(tissue="leukaemia", only={"debris": 0.1})
    scale = np.where(file.channels["FSC-A"] > 1.35 * np.quantile(file.channels["FSC-A"], 0.15), 1, 0.62)
    file = edited(file, **{name: file.channels[name] * scale for name in ("FSC-A", "FSC-H")})
    is_t_cell = (file.channels["PE-A"] > 2_000) & (file.truth == CELL)
    assert kept_of(cleaned(file))[is_t_cell].mean() > 0.95


def test_a_width_tells_doublets_as_well_as_a_height(cleaned):
    file = simulated()
    width = 65_536 * file.channels["FSC-A"] / file.channels["FSC-H"]
    assert_is_cleaned(file, cleaned(edited(file, without=["FSC-H", "SSC-H"], **{"FSC-W": width})))


def test_dead_cells_are_found_after_compensation(tmp_path):
    file = simulated(only={"dead": 0.1})
    spilled = file.channels | {"BV510-A": file.channels["BV510-A"] + 0.8 * file.channels["PE-A"]}
    keywords = {"$SPILLOVER": spillover_keyword(["PE-A", "BV510-A"], [[1, 0.8], [0, 1]])}
    names = dict(zip(file.channels, file.labels, strict=True))
    path = write_fcs(tmp_path / "raw.fcs", np.column_stack(list(spilled.values())), names, keywords)
    reading = survey([path], panel_for(file), clean=["auto"], compensate="own").files["raw"].reading
    assert_is_cleaned(file, load_cells(path, reading))


def test_transformed_ion_counts_are_cleaned_like_raw_ones(cleaned):
    file = simulated("mass", margins=0)
    transformed = {name: np.arcsinh(values / 5) for name, values in file.channels.items() if name.endswith("Di")}
    assert_is_cleaned(file, cleaned(edited(file, **transformed), transform="none"))


def test_an_unlabelled_viability_channel_is_used_once_the_panel_names_it(cleaned, surveyed):
    file = simulated()
    file = edited(file, without=["BV510-A"], **{"7-AAD-A": file.channels["BV510-A"]})
    as_drafted = [Marker("7-AAD-A", "7-AAD", "ignore")]
    assert removed_by(cleaned(file, as_drafted))["dead"] == 0
    assert any("perhaps 7-AAD-A" in note for note in surveyed(file, as_drafted).notes)
    assert_is_cleaned(file, cleaned(file, [Marker("7-AAD-A", "viability", "ignore")]))


def test_a_channel_that_the_panel_gives_to_a_marker_is_no_viability_stain(cleaned):
    assert removed_by(cleaned(simulated(), [Marker("BV510-A", "CD69", "ignore")]))["dead"] == 0


def test_only_the_listed_steps_are_taken(cleaned):
    file = simulated()
    assert {step for step, count in removed_by(cleaned(file, clean=["dead", "time"])).items() if count} == {
        "time",
        "dead",
    }
    assert kept_of(cleaned(file, clean=["none"])).all()


def test_ones_own_gate_takes_the_place_of_its_step(cleaned):
    file = simulated(only={"doublets": 0.1, "dead": 0.1})
    gates = {"doublets": {"FSC-A/FSC-H": {"below": 1.9}}, "dead": {"live/dead": {"below": 9_000}}}
    cells = cleaned(file, clean=["doublets"], clean_gates=gates)
    is_single = file.channels["FSC-A"] / file.channels["FSC-H"] < 1.9
    assert_array_equal(kept_of(cells), is_single & (file.channels["BV510-A"] < 9_000))
    assert removed_by(cells)["doublets"] == np.sum(~is_single) > 0


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"clean": ["none", "dead"]}, "none alone"),
        ({"clean_gates": {"debris": {"FCS-A": {"above": 1}}}}, "gate on FCS-A.*FSC-A"),
        ({"clean_gates": {"debris": {"FSC-A": {"above": 2, "below": 1}}}}, "keeps no cell"),
        ({"clean_gates": {"debris": {"FSC-A": {"above": 1e9}}}}, "raw.fcs: the clean-up leaves no cell"),
    ],
)
def test_a_setting_that_cannot_work_is_explained(cleaned, settings, message):
    with pytest.raises(InputError, match=message):
        cleaned(simulated(), **settings)


def test_within_the_users_gates_only_what_is_still_wrong_goes(cleaned):
    file = simulated()
    cells = cleaned(file, gates={"CD14": {"above": 1_500}})
    is_inside = file.channels["APC-Cy7-A"] > 1_500
    assert cells.gated_out == np.sum(~is_inside)
    assert kept_of(cells)[is_inside & (file.truth == CELL)].mean() > 0.98
    assert kept_of(cells)[is_inside & (file.truth == "dead")].mean() < 0.05


def test_a_new_file_is_cleaned_like_the_cohort_but_not_for_a_model_of_format_1(surveyed, tmp_path):
    cohort = surveyed(simulated())
    path = simulated(seed=2).write(tmp_path / "new.fcs")
    assert_is_cleaned(simulated(seed=2), load_cells(path, read_like_cohort(path, cohort.panel, **cohort.settings)))
    format_1 = {"transform": "arcsinh", "gates": {}, "spillover": "auto"}
    assert kept_of(load_cells(path, read_like_cohort(path, cohort.panel, **format_1))).all()


@pytest.mark.parametrize("step", [1, 3, 50])
def test_cells_that_are_read_again_are_the_same_cells(surveyed, tmp_path, step):
    reading = surveyed(simulated()).files["raw"].reading
    cells = load_cells(tmp_path / "raw.fcs", reading)
    assert_array_equal(load_cells(tmp_path / "raw.fcs", reading, cells.rows[::step]).values, cells.values[::step])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("instrument", ["flow", "mass"])
def test_no_channel_however_broken_stops_the_clean_up(surveyed, tmp_path, instrument):
    file = simulated(instrument)
    reading = surveyed(file).files["raw"].reading
    others = [name for name, label in zip(file.channels, file.labels, strict=True) if label not in MARKERS]
    random = np.random.default_rng(0)
    breakages = [
        lambda values: 0 * values,
        lambda values: -values,
        lambda values: np.where(random.random(len(values)) < 0.3, np.nan, values),
        lambda values: np.where(random.random(len(values)) < 0.01, 1e38, values),
        lambda values: np.where(random.random(len(values)) < 0.995, 0, values),
        lambda values: (values > np.median(values)).astype(float),
        lambda values: random.standard_cauchy(len(values)),
    ]
    for _ in range(80):
        broken = {name: random.choice(breakages)(file.channels[name]) for name in random.choice(others, 3)}
        events = random.choice([20, 130, 1_500, 3_000])
        cells = load_cells(edited(file, rows=slice(events), **broken).write(tmp_path / "broken.fcs"), reading)
        assert len(cells.rows) + cells.removed.sum() == events


def test_the_clean_up_needs_less_memory_than_the_cells(surveyed, tmp_path):
    reading = surveyed(simulate_raw_file(RawScenario(events=400_000), 0)).files["raw"].reading
    peaks = []
    for each in (replace(reading, cleaning=None), reading):
        tracemalloc.start()
        load_cells(tmp_path / "raw.fcs", each)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 400_000 * len(MARKERS) * 4


def real(folder, viability=None):
    paths = sorted(folder.rglob("*.fcs"))
    draft = draft_panel(paths)
    panel = [Marker(row.channel, "viability", "ignore") if row.channel == viability else row for row in draft.panel]
    files = survey(paths, panel, clean=["auto"], transform=draft.transform, compensate=draft.compensate).files
    return {path: load_cells(path, files[path.stem].reading) for path in paths}


def labelled_as_cells(path):
    labels = pd.read_csv(path.parent / "labels.tsv", sep="\t")
    return labels[labels.file == path.name].iloc[:, -1].to_numpy() == "cell"


def test_it_agrees_with_a_persons_gates(shared_data):
    for path, cells in real(shared_data / "raw/activation", viability="Alexa Fluor 405-A").items():
        assert np.mean(kept_of(cells) == labelled_as_cells(path)) > 0.9


def test_real_monocytes_are_not_dead(shared_data):
    for path, cells in real(shared_data / "raw/omip021").items():
        is_monocyte = labelled_as_cells(path) & (read_fcs(path)["SSC-A"] > 140_000)
        assert is_monocyte.sum() > 300
        assert kept_of(cells)[is_monocyte].mean() > 0.95


@pytest.mark.parametrize("name", ["catalyst", "cytofqc"])
def test_real_beads_go(shared_data, name):
    for path, cells in real(shared_data / "raw" / name).items():
        is_bead = read_fcs(path)[["Ce140Di", "Lu175Di"]].min(axis=1) > 200
        assert is_bead.sum() > 50
        assert not kept_of(cells)[is_bead].any()


def test_real_clogs_go_and_the_steady_file_stays(shared_data):
    first, second, steady = real(shared_data / "raw/flowai_bcells").items()
    for (path, cells), second_of_clog in [(first, 26), (second, 18)]:
        assert read_fcs(path)["Time"][cells.rows].max() < 100 * second_of_clog
    assert removed_by(steady[1])["time"] == 0


@pytest.mark.parametrize("name", ["ball_relapse", "bcrxl_paired", "gbm_survival", "hiv_confounded", "infant_spectral"])
def test_a_gated_cohort_loses_under_one_percent(shared_data, name):
    files = real(shared_data / "cohorts" / name).values()
    assert sum(file.removed.sum() for file in files) < 0.01 * sum(file.events for file in files)
