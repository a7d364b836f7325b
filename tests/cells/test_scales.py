"""No value is transformed twice. All values are simulated, unless a test takes the shared data."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from cells.made_files import DYES, METALS, panel_of, spillover_keyword, stained, survey, write_fcs
from vopo import InputError, read_fcs
from vopo.cells.draft import draft_panel
from vopo.cells.load import load_cells
from vopo.cells.survey import read_like_cohort
from vopo.project.panel import Marker, used_markers

FLOW = DYES | {"BV421-A": "CD8", "BV510-A": "CD19"}
MASS = METALS | {"Nd146Di": "CD8", "Nd142Di": "CD19"}
SPILL = {"SPILL": spillover_keyword(FLOW, np.eye(5) + 0.3 * np.eye(5, k=1))}


def light(seed=0):
    return stained(seed, 2000, 5)


def ions(seed=0, brightness=100):
    random = np.random.default_rng(seed)
    means = np.where(random.random((2000, 5)) < 1 / 3, brightness * random.lognormal(0, 0.5, (2000, 5)), 0.5)
    return np.maximum(random.poisson(means) - random.random((2000, 5)), 0)


def imaged(seed=0):
    return np.random.default_rng(seed).lognormal(-1.5, 1.1, (2000, 5))


def with_outliers(values):
    values[::250] = 1e6
    return values


@pytest.fixture
def cohort(tmp_path):
    def write(make, channels, keywords=None, **options):
        return [write_fcs(tmp_path / f"s{seed}.fcs", make(seed), channels, keywords, **options) for seed in range(3)]

    return write


def cells_by_draft(paths):
    draft = draft_panel(paths)
    surveyed = survey(paths, draft.panel, transform=draft.transform, compensate=draft.compensate)
    return [row.marker for row in used_markers(draft.panel)], load_cells(paths[0], surveyed.files["s0"].reading).values


TRANSFORMED = {
    "arcsinh": (lambda seed: np.arcsinh(light(seed) / 100), FLOW),
    "with outliers": (lambda seed: with_outliers(np.arcsinh(light(seed) / 100)), FLOW),
    "0 to 1": (lambda seed: 0.2 + np.arcsinh(light(seed) / 100) / 9, FLOW),
    "ion counts": (lambda seed: np.arcsinh(ions(seed) / 5), MASS),
    "0 to 1,023": (lambda seed: (200 + 130 * np.arcsinh(light(seed) / 100)).clip(0, 1023).round(), FLOW),
    "0 to 4,096": (lambda seed: 800 + 500 * np.arcsinh(light(seed) / 100), FLOW),
    "0 to 256": (lambda seed: 50 + 30 * np.arcsinh(light(seed) / 100), FLOW),
    "ion counts, 0 to 4,096": (lambda seed: 700 + 450 * np.arcsinh(ions(seed) / 5), MASS),
    "ion counts, 0 to 1,023": (lambda seed: (150 + 130 * np.arcsinh(ions(seed) / 5)).round(), MASS),
}


@pytest.mark.parametrize("how", TRANSFORMED)
def test_transformed_values_are_neither_compensated_nor_transformed_again(cohort, how):
    make, channels = TRANSFORMED[how]
    paths = cohort(make, channels, SPILL)
    assert_allclose(cells_by_draft(paths)[1], make(0), rtol=1e-6)
    with pytest.raises(InputError, match="transform: none"):
        survey(paths, panel_of(channels, 5), transform="auto", compensate="none")


def test_channel_values_are_known_as_integers_and_in_a_csv(cohort, tmp_path):
    make, _ = TRANSFORMED["0 to 1,023"]
    pd.DataFrame(make(0).astype(int), columns=list(FLOW)).to_csv(tmp_path / "a.csv", index=False)
    assert draft_panel([tmp_path / "a.csv"]).transform == "none"
    assert draft_panel(cohort(make, FLOW, kind="I", bits=[10] * 5)).transform == "none"
    logarithmic = {f"$P{n}E": "4,1" for n in range(1, 6)}
    assert draft_panel(cohort(make, FLOW, logarithmic, kind="I", bits=[10] * 5)).transform == "auto"


@pytest.mark.parametrize(
    ("make", "channels", "keywords"),
    [
        (lambda seed: np.c_[ions(seed, 2)[:, :4], ions(seed + 9)[:, 4]], MASS, {}),
        (lambda seed: np.vstack([light(seed)[:200] / 1e4, *map(light, range(seed + 3, seed + 9))]), FLOW, {}),
        (lambda seed: light(seed) / 10, FLOW, {}),
        (lambda seed: light(seed) / [50, 5000, 5000, 5000, 5000], FLOW, {"$CYT": "MACSQuant"}),
    ],
    ids=["dim ion counts", "dim at first", "within a display's range", "an instrument of small numbers"],
)
def test_dim_raw_values_are_not_taken_for_transformed(cohort, make, channels, keywords):
    paths = cohort(make, channels, keywords)
    assert draft_panel(paths).transform == "auto"
    assert cells_by_draft(paths)[0] == list(channels.values())


@pytest.mark.parametrize(("make", "channels", "cofactor"), [(light, FLOW, 100), (ions, MASS, 5)])
@pytest.mark.parametrize("transformed", [1, 2, 3, 4])
def test_of_partly_transformed_files_only_the_larger_part_is_used(cohort, make, channels, cofactor, transformed):
    def partly(seed):
        return np.c_[np.arcsinh(make(seed)[:, :transformed] / cofactor), make(seed)[:, transformed:]]

    paths = cohort(partly, channels, SPILL)
    kept = slice(transformed) if transformed > 2 else slice(transformed, None)
    markers, cells = cells_by_draft(paths)
    assert markers == list(channels.values())[kept]
    assert_allclose(cells, np.arcsinh(make(0) / cofactor)[:, kept], atol=0.15)
    with pytest.raises(InputError, match="partly transformed: CD3"):
        survey(paths, panel_of(channels, 5), transform="auto", compensate="none")


def rare(seed, background):
    random = np.random.default_rng(seed)
    means = np.where(random.random((2000, 5)) < 0.003, 100, background)
    return np.maximum(random.poisson(means) - random.random((2000, 5)), 0)


@pytest.mark.parametrize("background", [0.1, 0.5, 1])
def test_a_transformed_rare_marker_is_told_from_a_raw_one(cohort, background):
    def partly(seed):
        return np.c_[ions(seed)[:, :3], rare(seed, background)[:, 0], np.arcsinh(rare(seed, background)[:, 1] / 5)]

    paths = cohort(partly, MASS)
    assert cells_by_draft(paths)[0] == ["CD3", "CD4", "CD45", "CD8"]
    with pytest.raises(InputError, match="partly transformed: CD19 look"):
        survey(paths, panel_of(MASS, 5), transform="auto")


@pytest.mark.parametrize("naming", ["{}_asinh", "{}", "t{}"])
@pytest.mark.parametrize("copy_first", [False, True])
def test_a_marker_with_a_transformed_copy_is_used_once(cohort, naming, copy_first):
    copies = {f"{name}_2": naming.format(marker) for name, marker in MASS.items()}

    def both(seed):
        raw = (ions(seed) * [1, 1, 1, 0.05, 0.05]).astype(np.float32)
        return np.c_[np.arcsinh(raw / 5), raw] if copy_first else np.c_[raw, np.arcsinh(raw / 5)]

    markers, cells = cells_by_draft(cohort(both, copies | MASS if copy_first else MASS | copies))
    assert markers == list(MASS.values())
    assert_allclose(cells[:, :3], np.arcsinh(ions() / 5)[:, :3], atol=1e-5)


@pytest.mark.parametrize("channels", [MASS, dict.fromkeys(MASS.values(), "")])
def test_imaging_counts_are_asked_about_and_the_answer_is_obeyed(cohort, channels):
    paths = cohort(imaged, channels)
    draft = draft_panel(paths)
    with pytest.raises(InputError, match="raw, or transformed already"):
        survey(paths, draft.panel, transform=draft.transform)
    panel = [Marker(row.channel, row.marker, row.role, 1) for row in draft.panel]
    surveyed = survey(paths, panel, transform="arcsinh")
    reading = read_like_cohort(paths[0], panel, **surveyed.settings)
    assert_allclose(load_cells(paths[0], reading).values, np.arcsinh(imaged()), rtol=1e-5)


@pytest.mark.parametrize(
    ("make", "setting", "note"),
    [(light, "none", "look raw, but"), (TRANSFORMED["arcsinh"][0], "logicle", "look transformed already, but")],
)
def test_an_explicit_transform_wins_and_the_check_says_so(cohort, make, setting, note):
    paths = cohort(make, FLOW)
    surveyed = survey(paths, panel_of(FLOW, 5), transform=setting)
    assert surveyed.files["s0"].reading.transform == setting
    assert any(note in each for each in surveyed.notes)
    assert read_like_cohort(paths[0], surveyed.panel, **surveyed.settings) == surveyed.files["s0"].reading


@pytest.mark.parametrize("setting", ["auto", "arcsinh", "none"])
@pytest.mark.parametrize("how", ["arcsinh", "0 to 1,023"])
def test_a_file_on_another_scale_is_refused_in_a_cohort_and_by_its_model(cohort, tmp_path, setting, how):
    paths = cohort(light, FLOW)
    odd = write_fcs(tmp_path / "odd.fcs", TRANSFORMED[how][0](7), FLOW)
    with pytest.raises(InputError, match=r"not on one scale: the values of odd\.fcs"):
        survey([*paths, odd], panel_of(FLOW, 100), transform=setting)
    stored = json.loads(json.dumps(survey(paths, panel_of(FLOW, 100), transform=setting).settings))
    with pytest.raises(InputError, match="the cohort's were raw"):
        read_like_cohort(odd, panel_of(FLOW, 100), **stored)


@pytest.mark.parametrize(
    ("how", "is_read"), [("arcsinh", False), ("with outliers", True), ("0 to 1,023", True), ("0 to 4,096", True)]
)
def test_a_model_of_format_1_reads_the_files_that_it_always_did(cohort, how, is_read):
    path = cohort(*TRANSFORMED[how])[0]
    stored = {"transform": "arcsinh", "gates": {}, "spillover": "auto"}
    if is_read:
        assert read_like_cohort(path, panel_of(FLOW, 100), **stored).cofactors == [100] * 5
    else:
        with pytest.raises(InputError, match="already transformed"):
            read_like_cohort(path, panel_of(FLOW, 100), **stored)


def test_a_model_of_format_1_finds_its_markers_under_the_names_it_gave_them(cohort):
    labels = {
        "BV421-A": "CD4 : BV421 - Area",
        "FL5-H": "FL5 CD25",
        "FL4-A": "Violet610-A",
        "PE-A": "CD8-A",
        "B1-A": "GL7",
    }
    names = ["CD4 : - Area", "FL5-H", "Violet610-A", "CD8-A", "B1-A"]
    panel = panel_of(dict(zip(labels, names, strict=True)), 100)
    reading = read_like_cohort(cohort(light, labels)[0], panel, transform="arcsinh", gates={}, spillover="auto")
    assert reading.columns == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    ("make", "channels", "is_said"),
    [(light, FLOW, True), (ions, MASS, False), (ions, dict.fromkeys(MASS.values(), ""), False)],
)
def test_the_check_says_when_fluorescence_gets_no_compensation(cohort, make, channels, is_said):
    paths = cohort(make, channels)
    assert any("Nothing is compensated" in note for note in survey(paths, draft_panel(paths).panel).notes) == is_said


def test_a_compensated_file_that_kept_its_matrix_gets_the_cofactors_of_its_values(cohort):
    paths = cohort(light, FLOW, SPILL)
    panel = draft_panel(paths).panel
    assert [row.cofactor for row in panel] == pytest.approx([100] * 5, rel=0.1)
    assert "compensated already" in survey(paths, panel).notes[0]
    assert survey(paths, panel, compensate="own").files["s0"].reading.spillover_columns


def test_real_files_on_a_display_scale_are_used_as_they_are(shared_data):
    assert draft_panel(sorted((shared_data / "batches/hipc_sites").rglob("*.fcs"))).transform == "none"


@pytest.mark.parametrize("name", ["ball_relapse", "gbm_survival", "bcrxl_paired", "covid_cd8"])
def test_a_real_cohort_is_never_transformed_twice_where_most_of_its_markers_are(shared_data, tmp_path, name):
    sources = sorted((shared_data / "cohorts" / name / "fcs").iterdir())[:5]
    markers = used_markers(draft_panel(sources).panel)
    done = [row for place, row in enumerate(markers) if place % 4]
    for source in sources:
        events = read_fcs(source)[[row.channel for row in markers]][:1000]
        for row in done:
            events[row.channel] = np.arcsinh(events[row.channel] / row.cofactor)
        write_fcs(tmp_path / source.name, events, {row.channel: row.marker for row in markers})
    draft = draft_panel(sorted(tmp_path.iterdir()))
    assert draft.transform == "none"
    assert {row.channel for row in used_markers(draft.panel)} >= {row.channel for row in done}


def test_no_instruments_own_file_is_taken_for_transformed(shared_data):
    for path in (shared_data / "instruments").iterdir():
        if path.suffix in (".fcs", ".lmd"):
            draft = draft_panel([path])
            assert draft.transform == "auto", path
            notes = survey([path], draft.panel, transform="auto").notes
            assert path.name != "beckman_fc500.lmd" or any("first data set" in note for note in notes)
