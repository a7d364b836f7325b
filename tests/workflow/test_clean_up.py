"""Raw files whose groups differ only in their dead cells, from the files to the verdict, the model and the exports."""

from dataclasses import replace

import numpy as np
import pytest

from projects import CONFIG, VERDICTS, read_rows, summary_of, vopo, write_config
from vopo import read_fcs
from vopo.features.blocks import Block
from vopo.files import load
from vopo.model.model_file import read_model
from vopo.populations.records import Atlas
from vopo.project.panel import Marker, write_panel
from vopo.simulation.raw import CELL, MARKERS, RawScenario, simulate_raw_file

SAMPLES = [f"P{number:02}" for number in range(20)]
USUAL = RawScenario(events=2_500)


def raw_file(number):
    return simulate_raw_file(replace(USUAL, faults=USUAL.faults | {"dead": 0.3 if number % 2 else 0.02}), seed=number)


def make_raw_project(folder, **config):
    (folder / "data").mkdir(parents=True)
    (folder / "config").mkdir()
    sheet = ["sample\tfile\tresponse"]
    for number, sample in enumerate(SAMPLES):
        raw_file(number).write(folder / f"data/{sample}.fcs")
        sheet.append(f"{sample}\t{sample}.fcs\t{'yes' if number % 2 else 'no'}")
    (folder / "data/samples.tsv").write_text("\n".join(sheet))
    named = zip(raw_file(0).channels, raw_file(0).labels, strict=True)
    write_panel(folder / "data/panel.tsv", [Marker(*names, "type", 150) for names in named if names[1] in MARKERS])
    write_config(folder, CONFIG | config)
    return folder


@pytest.fixture(scope="module")
def cleaned(tmp_path_factory):
    folder = make_raw_project(tmp_path_factory.mktemp("raw"))
    others = ["results/analyses/response/model.vopo", "work/sources/cells/atlas.npz", "results/cells.tsv"]
    vopo("run", folder, "--cores", 1, VERDICTS, "export_fcs", *others)
    return folder


def test_groups_that_differ_only_in_dead_cells_give_no_signal(cleaned, tmp_path):
    assert summary_of(cleaned)["verdict"] != "signal"
    vopo("run", make_raw_project(tmp_path, cells={"clean": "none"}), "--cores", 1, VERDICTS)
    assert summary_of(tmp_path)["verdict"] == "signal"


def test_every_event_is_counted_once_under_its_reason(cleaned):
    rows = read_rows(cleaned / "results/cells.tsv")
    assert [row.pop("sample") for row in rows] == SAMPLES
    for number, row in enumerate(rows):
        counts = {reason: int(count) for reason, count in row.items()}
        assert counts.pop("events") == USUAL.events == sum(counts.values())
        assert counts["cells"] == pytest.approx(np.sum(raw_file(number).truth == CELL), rel=0.03)


def test_the_share_removed_is_a_null_model(cleaned):
    assert summary_of(cleaned)["baselines"]["share_removed"]["auc"] > 0.95


def test_the_saved_model_cleans_a_file_as_its_training_did(cleaned):
    model = read_model(cleaned / "results/analyses/response/model.vopo")
    trained_on = load(cleaned / "work/analyses/response/variables.npz", Block).values
    source = model.sources["cells"]
    assert np.array_equal(source.measure(source.cluster(cleaned / "data/P01.fcs")).values, trained_on[1])


def test_the_atlas_and_the_exports_hold_no_removed_event(cleaned):
    is_placed = read_fcs(next(cleaned.glob("results/exports/fcs/P01*.fcs")))["vopo_population"] > 0
    assert is_placed.sum() == int(read_rows(cleaned / "results/cells.tsv")[1]["cells"])
    assert np.mean(raw_file(1).truth[is_placed] == CELL) > 0.98
    atlas = load(cleaned / "work/sources/cells/atlas.npz", Atlas)
    first_marker = np.arcsinh(read_fcs(cleaned / "data/P01.fcs")["FITC-A"][is_placed].to_numpy() / 150)
    assert np.abs(atlas.values[atlas.owners == 1, :1] - first_marker).min(axis=1).max() < 1e-5
