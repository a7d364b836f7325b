import json
import zipfile
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest

from projects import ODD_SAMPLES, SMALL, read_rows, vopo
from vopo import InputError, read_fcs
from vopo.features.variables import Variables
from vopo.files import load
from vopo.model.model_file import load_model
from vopo.simulation.blood import MARKERS, simulate_sample
from vopo.simulation.cohort import write_cohort, write_fcs

FORMAT_1 = Path(__file__).parents[1] / "fixtures/simulated_format_1.vopo"


@pytest.fixture(scope="module")
def new_files(tmp_path_factory):
    """Six new subjects, of whom every second is a responder."""
    folder = tmp_path_factory.mktemp("new") / "data"
    write_cohort(folder, replace(SMALL, seed=2, subjects=6))
    return sorted(folder.glob("fcs/*"))


def rewritten(tmp_path, name, change):
    with zipfile.ZipFile(FORMAT_1) as source, zipfile.ZipFile(tmp_path / "changed.vopo", "w") as copy:
        for entry in source.namelist():
            copy.writestr(entry, change(source.read(entry)) if entry == name else source.read(entry))
    return tmp_path / "changed.vopo"


def test_a_model_of_format_1_predicts_new_samples_whichever_others_are_given(new_files, tmp_path):
    vopo("predict", FORMAT_1, *new_files, "--out", tmp_path / "all.tsv")
    rows = read_rows(tmp_path / "all.tsv")
    assert [row["predicted"] for row in rows] == ["non-responder", "responder"] * 3
    assert {row["outside_cohort"] for row in rows} == {"no"}
    vopo("predict", FORMAT_1, new_files[3], "--out", tmp_path / "all.tsv")
    assert read_rows(tmp_path / "all.tsv") == [rows[3]]


def test_a_training_file_gets_its_training_features_back(finished_project):
    model = load_model(finished_project / "results/analyses/response/model.vopo")
    trained_on = load(finished_project / "work/analyses/response/variables.npz", Variables).values
    sheet = sorted(read_rows(finished_project / "data/samples.tsv"), key=lambda row: row["sample"])
    again = [model.features(model.protocol.cluster(finished_project / "data" / row["file"])) for row in sheet]
    assert np.array_equal(np.vstack(again), trained_on)


def test_a_model_holds_no_pickle_path_or_sample_name(finished_project):
    with zipfile.ZipFile(finished_project / "results/analyses/response/model.vopo") as archive:
        description = json.dumps(json.loads(archive.read("model.json")), ensure_ascii=False)
        arrays = [np.load(BytesIO(archive.read(name))) for name in archive.namelist() if name != "model.json"]
    assert {array.dtype.kind for array in arrays} <= set("iuf")
    assert not [name for name in (*ODD_SAMPLES.values(), "P06", ".fcs", str(finished_project)) if name in description]


def test_a_sample_outside_the_cohort_is_flagged_with_the_marker(new_files, tmp_path):
    cells, _ = simulate_sample(SMALL, 50)
    cells[:, MARKERS.index("CD3")] = 0
    write_fcs(tmp_path / "unstained.fcs", 5 * np.sinh(cells), list(read_fcs(new_files[0])), MARKERS)
    said = vopo("predict", FORMAT_1, tmp_path / "unstained.fcs", "--out", tmp_path / "out.tsv")
    (row,) = read_rows(tmp_path / "out.tsv")
    assert row["outside_cohort"] == "yes"
    assert "CD3" in row["unusual"]
    assert "Outside the training cohort" in said


def test_a_missing_marker_is_named_and_no_input_is_overwritten(new_files, tmp_path):
    cells = read_fcs(new_files[0])
    write_fcs(tmp_path / "short.fcs", cells.to_numpy()[:, :-1], list(cells)[:-1], MARKERS[:-1])
    before = new_files[1].read_bytes()
    said = vopo("predict", FORMAT_1, tmp_path / "short.fcs", "--out", new_files[1], succeeds=False)
    assert "short.fcs" in said
    assert "pERK" in said
    assert "another name" in said
    assert new_files[1].read_bytes() == before


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    with pytest.raises(InputError, match=r"format 2.*Upgrade"):
        load_model(rewritten(tmp_path, "model.json", lambda text: text.replace(b'"format": 1', b'"format": 2')))


def test_arrays_that_do_not_fit_together_are_refused(tmp_path):
    def out_of_range(stored):
        stream = BytesIO()
        np.save(stream, np.load(BytesIO(stored)) + 10**6)
        return stream.getvalue()

    with pytest.raises(InputError, match="damaged"):
        load_model(rewritten(tmp_path, "selected.npy", out_of_range))


def test_a_damaged_model_is_refused_or_is_unharmed(tmp_path):
    whole, original, random = FORMAT_1.read_bytes(), load_model(FORMAT_1), np.random.default_rng(0)
    probe = random.random((5, len(original.filling))) / 10
    refused = 0
    for position in random.integers(len(whole), size=100).tolist():
        damaged = whole[:position] + (bytes([whole[position] ^ 0xFF]) + whole[position + 1 :]) * (position % 4 > 0)
        (tmp_path / "damaged.vopo").write_bytes(damaged)
        try:
            model = load_model(tmp_path / "damaged.vopo")
        except InputError:
            refused += 1
        else:
            assert np.array_equal(model.forest.predict(probe), original.forest.predict(probe))
            assert all(
                np.array_equal(a.centers, b.centers) for a, b in zip(model.solutions, original.solutions, strict=True)
            )
    assert refused > 80
