"""A project whose batches differ: two that train, and one that is held out, each with a reference."""

import shutil
from argparse import ArgumentParser
from dataclasses import replace
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

from projects import CONFIG, VERDICTS, edit_config, jobs_to_run, numbers_of, read_rows, summary_of, vopo, write_config
from vopo import read_fcs
from vopo.cli import predict
from vopo.clustering.pool import Pool
from vopo.correction.alignment import Goal
from vopo.errors import InputError
from vopo.files import load, slug
from vopo.model.model_file import read_model, save_model
from vopo.populations.records import Atlas
from vopo.project.panel import Marker, write_panel
from vopo.simulation.batches import in_batch
from vopo.simulation.blood import MARKERS, Scenario, simulate_sample
from vopo.simulation.cohort import write_fcs

SCENARIO = Scenario(cells=800, planted_share=0.01, fold=12, drift=0.01)
MODEL = "results/analyses/response/model.vopo"
REFERENCE = {"batch": "run", "reference": {"kind": "control"}}


def write_sample(folder, name, subject, batch):
    cells = in_batch(*simulate_sample(SCENARIO, subject, batch), batch, strength=1.5)
    write_fcs(folder / f"data/{name}.fcs", np.sinh(cells) * 5, MARKERS, MARKERS)


@pytest.fixture(scope="module")
def corrected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corrected")
    (folder / "data").mkdir()
    (folder / "config").mkdir()
    rows = [(f"P{subject:02}", subject, subject // 8, "patient", "ab"[subject % 2]) for subject in range(22)]
    rows += [(f"R{batch}", 100, batch, "control", "") for batch in range(3)]
    for name, subject, batch, *_ in rows:
        write_sample(folder, name, subject, batch)
    sheet = pd.DataFrame(rows, columns=["sample", "subject", "run", "kind", "response"])
    sheet.assign(file=sheet["sample"] + ".fcs", subject=sheet["sample"]).to_csv(
        folder / "data/samples.tsv", sep="\t", index=False
    )
    write_panel(folder / "data/panel.tsv", [Marker(marker, marker, "type", 5) for marker in MARKERS])
    analyses = {"response": {"outcome": "response", "keep": 20, "splits": 10, "trees": 50, "permutations": 39}}
    write_config(folder, CONFIG | {"analyses": analyses, "holdout": {"run": 2}, "correction": REFERENCE})
    exports = [f"results/exports/fcs/{slug(sample)}.fcs" for sample in ("R0", "R1")]
    vopo("run", folder, VERDICTS, "work/sources/cells/atlas.npz", *exports, "--cores", "1")
    return folder


@pytest.fixture
def project(corrected, tmp_path):
    return shutil.copytree(corrected, tmp_path / "project")


def predicted(model, *arguments, out):
    parser = ArgumentParser()
    predict.add_arguments(parser)
    predict.run(parser.parse_args(list(map(str, [model, *arguments, "--out", out]))))
    return read_rows(out)


def arrays_of(model):
    with ZipFile(model) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name.endswith(".npy")}


def gap(first, second):
    """Between the markers' upper quantiles, which the shares of populations hardly move."""
    return np.abs(np.quantile(first, 0.98, axis=0) - np.quantile(second, 0.98, axis=0)).mean()


def test_the_pool_the_atlas_and_the_exports_all_have_corrected_values(corrected):
    copies = [read_fcs(corrected / f"results/exports/fcs/{slug(sample)}.fcs") for sample in ("R0", "R1")]
    uncorrected = gap(*(np.arcsinh(copy[MARKERS] / 5) for copy in copies))
    exported = [np.arcsinh(copy[[f"vopo_corrected_{marker}" for marker in MARKERS]] / 5) for copy in copies]
    pool = load(corrected / "work/sources/cells/pool.npz", Pool)
    atlas = load(corrected / "work/sources/cells/atlas.npz", Atlas)
    assert gap(*exported) < uncorrected / 3
    assert gap(pool.centers[pool.owners < 8], pool.centers[pool.owners >= 8]) < uncorrected / 3
    assert gap(atlas.values[atlas.owners < 8], atlas.values[atlas.owners >= 8]) < uncorrected / 3


def test_a_held_out_batch_is_scored_as_predict_scores_a_new_one(corrected, tmp_path):
    held = read_rows(corrected / "results/analyses/response/holdout.tsv")
    assert [row["sample"] for row in held] == [f"P{subject}" for subject in range(16, 22)]
    assert summary_of(corrected)["holdout"]["auc"] > 0.85
    files = [corrected / f"data/{row['sample']}.fcs" for row in held]
    new = predicted(corrected / MODEL, "--reference", corrected / "data/R2.fcs", *files, out=tmp_path / "new.tsv")
    for column in ("probability", "distance"):
        assert [row[column] for row in new] == [row[column] for row in held]


def test_a_training_batch_by_name_is_that_batch_by_its_reference(corrected, tmp_path):
    file = corrected / "data/P09.fcs"
    by_name = predicted(corrected / MODEL, file, "--batch", "1", out=tmp_path / "a.tsv")
    assert by_name == predicted(corrected / MODEL, file, "--reference", corrected / "data/R1.fcs", out=tmp_path / "b")
    assert by_name != predicted(corrected / MODEL, file, "--batch", "0", out=tmp_path / "c.tsv")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], r"--reference FILE.*\(0.*1\), use --batch NAME"),
        (["--batch", "2"], 'no batch "2"'),
        (["--new-batch"], "by its reference sample"),
        (["--reference", "missing.fcs"], "missing.fcs"),
    ],
)
def test_a_corrected_model_predicts_nothing_without_knowing_the_batch(corrected, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        predicted(corrected / MODEL, corrected / "data/P16.fcs", *options, out=tmp_path / "out.tsv")


def test_a_model_without_references_aligns_a_new_batch_by_enough_of_its_own_files(corrected, tmp_path):
    model = read_model(corrected / MODEL)
    source = model.sources["cells"]
    goal = Goal(source.correction.goal.types, source.correction.goal.quantiles, from_references=False)
    own = replace(source, correction=replace(source.correction, goal=goal))
    save_model(tmp_path / "own.vopo", replace(model, sources={"cells": own}))
    files = sorted(corrected.glob("data/P*.fcs"))[16:]
    rows = predicted(tmp_path / "own.vopo", *files, "--new-batch", out=tmp_path / "a.tsv")
    assert rows == predicted(tmp_path / "own.vopo", *files[::-1], "--new-batch", out=tmp_path / "b.tsv")[::-1]
    assert max(float(row["distance"]) for row in rows) < 1.2
    with pytest.raises(InputError, match="at least 3"):
        predicted(tmp_path / "own.vopo", files[0], files[0], files[1], "--new-batch", out=tmp_path / "c.tsv")

    save_model(tmp_path / "plain.vopo", replace(model, sources={"cells": replace(source, correction=None)}))
    with pytest.raises(InputError, match="trained without a batch correction"):
        predicted(tmp_path / "plain.vopo", files[0], "--reference", files[1], out=tmp_path / "d.tsv")


def test_a_model_whose_correction_does_not_fit_its_markers_is_refused(corrected, tmp_path):
    with ZipFile(corrected / MODEL) as whole, ZipFile(tmp_path / "broken.vopo", "w") as broken:
        for name in whole.namelist():
            broken.writestr(name, whole.read(name.replace("correction/low", "correction/type_mean")))
    with pytest.raises(InputError, match="damaged"):
        read_model(tmp_path / "broken.vopo")


def test_nothing_of_a_held_out_batch_reaches_the_training_or_another_held_out_sample(project):
    table = "results/analyses/response/holdout.tsv"
    edit_config(project, lambda config: config["correction"].pop("reference"))
    edit_config(
        project,
        lambda config: config.update(holdout={"sample": ["P00", "P01", "R2", *map("P{}".format, range(16, 22))]}),
    )
    vopo("run", project, VERDICTS, "--cores", "1")
    before = (numbers_of(project), arrays_of(project / MODEL), read_rows(project / table))
    assert "scored uncorrected" in " ".join(summary_of(project)["cautions"])

    write_sample(project, "P00", 50, batch=9)
    write_sample(project, "R2", 51, batch=9)
    vopo("run", project, VERDICTS, "--cores", "1")
    predictions = "results/analyses/response/predictions.tsv"
    assert numbers_of(project)[predictions] == before[0][predictions]
    assert arrays_of(project / MODEL) == before[1]
    changed = [row["sample"] for row in read_rows(project / table) if row not in before[2]]
    assert changed == ["P00", "R2"]


def test_without_the_correction_nothing_is_clustered_again_and_a_caution_asks_for_it(corrected, project):
    assert not any("correction" in caution for caution in summary_of(corrected)["cautions"])
    edit_config(project, lambda config: config.pop("correction"))
    edit_config(project, lambda config: config["analyses"]["response"].update(batch="run"))
    jobs = jobs_to_run(project)
    assert "metacluster" in jobs
    assert "cluster" not in jobs
    vopo("run", project, VERDICTS, "--cores", "1")
    assert any("`correction: {batch: run}`" in caution for caution in summary_of(project)["cautions"])
