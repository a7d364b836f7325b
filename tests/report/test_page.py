"""What the report says, for each kind of question and verdict."""

import re
import sys
from dataclasses import replace
from datetime import timedelta, timezone
from html import unescape

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from analyses import analyse, validate
from designs import block_of, design_of
from pdfs import words_in
from projects import REPOSITORY
from reports import NOON
from small_project import write_config, write_project
from vopo.evaluation.findings import HoldoutSummary, Verdict
from vopo.evaluation.summary import list_analyses
from vopo.evaluation.tables import prediction_table
from vopo.figures.evidence import draw_evidence
from vopo.figures.gallery import open_gallery
from vopo.figures.settings import HOUSE
from vopo.files import read_json
from vopo.outcomes.charts import Axis, Chart, Evidence, Line, Plot, Scale
from vopo.outcomes.portrayals import Portrayal
from vopo.outcomes.quantity import Quantity
from vopo.outcomes.scores import Accuracy, Estimate, Metric
from vopo.planning.check import check_project
from vopo.planning.jobs import plan_jobs
from vopo.planning.report import notes_without_folders
from vopo.populations.findings import Findings
from vopo.report.numbers import format_number
from vopo.report.page import render_report
from vopo.report.records import Album, AnalysisRecords


def words(html):
    return " ".join(unescape(re.sub(r"<(script|style).*?</\1>|<.*?>", "", html, flags=re.DOTALL)).split())


def test_it_is_small_and_holds_no_path_of_this_machine(finished_project):
    html = (finished_project / "results/report.html").read_text(encoding="utf-8")
    assert len(html) < 5e6
    paths = (finished_project.parent, REPOSITORY, sys.prefix, "data/fcs", "data/gates", "work/")
    without_images = re.sub(r"[A-Za-z0-9+/]{200,}", "", html)
    assert not [path for path in paths if str(path) in without_images]


def test_a_note_names_a_file_without_its_folder(tmp_path):
    write_project(tmp_path)
    write_config(tmp_path, {}, samples=str(tmp_path / "config/samples.tsv"))
    project = check_project(tmp_path)
    beside = project.files["s01"].with_name("unlisted.fcs")
    project = replace(project, notes=[f"{project.sheet.path} lists {project.files['s01']}, and not {beside}."])
    assert notes_without_folders(project) == ["samples.tsv lists s01.fcs, and not unlisted.fcs."]
    assert not plan_jobs(project).report.simulated


@pytest.mark.parametrize(
    ("hours", "shown"),
    [(0, "2030-01-02 at 12:00 UTC "), (13, "2030-01-03 at 01:00 UTC+13:00"), (-3.5, "2030-01-02 at 08:30 UTC-03:30")],
)
def test_it_says_when_it_was_made_before_its_first_verdict(finished, hours, shown):
    text = words(finished.render(NOON.astimezone(timezone(timedelta(hours=hours)))))
    assert text.index(f"Made on {shown}") < text.index(finished.analysis.summary.sentence)


def test_the_methods_give_the_real_settings(finished_project):
    methods = words((finished_project / "results/report.html").read_text(encoding="utf-8")).partition("Written from")[2]
    run = read_json(finished_project / "results/provenance.json")
    config = run["config"]
    chosen = config["analyses"]["response"]
    for phrase in (
        f"random seed {run['seed']}.",
        "arcsinh-transformed with a cofactor of 5.",
        f"at most {config['clustering']['centers']} centers.",
        f"metaclustered {config['metaclustering']['solutions']} times",
        "in turn the largest, the smallest, and half of each.",
        f"{chosen['splits']} random splits, stratified by outcome, a random forest of {chosen['trees']} trees",
        "To allow for run, age and sex,",
        f"numpy {np.__version__}",
    ):
        assert phrase in methods
    assert not re.search(r" [.,;]|[a-z]\.[A-Z]", methods)


@pytest.mark.parametrize("verdict", [*Verdict, None])
def test_populations_are_findings_only_with_a_signal(finished, verdict):
    findings = finished.analysis.findings
    top = replace(findings.leads[0], rank=1)
    part = replace(findings.parts[top.part], rows=[top, *findings.parts[top.part].rows])
    summary = replace(finished.analysis.summary, verdict=verdict)
    html = finished.render(summary=summary, findings=Findings({top.part: part}, [(top.part, 0)]))
    unfolded = words(re.sub(r"<details>.*?</details>", "", html, flags=re.DOTALL))
    assert (f"{top.what}, {top.test.wording}" in unfolded) == (verdict is Verdict.SIGNAL)
    assert ("There are no findings" in unfolded) == (verdict is not Verdict.SIGNAL)


def test_a_caution_is_not_repeated_for_a_second_analysis_or_as_a_note(finished):
    first = replace(finished.analysis, row=replace(finished.analysis.row, cautions=["Add `a: <b>`.", "Its own."]))
    second = replace(first, row=replace(first.row, analysis="second", cautions=["Add `a: <b>`."]))
    project = replace(finished.project, notes=["Its own.", "A note."])
    html = render_report(project, [first, second], [finished.cohort], HOUSE, NOON)
    assert [
        words(html).count(text) for text in ("Add a: <b>. This holds for second too.", "Add a:", "Its own.", "A note.")
    ] == [1] * 4
    assert "One of the cautions under response holds here too." in words(html)
    assert "<code>a: &lt;b&gt;</code>" in html


def test_the_holdout_is_shown_beside_the_cross_validated_score(finished):
    summary = finished.analysis.summary
    accuracy = Accuracy({"a": Estimate(1.0, 0.5, 1.0), "b": Estimate(0.75, 0.3, 0.95)})
    holdout = HoldoutSummary(summary.headcount, Estimate(0.9, 0.7, 0.97), accuracy, 0, "On 6 holdout samples.")
    text = words(finished.render(summary=replace(summary, holdout=holdout)))
    assert text.index("On 6 holdout samples.") < text.index("How sure is it?")
    assert "Holdout samples AUC 0.90 0.70 to 0.97 Sensitivity 75% 30 to 95" in text


def test_each_of_the_summarys_cautions_is_shown_once_and_the_report_adds_none(finished):
    telling = replace(finished.analysis.summary, null_models={"cell_count": Estimate(0.9, 0.7, 0.97)})
    row = replace(finished.analysis.row, cautions=["Mind <this>.", "And that."])
    html = finished.render(summary=telling, row=row)
    opening = html.partition("</header>")[0]
    assert [unescape(each) for each in re.findall(r'class="caution">(.*?)<', opening)] == row.cautions
    assert [words(html).count(caution) for caution in row.cautions] == [1, 1]


class Waiting(Quantity):
    """A type of outcome that the figures and the report have never heard of."""

    metric = Metric("agreement", "agreement", chance=0.0, lowest=-1.0)

    def portrayal(self):
        return WaitingPortrayal(self)


class WaitingPortrayal(Portrayal):
    def colouring(self):
        return Scale("days", self.outcomes.values)

    def charts(self, table, predicted, score, *, seed):
        line = Line(np.sort(self.outcomes.values), np.linspace(1, 0, len(table)), label="everyone")
        plot = Plot(Axis("Days"), Axis("Waiting"), [line])
        return [Chart("waiting", "Who still waits", "A curve of its own.", table, [plot])]

    def explain_score(self):
        return "Agreement is 0 by chance."

    def describe_score(self):
        return "their agreement"


def report_of_table(finished, design, folder, permutations=0):
    signal = design.outcomes.values[:, None]
    variables = block_of(np.random.default_rng(0).normal(size=(len(signal), 5)) + signal)
    summary = analyse(design, variables, permutations=permutations)
    predictions = validate(design, variables)
    table = prediction_table(design, predictions)
    evidence = Evidence(table, design.outcomes.portrayal().charts(table, predictions.pooled(), summary.score, seed=1))
    with open_gallery(folder / "figures") as gallery:
        draw_evidence(gallery, evidence, summary, design)
    analysis = AnalysisRecords(
        settings=replace(finished.analysis.settings, design=design, is_of_table=True),
        row=list_analyses({"main": summary}).analyses[0],
        summary=summary,
        evidence=evidence,
        album=Album("analyses/main/", {f"figures/{name}": each for name, each in gallery.previews.items()}),
    )
    project = replace(finished.project, simulated=False, notes=[], cells={})
    return words(render_report(project, [analysis], [], HOUSE, NOON)), predictions.pooled()


@pytest.mark.parametrize(
    ("classes", "figures", "phrase"),
    [
        (["x", "y", "$z"], {"roc", "predictions"}, "each class against the rest"),
        ([], {"predictions"}, "Predicted against observed"),
    ],
)
def test_an_untested_table_of_three_classes_or_a_quantity_is_reported(finished, tmp_path, classes, figures, phrase):
    design = design_of([0, 1, 2] * 6, classes)
    text, predicted = report_of_table(finished, design, tmp_path)
    assert {path.stem for path in (tmp_path / "figures").iterdir()} == figures
    assert phrase in text
    assert "No permutation test was run." in text
    assert text.index("Not tested") < text.index("How sure is it?")
    assert not re.search("[Ss]imulated|Atlas|Quality", text)
    for label, name in enumerate(classes):
        curves = pd.read_csv(tmp_path / "figures/roc.tsv", sep="\t")
        curve = curves[(curves["class"] == name) & (curves["line"] == "curve")]
        area = np.trapezoid(curve["true_positive_rate"], curve["false_positive_rate"])
        assert area == pytest.approx(roc_auc_score(design.outcomes.values == label, predicted[:, label]), abs=1e-5)


def test_a_new_type_of_outcome_brings_its_own_figure_and_words(finished, tmp_path):
    design = replace(design_of(np.arange(18)), outcomes=Waiting("days", np.arange(18.0), np.arange(18)))
    text, _ = report_of_table(finished, design, tmp_path, permutations=19)
    for phrase in ("Who still waits. A curve of its own.", "Agreement is 0 by chance.", "scored by their agreement,"):
        assert phrase in text
    assert {"Waiting", "everyone"} <= set(words_in(tmp_path / "figures/waiting.pdf"))
    assert "Agreement" in words_in(tmp_path / "figures/permutations.pdf")


def test_numbers_keep_their_size():
    numbers = [1234567, np.int64(3), 0.0, 1.0, 0.012345, 99.99, -2.5e-7, np.nan]
    assert list(map(format_number, numbers)) == ["1,234,567", "3", "0", "1.00", "0.0123", "100", "-2.5e-07", "–"]
