import shutil
import subprocess
import sys

import pytest

from small_project import write, write_config, write_project
from vopo.errors import InputError
from vopo.planning.check import check_project, describe
from vopo.project import choices

GATES = "sample,T cells %,B cells %\n" + "".join(f"s{n:02},{50 + n}.5,{20 - n}.25\n" for n in range(8))


def test_the_summary_gives_the_design_and_nothing_is_written(tmp_path):
    write_project(tmp_path, subject="p p q q r r s t", run="x x x x y y y y", group="a b a b a b a _")
    write_config(tmp_path, {"batch": "run"})
    before = sorted(tmp_path.rglob("*"))
    project = check_project(tmp_path)
    assert sorted(tmp_path.rglob("*")) == before
    assert len(project.files) == 8
    assert describe(project) == [
        "Files: 8",
        "  Cells per sample, before any gates: 60 to 67 (median 63.5)",
        "  Markers: 3 type, 0 state, 0 ignored",
        "Analysis main",
        "  7 samples from 4 subjects",
        "  Outcome group: a (4), b (3); positive: b",
        "  Pairing: partly paired, the outcome varies within 3 of 4 subjects",
        "  Batches by run: x (4), y (3)",
        "  Left out: 1 sample (blank outcome)",
    ]


def test_every_problem_is_listed_at_once(tmp_path, monkeypatch):
    write_project(tmp_path, patient="p p q q r r s s")
    (tmp_path / "fcs/s00.fcs").unlink()
    (tmp_path / "fcs/s01.fcs").write_bytes((tmp_path / "fcs/s01.fcs").read_bytes()[:-100])
    shutil.copy(tmp_path / "fcs/s02.fcs", tmp_path / "fcs/s03.fcs")
    write_config(tmp_path, {"features": "functional", "classifier": "sklearn.svm.SCV"}, atlas={"method": "umap"})
    monkeypatch.setattr(choices, "find_spec", lambda module: None)
    with pytest.raises(InputError) as caught:
        check_project(tmp_path)
    causes = ["s00.fcs", "s01.fcs", "identical", '".[umap]"', "patient repeats", "SCV", "state markers"]
    assert len(caught.value.problems) == len(causes)
    assert all(cause in problem for cause, problem in zip(causes, caught.value.problems, strict=True))


@pytest.mark.parametrize(
    ("classifier", "cause"),
    [("sklearn.svm.SVR", "does not predict classes"), ("os.abort", "not a scikit-learn"), ("forrest", '"forest"')],
)
def test_an_unusable_classifier_is_found_before_clustering(tmp_path, classifier, cause):
    write_project(tmp_path)
    write_config(tmp_path, {"classifier": classifier})
    with pytest.raises(InputError, match=cause):
        check_project(tmp_path)


@pytest.mark.parametrize(
    ("days", "instruments", "name", "levels"),
    [
        ("11112222", "AAAAAAAA", "acquisition date", 2),
        ("11112222", "AABBAABB", "acquisition date and instrument", 4),
        ("12345677", "AAAABB__", "instrument", 3),
        ("1122____", "AAAAAAAA", "", 0),
    ],
)
def test_headers_give_batches_where_most_files_share_one(tmp_path, days, instruments, name, levels):
    def keywords(number):
        stated = {"date": f"0{days[number]}-JAN-2020", "cyt": instruments[number]}
        return {key: text for key, text in stated.items() if "_" not in text}

    write_project(tmp_path, keywords)
    design = check_project(tmp_path).designs["main"]
    assert (design.batch_name, len(set(design.batches))) == (name, levels)


def test_a_column_with_one_value_is_not_said_to_be_allowed_for(tmp_path):
    write_project(tmp_path, run="1 1 1 1 1 1 1 1", site="x x y y x x y y", sex="f f f f f f f f")
    write_config(tmp_path, {"batch": ["run", "site"], "covariates": ["sex"]})
    design = check_project(tmp_path).designs["main"]
    assert (design.batch_name, design.covariates, design.unrelated) == ("site", {}, ["run", "sex"])


def test_holdout_samples_are_in_no_training_design(tmp_path):
    write_project(tmp_path, split="t t t t t t v v", group="a b a b a b a _", other="x y x y x y _ _")
    write(tmp_path / "gates.csv", GATES)
    analyses = {"main": {"outcome": "group"}, "other": {"outcome": "other"}}
    analyses["gates"] = {"outcome": "group", "table": "gates.csv"}
    write_config(tmp_path, {}, holdout={"split": "V"}, analyses=analyses)
    project = check_project(tmp_path)
    assert project.holdout == ["s06", "s07"]
    assert [design.samples[-1] for design in project.designs.values()] == ["s05"] * 3
    assert {name: design.samples for name, design in project.holdout_designs.items()} == {
        "main": ["s06"],
        "gates": ["s06"],
    }


def test_a_table_alone_needs_no_sheet_panel_or_files(tmp_path):
    rows = [f"s{n},{'ab'[n % 2]},{1 + n // 6},{50 + n}.5,{n}.25" for n in range(8)]
    write(tmp_path / "gates.csv", "\n".join(["sample,group,wave,T %,B %", *rows]))
    write(tmp_path / "config/config.yaml", "holdout: {wave: 2}\nanalyses: {main: {table: gates.csv, outcome: group}}")
    project = check_project(tmp_path)
    assert (project.tubes, project.tables["main"].variables) == ({}, ["T %", "B %"])
    assert project.designs["main"].outcomes.labels == ["a", "b"] * 3


def test_population_names_are_read_where_given(tmp_path):
    write_project(tmp_path)
    write(tmp_path / "config/population_names.tsv", "Population\tName\nP1\tNK cells\nP2\t")
    assert check_project(tmp_path).population_names == {"P1": "NK cells"}
    write_config(tmp_path, {}, populations={"names": "nams.tsv"})
    assert "nams.tsv, and there is no such file" in check_project(tmp_path).notes[-1]


@pytest.mark.parametrize(("setting", "cause"), [({"cohort": "mine"}, "no recipe"), ({"specimen": "draw"}, '"draw"')])
def test_the_check_passes_nothing_that_the_run_would_refuse(tmp_path, setting, cause):
    write_project(tmp_path)
    write_config(tmp_path, {}, **setting)
    with pytest.raises(InputError, match=cause):
        check_project(tmp_path)


def test_the_check_imports_no_heavy_library(tmp_path):
    write_project(tmp_path)
    script = (
        "import sys, pathlib; from vopo.planning.check import check_project; check_project(pathlib.Path());"
        "print(*{'pandas', 'scipy', 'sklearn', 'matplotlib', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).strip() == ""


def test_a_column_that_gives_the_outcome_away_stops_the_check_until_it_is_the_batch(tmp_path):
    write_project(tmp_path, stain="x y " * 4, sex="f f m m " * 2)
    with pytest.raises(InputError, match="the column stain splits the classes of group"):
        check_project(tmp_path)
    write_config(tmp_path, {"batch": "stain"})
    assert not check_project(tmp_path).notes


def test_a_day_per_subject_is_no_batch_unless_the_outcome_varies_within_it(tmp_path):
    def dates(number):
        return {"date": f"0{1 + number // 2}-JAN-2020"}

    write_project(tmp_path, dates, subject="p p q q r r s s", group="a a b b a a b b", stimulus="x y " * 4)
    assert not check_project(tmp_path).designs["main"].batches
    write_config(tmp_path, {"outcome": "stimulus"})
    assert check_project(tmp_path).designs["main"].batch_name == "acquisition date"


def test_a_change_from_baseline_has_the_batches_of_both_its_samples(tmp_path):
    columns = {"subject": "p p q q r r s s", "group": "a a b b a a b b", "time": "pre post " * 4}
    write_project(tmp_path, **columns, run="x z y z x z z z")
    write_config(tmp_path, {"batch": "run", "baseline": {"time": "pre"}})
    assert check_project(tmp_path).designs["main"].batches == ["x to z", "y to z", "x to z", "z"]
