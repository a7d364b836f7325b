"""A simulated project that vopo 0.1.0 made and ran, with its results and its model."""

import json
import shutil
import tarfile
from pathlib import Path

import pytest

import vopo
from projects import VERDICTS, contents_of, read_rows, summary_of
from projects import vopo as command

MODEL = "results/analyses/response/model.vopo"


@pytest.fixture
def old(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "fixtures/first_release_project.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "project"


def test_its_model_predicts_as_it_did(old):
    expected = read_rows(old / "predicted.tsv")
    found = vopo.load_model(old / MODEL).predict(old.parent / row["file"] for row in expected)
    assert ["file", *found] == list(expected[0])
    for name, column in found.items():
        is_number = column.dtype.kind in "if"
        before = [float(row[name]) if is_number else row[name] for row in expected]
        assert column.tolist() == (pytest.approx(before, rel=1e-5) if is_number else before)


def test_it_runs_again_and_keeps_every_table_column_and_name(old, tmp_path):
    before = shutil.copytree(old, tmp_path / "before")
    tables = [path.relative_to(old) for path in old.glob("results/**/*.tsv") if "gates" not in path.parts[-3:-1]]
    tables.append(Path("results/analyses/gates/predictions.tsv"))
    printed = command("run", old, "--cores", "1", VERDICTS, MODEL, *tables)

    for folder in ("config", "data"):
        assert contents_of(old / folder) == contents_of(before / folder)
    for table in tables:
        if table.parent.name != "features":
            assert read_rows(old / table)[0].keys() >= read_rows(before / table)[0].keys(), table
    for analysis in ("response", "gates"):
        was = json.loads((before / f"results/analyses/{analysis}/summary.json").read_text())
        assert summary_of(old, analysis).keys() >= was.keys()
    assert summary_of(old, "gates")["verdict"] == summary_of(before, "gates")["verdict"] == "signal"
    (mine,) = [row for row in read_rows(old / "results/populations.tsv") if row["name"] == "My cells"]
    was = read_rows(before / "results/populations.tsv")[0]
    assert float(mine["mean_frequency"]) == pytest.approx(float(was["mean_frequency"]), rel=0.1)
    assert "classical monocytes" in mine["cell_type"]
    assert f"My cells (P1-d617) is now {mine['population']}" in printed
    assert "why" in vopo.load_model(old / MODEL).predict(old / "data/fcs/P15.fcs")
