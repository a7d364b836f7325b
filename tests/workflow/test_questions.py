"""Every kind of question through the whole workflow, in one project."""

import json
import shutil
from dataclasses import replace
from hashlib import sha256

import pytest

from projects import QUICK, SMALL, edit_sheet, edit_text, jobs_to_run, make_project, read_rows, summary_of, vopo

HARMLESS = {"harmless": ["site"], **QUICK}
FIRST_VISIT = {"where": {"visit": "v1"}, **HARMLESS}
ANALYSES = {
    "repeated": {"outcome": "response", "positive": "responder", "features": ["frequency", "functional"], **HARMLESS},
    "three": {"outcome": "grade", **FIRST_VISIT},
    "quantity": {"outcome": "titre", "covariates": ["age"], **HARMLESS},
    "survival": {"outcome": "months", "event": "status", "covariates": ["age"], **HARMLESS},
    "change": {"outcome": "response", "baseline": {"visit": "v1"}, **HARMLESS, "permutations": 0},
    "trees": {
        "outcome": "response",
        "classifier": "sklearn.ensemble.ExtraTreesClassifier",
        "batch": "site",
        **FIRST_VISIT,
    },
}


def add_columns(row):
    subject, responds = int(row["subject"][1:]), row["response"] == "responder"
    return row | {
        "grade": "high" if responds else ["low", "none"][subject // 2 % 2],
        "titre": str(10 * responds + subject / 10 + int(row["visit"][1]) / 7),
        "months": str(subject + (40 if responds else 1)),
        "status": "alive" if subject % 6 == 0 else "dead",
        "site": "north" if responds else "south",
        "split": "validation" if subject > 16 else "training",
    }


@pytest.fixture(scope="module")
def answered(tmp_path_factory):
    scenario = replace(SMALL, subjects=20, visits=2, cells=800, fold=16)
    folder = make_project(
        tmp_path_factory.mktemp("questions"), scenario, analyses=ANALYSES, holdout={"split": "validation"}
    )
    edit_sheet(folder, lambda rows: [add_columns(row) for row in rows])
    return folder, vopo("run", folder, "--cores", "2")


def test_the_terminal_gives_each_verdict_and_the_report(answered):
    folder, said = answered
    for expected in ("repeated: signal", "trees: confounded", "change: not tested", "Adjusted", "holdout samples"):
        assert expected in said
    assert str(folder / "results/report.html") in said


def test_repeated_samples_are_counted_by_subject(answered):
    summary = summary_of(answered[0], "repeated")
    assert (summary["samples"], summary["subjects"]) == (32, 16)
    assert summary["auc_ci"][0] < 0.9 < summary["auc"]
    assert len(read_rows(answered[0] / "results/features/functional.tsv")[0]) == 1 + 4 * 20 * 5


def test_three_classes_get_a_probability_each(answered):
    rows = read_rows(answered[0] / "results/analyses/three/predictions.tsv")
    assert all(row["probability"] == row[f"probability_{row['outcome']}"] for row in rows)
    assert summary_of(answered[0], "three")["recall"]["high"] > 0.7


def test_survival_gets_a_concordance_curves_hazard_ratios_a_holdout_and_a_model(answered, tmp_path):
    results = answered[0] / "results/analyses/survival"
    summary = summary_of(answered[0], "survival")
    assert summary["concordance_ci"][0] < 0.6 < summary["concordance"]
    assert summary["holdout"]["concordance"] > 0.6
    assert {row["group"] for row in read_rows(results / "figures/kaplan_meier.tsv")} == {"Low risk", "High risk"}
    top = read_rows(results / "populations.tsv")[0]
    assert 0 < float(top["ci_low"]) < float(top["hazard_ratio"]) < float(top["ci_high"])

    held = read_rows(results / "holdout.tsv")[0]
    file = answered[0] / f"data/fcs/{held['sample']}.fcs"
    said = vopo("predict", results / "model.vopo", file, "--out", tmp_path / "p.tsv")
    assert "sooner the event (status is dead)" in said
    assert read_rows(tmp_path / "p.tsv")[0]["risk"] == held["risk"]


def test_a_quantity_gets_a_correlation_and_a_verdict(answered):
    summary = summary_of(answered[0], "quantity")
    assert "auc" not in summary
    assert summary["correlation"] > 0.7
    assert summary["verdict"] == "signal"
    assert summary["baselines"]["cells_and_covariates"]["gain"] > 0.2


def test_change_from_baseline_predicts_the_later_samples_alone(answered):
    rows = read_rows(answered[0] / "results/analyses/change/predictions.tsv")
    assert [row["sample"][-2:] for row in rows] == ["v2"] * 16


def test_holdout_samples_reach_nothing_but_the_saved_model(answered, tmp_path):
    folder = answered[0]
    held = read_rows(folder / "results/analyses/repeated/holdout.tsv")
    assert len(held) == 8
    assert not {row["sample"] for row in held} & {
        row["sample"] for row in read_rows(folder / "results/features/frequency.tsv")
    }
    assert summary_of(folder, "repeated")["holdout"]["auc"] > 0.9
    model, file = folder / "results/analyses/repeated/model.vopo", folder / f"data/fcs/{held[0]['sample']}.fcs"
    vopo("predict", model, file, "--out", tmp_path / "new.tsv")
    assert read_rows(tmp_path / "new.tsv")[0]["probability"] == held[0]["probability"]


def test_a_model_of_change_needs_a_baseline_and_agrees_with_the_holdout(answered, tmp_path):
    folder, out = answered[0], tmp_path / "new.tsv"
    command = ["predict", folder / "results/analyses/change/model.vopo", folder / "data/fcs/P17_v2.fcs", "--out", out]
    assert "--baseline" in vopo(*command, succeeds=False)
    vopo(*command, "--baseline", folder / "data/fcs/P17_v1.fcs")
    assert (
        read_rows(out)[0]["probability"] == read_rows(folder / "results/analyses/change/holdout.tsv")[0]["probability"]
    )


def test_the_run_records_its_config_checksums_and_versions(answered):
    record = json.loads((answered[0] / "results/provenance.json").read_text())
    assert (
        record["samples"]["P01_v1"]["sha256"] == sha256((answered[0] / "data/fcs/P01_v1.fcs").read_bytes()).hexdigest()
    )
    assert (
        record["inputs"]["data/samples.tsv"]["sha256"]
        == sha256((answered[0] / "data/samples.tsv").read_bytes()).hexdigest()
    )
    assert record["config"]["analyses"]["three"]["keep"] == 40
    assert {"vopo", "numpy", "snakemake"} <= record["versions"].keys()


def test_mending_a_mix_up_of_holdout_files_scores_them_again(answered, tmp_path):
    project = shutil.copytree(answered[0], tmp_path / "project")
    for old, new in (("fcs/P17_v1", "swap"), ("fcs/P18_v1", "fcs/P17_v1"), ("swap", "fcs/P18_v1")):
        edit_text(project / "data/samples.tsv", old, new)
    jobs = jobs_to_run(project)
    assert "holdout" in jobs
    assert not {"cluster", "classify"} & jobs.keys()
