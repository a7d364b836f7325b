import json
import shutil
import tracemalloc
import zipfile
from argparse import ArgumentParser
from dataclasses import asdict, replace
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest

from projects import ODD_SAMPLES, SMALL, read_rows, vopo
from vopo import InputError, load_model, read_fcs
from vopo.cells.load import load_cells
from vopo.cli import predict
from vopo.clustering.centers import find_centers
from vopo.features.blocks import Block
from vopo.files import load
from vopo.model.model_file import read_model, save_model
from vopo.model.novelty import Novelty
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
    with (
        zipfile.ZipFile(FORMAT_1) as source,
        zipfile.ZipFile(tmp_path / "changed.vopo", "w", zipfile.ZIP_DEFLATED) as copy,
    ):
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


def test_a_model_of_format_1_gives_the_probabilities_that_its_release_gave():
    chain = read_model(FORMAT_1).chain
    probe = np.random.default_rng(0).random((4, len(chain.filling))) / 20
    assert chain.predict(probe)[:, 1] == pytest.approx([0.69, 0.645, 0.65, 0.645], abs=1e-6)


def test_a_training_file_gets_its_training_features_back(finished_project):
    model = read_model(finished_project / "results/analyses/response/model.vopo")
    trained_on = load(finished_project / "work/analyses/response/variables.npz", Block).values
    sheet = sorted(read_rows(finished_project / "data/samples.tsv"), key=lambda row: row["sample"])
    source = model.sources["cells"]
    again = [source.measure(source.cluster(finished_project / "data" / row["file"])).values for row in sheet]
    assert np.array_equal(np.vstack(again), trained_on)


def test_training_samples_are_known_under_other_names_and_new_ones_are_not(finished_project, new_files, tmp_path):
    analyses = finished_project / "results/analyses"
    renamed = shutil.copy(finished_project / "data/fcs/P06.fcs", tmp_path / "renamed.fcs")
    with pytest.warns(UserWarning, match=r"no test of it: [^,]*renamed\.fcs\. "):
        load_model(analyses / "response/model.vopo").predict(renamed, new_files[0])
    with pytest.warns(UserWarning, match=f"no test of it: .* and {SMALL.subjects - 6} more"):
        load_model(analyses / "response_by_gates/model.vopo").predict(finished_project / "data/gates.csv")


def test_a_flat_marker_or_a_handful_of_cells_is_outside_the_cohort_even_at_baseline(finished_project, new_files):
    source = read_model(finished_project / "results/analyses/response/model.vopo").sources["cells"]
    whole = source.cluster(new_files[0])
    few = replace(whole, counts=whole.counts * 40 / whole.counts.sum())
    assert source.measure(whole).novelty.unusual == []
    column = source.recipe.markers.index("CD4")
    for spread in (0.2, 0):
        cells = load_cells(new_files[0], source.reading(new_files[0])).values
        cells[:, column] = whole.mean[column] + spread * (cells[:, column] - whole.mean[column])
        assert "CD4" in source.measure(find_centers(cells, **asdict(source.protocol.clustering))[0]).novelty.unusual
    assert source.measure(few).novelty.unusual == ["few cells"]
    assert source.measure(whole, few).novelty.unusual == ["few cells at baseline"]


def test_a_far_baseline_is_named_and_leaves_the_sample_its_own_distance():
    assert Novelty(1.0, []).with_baseline(Novelty(3.0, ["distance"])) == Novelty(1.0, ["distance at baseline"])


@pytest.mark.parametrize("analysis", ["response", "response_by_gates"])
def test_a_model_holds_no_pickle_path_or_sample_name(finished_project, analysis):
    with zipfile.ZipFile(finished_project / "results/analyses" / analysis / "model.vopo") as archive:
        description = json.dumps(json.loads(archive.read("model.json")), ensure_ascii=False)
        arrays = [np.load(BytesIO(archive.read(name))) for name in archive.namelist() if name != "model.json"]
    assert {array.dtype.kind for array in arrays} <= set("iufU")
    description += "".join(str(array.tolist()) for array in arrays if array.dtype.kind == "U")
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


def run_predict(*arguments):
    parser = ArgumentParser()
    predict.add_arguments(parser)
    predict.run(parser.parse_args(list(map(str, arguments))))


@pytest.mark.parametrize("out", ["notes.txt/out.tsv", "notes.txt/deeper/out.tsv", "dangling/out.tsv", "x" * 300, "."])
def test_an_out_that_cannot_be_written_is_refused_with_a_remedy(new_files, tmp_path, monkeypatch, out):
    monkeypatch.chdir(tmp_path)
    Path("notes.txt").write_text("mine")
    Path("dangling").symlink_to("nowhere")
    with pytest.raises(InputError, match="Give --out another name"):
        run_predict(FORMAT_1, new_files[0], "--out", out)
    assert Path("notes.txt").read_text() == "mine"


def test_the_names_of_classes_are_printed_as_they_are(new_files, tmp_path, capsys):
    model = rewritten(tmp_path, "model.json", lambda text: text.replace(b'"responder"', b'"[red]arm:a:b"'))
    run_predict(model, new_files[0], "--out", tmp_path / "new/out.tsv")
    assert "response is [red]arm:a:b." in capsys.readouterr().out


def test_a_model_of_format_1_is_saved_again_as_it_was(tmp_path):
    save_model(tmp_path / "again.vopo", read_model(FORMAT_1))
    with zipfile.ZipFile(FORMAT_1) as before, zipfile.ZipFile(tmp_path / "again.vopo") as after:
        arrays = [name for name in before.namelist() if name != "model.json"]
        assert len(after.namelist()) == len(before.namelist())
        assert all(after.read(f"source0/{name}") == before.read(name) for name in arrays)
        described = [json.loads(archive.read("model.json")) for archive in (before, after)]
    assert described[0]["question"] == described[1]["question"]


@pytest.mark.parametrize(
    ("entry", "megabytes", "message"),
    [("model.json", 60, "padded"), ("forest/gain.npy", 60, "padded"), ("model.json", 40, "damaged")],
)
def test_a_padded_model_is_refused_before_it_is_unpacked(tmp_path, entry, megabytes, message):
    padded = rewritten(tmp_path, entry, lambda stored: stored + b" " * megabytes * 10**6)
    tracemalloc.start()
    with pytest.raises(InputError, match=message):
        read_model(padded)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 35e6


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    with pytest.raises(InputError, match=r"format 99.*Upgrade"):
        read_model(rewritten(tmp_path, "model.json", lambda text: text.replace(b'"format": 1', b'"format": 99')))


def test_arrays_that_do_not_fit_together_are_refused(tmp_path):
    def out_of_range(stored):
        stream = BytesIO()
        np.save(stream, np.load(BytesIO(stored)) + 10**6)
        return stream.getvalue()

    with pytest.raises(InputError, match="damaged"):
        read_model(rewritten(tmp_path, "selected.npy", out_of_range))


def test_a_damaged_model_is_refused_or_is_unharmed(tmp_path):
    whole, original, random = FORMAT_1.read_bytes(), read_model(FORMAT_1), np.random.default_rng(0)
    probe = random.random((5, len(original.chain.filling))) / 10
    refused = 0
    for position in random.integers(len(whole), size=100).tolist():
        damaged = whole[:position] + (bytes([whole[position] ^ 0xFF]) + whole[position + 1 :]) * (position % 4 > 0)
        (tmp_path / "damaged.vopo").write_bytes(damaged)
        try:
            model = read_model(tmp_path / "damaged.vopo")
        except InputError:
            refused += 1
        else:
            assert np.array_equal(model.chain.predict(probe), original.chain.predict(probe))
            assert all(
                np.array_equal(a.centers, b.centers)
                for a, b in zip(*(each.sources["cells"].recipe.solutions for each in (model, original)), strict=True)
            )
    assert refused > 80
