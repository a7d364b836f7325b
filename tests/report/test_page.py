"""What the report says, for each kind of question and verdict."""

import re
import subprocess
import sys
from dataclasses import asdict, replace
from html import unescape
from pathlib import Path

import numpy as np
import pytest

from projects import REPOSITORY, read_rows
from small_project import write_config, write_project
from vopo.evaluation.summary import list_analyses, summarise
from vopo.evaluation.validation import Validation
from vopo.files import load, read_json, save, write_json
from vopo.planning.check import check_project
from vopo.planning.report import describe_for_report
from vopo.populations.records import Differences
from vopo.project.design import Design
from vopo.report.evidence import cautions
from vopo.report.page import format_number, render_report

NAMES = [f"s{number}" for number in range(18)]
TWO_CLASSES = Design("group", NAMES, NAMES, ["a", "b"], [0, 1] * 9)
WEAK, STRONG = {"auc": 0.55, "auc_ci": [0.3, 0.8]}, {"auc": 0.9, "auc_ci": [0.7, 0.97]}


def words(html):
    return " ".join(unescape(re.sub(r"<(script|style).*?</\1>|<.*?>", "", html, flags=re.DOTALL)).split())


def render(folder, monkeypatch, **changes):
    """The report of a finished project's first analysis, with these changes to its summary."""
    monkeypatch.chdir(folder)
    path = Path("results/analyses/response/summary.json")
    write_json(path, read_json(path) | changes)
    cohort = [*Path("work").glob("*.*"), Path("work/settings/cohort.json"), Path("results/figures")]
    files = [*Path("work").glob("**/analyses/response/*"), *path.parent.iterdir()]
    project, run = (read_json(Path(each)) for each in ("work/settings/report.json", "results/provenance.json"))
    overview = list_analyses({"response": read_json(path)})
    return render_report(project, run, overview, {each.name: each for each in cohort}, files)


def test_it_is_small_and_holds_no_path_of_this_machine(finished_project):
    html = (finished_project / "results/report.html").read_text(encoding="utf-8")
    assert len(html) < 5e6
    assert not [path for path in (finished_project.parent, REPOSITORY, sys.prefix) if str(path) in html]


def test_a_note_names_a_file_without_its_folder(tmp_path):
    write_project(tmp_path)
    write_config(tmp_path, {}, samples=str(tmp_path / "config/samples.tsv"))
    project = check_project(tmp_path)
    project = replace(project, notes=[f"{project.sheet.path} lists {project.files['s01']}."])
    assert describe_for_report(project)["notes"] == ["samples.tsv lists s01.fcs."]
    assert not describe_for_report(project)["simulated"]


def test_the_methods_give_the_real_settings(finished_project):
    methods = words((finished_project / "results/report.html").read_text(encoding="utf-8")).partition("Written from")[2]
    run = read_json(finished_project / "results/provenance.json")
    config, chosen = run["config"], run["config"]["analyses"]["response"]
    for phrase in (
        f"random seed {run['seed']}.",
        "arcsinh-transformed with a cofactor of 5.",
        f"at most {config['clustering']['centers']} centers.",
        f"metaclustered {config['metaclustering']['solutions']} times",
        f"{chosen['splits']} random splits, stratified by outcome, a random forest of {chosen['trees']} trees",
        "stayed within each run,",
        f"numpy {np.__version__}",
    ):
        assert phrase in methods
    assert not re.search(r" [.,;]|[a-z]\.[A-Z]", methods)


@pytest.mark.parametrize("verdict", ["signal", "no evidence", "confounded", None])
def test_populations_are_findings_only_with_a_signal(project, monkeypatch, verdict):
    top = read_rows(project / "results/analyses/response/populations.tsv")[0]
    differences = load(project / "work/analyses/response/differences.npz", Differences)
    save(project / "work/analyses/response/differences.npz", replace(differences, fdr=differences.fdr / 100))
    html = render(project, monkeypatch, verdict=verdict)
    unfolded = words(re.sub(r"<details>.*?</details>", "", html, flags=re.DOTALL))
    assert (f"{top['name']}, {top['direction']}" in unfolded) == (verdict == "signal")
    assert ("These are not findings" in unfolded) == (verdict != "signal")


def test_the_holdout_is_shown_beside_the_cross_validated_score(project, monkeypatch):
    holdout = STRONG | {"sentence": "On 6 holdout samples.", "outside_cohort": 2, "sensitivity": 0.75}
    text = words(render(project, monkeypatch, holdout=holdout))
    assert text.index("On 6 holdout samples.") < text.index("Evidence")
    assert "Holdout samples AUC 0.90 0.70 to 0.97 Sensitivity75%" in text
    assert "The cells of 2 of them lie outside" in text


@pytest.mark.parametrize(
    ("adjusted", "more", "expected"),
    [
        (0.04, {"baselines": {"cell_count": WEAK, "batch": WEAK}, "holdout": STRONG}, []),
        (0.08, {}, ["Adjusted for the number of analyses"]),
        (0.04, {"baselines": {"cell_count": STRONG}}, ["The number of cells alone"]),
        (0.04, {"holdout": WEAK}, ["do not confirm"]),
        (0.04, {"baselines": {"covariates": STRONG, "cells_and_covariates": STRONG | {"gain_ci": [0.1, 1]}}}, []),
        (
            0.04,
            {"baselines": {"covariates": STRONG, "cells_and_covariates": STRONG | {"gain_ci": [-0.1, 1]}}},
            ["not shown to add"],
        ),
    ],
)
def test_a_signal_comes_with_what_weakens_it(adjusted, more, expected):
    found = cautions(TWO_CLASSES, STRONG | {"baselines": {}} | more, adjusted)
    assert all(phrase in caution for phrase, caution in zip(expected, found, strict=True))


@pytest.mark.parametrize(
    ("classes", "figures", "phrase"),
    [
        (["x", "y", "$z"], {"roc", "predictions"}, "each class against the rest"),
        ([], {"predictions"}, "Predicted against observed"),
    ],
)
def test_an_untested_table_of_three_classes_or_a_quantity_is_reported(
    finished_project, tmp_path, monkeypatch, classes, figures, phrase
):
    monkeypatch.chdir(tmp_path)
    design, folder = replace(TWO_CLASSES, classes=classes, values=[0, 1, 2] * 6), Path("results/response_by_gates")
    predictions = np.random.default_rng(0).random((8, 18, len(classes) or 1))
    predictions[::2, :9] = predictions[1::2, 9:] = np.nan
    summary = summarise(design, Validation(predictions), {}) | {"baselines": {}, "notes": []}
    write_json(folder / "analysis.json", {"design": asdict(design), "seed": 1})
    write_json(folder / "summary.json", summary)
    save(folder / "validation.npz", Validation(predictions))
    inputs = {"settings": "analysis.json", "summary": "summary.json", "validation": "validation.npz"}
    arguments = [f"{key}={folder / name}" for key, name in (inputs | {"permutations": "", "folder": "figures"}).items()]
    subprocess.run([sys.executable, REPOSITORY / "scripts/analysis_figures.py", *arguments], check=True)
    assert {path.stem for path in (folder / "figures").iterdir()} == figures

    run, overview = read_json(finished_project / "results/provenance.json"), list_analyses({folder.name: summary})
    text = words(render_report({"simulated": False, "notes": []}, run, overview, {}, list(folder.iterdir())))
    assert phrase in text
    assert "No permutation test was run." in text
    assert text.index("Not tested") < text.index("Evidence")
    assert not re.search("[Ss]imulated|Atlas|Quality", text)


def test_numbers_keep_their_size():
    numbers = [1234567, np.int64(3), 0.0, 1.0, 0.012345, 99.99, -2.5e-7, np.nan]
    assert list(map(format_number, numbers)) == ["1,234,567", "3", "0", "1.00", "0.0123", "100", "-2.5e-07", "–"]
