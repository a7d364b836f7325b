"""What the check makes of `correction`."""

import pytest

from small_project import sheet_of, write_config, write_project
from vopo.correction.findings import BatchEffect, Likeness
from vopo.correction.settings import Grouping
from vopo.errors import InputError
from vopo.evaluation.batch_cautions import cautions_of_batches
from vopo.planning.check import check_project
from vopo.planning.jobs import plan_jobs
from vopo.project.analysis import design_analysis
from vopo.project.config import load_config
from vopo.project.correction import coincide, read_layout

OWN = {"batch": "run", "reference": {}}
CONTROLS = {"batch": "run", "reference": {"kind": ["control"]}}


def layout_of(folder, settings, holdout=(), **columns):
    return read_layout(sheet_of(folder, **columns), settings, [f"s{number:02}" for number in holdout])


def design_of(folder, **columns):
    write_config(folder, {})
    sheet = sheet_of(folder, **columns)
    return design_analysis(sheet, load_config(folder)["analyses"]["main"]), sheet.labels("run")


def test_no_held_out_sample_aligns_a_batch(tmp_path):
    layout = layout_of(tmp_path, OWN, holdout=[3, 8, 9], run="x x x x y y y y z z")
    assert layout.yardsticks == {"x": ["s00", "s01", "s02"], "y": ["s04", "s05", "s06", "s07"]}
    assert (layout.training, layout.uncorrected) == (["x", "y"], ["z"])
    assert "z is wholly held out" in layout.notes()[0]


def test_a_held_out_batch_is_aligned_by_its_reference_and_has_no_part_in_the_goal(tmp_path):
    layout = layout_of(tmp_path, CONTROLS, holdout=[4, 5], run="x x y y z z", kind="control _ " * 3)
    assert layout.yardsticks == {"x": ["s00"], "y": ["s02"], "z": ["s04"]}
    assert (layout.training, layout.uncorrected) == (["x", "y"], [])


def test_batches_and_references_may_be_typed_in_any_case_and_as_decimals(tmp_path):
    layout = layout_of(tmp_path, CONTROLS, Run="1 1.0 b B", Kind="Control _ CONTROL _")
    assert (layout.column, list(layout.yardsticks.values())) == ("Run", [["s00"], ["s02"]])


@pytest.mark.parametrize(
    ("settings", "holdout", "columns", "message"),
    [
        (OWN, [], {"runs": "x y"}, 'correction.batch: .* no column named "run".*runs'),
        (OWN, [], {"run": "x x x _ y y y NA"}, "rows 5.* 9: the run is blank"),
        (OWN, [], {"run": "x x x x"}, "only one run"),
        (OWN, [3, 4, 5], {"run": "x x x y y y"}, "only one run"),
        (OWN, [], {"run": "x x x y y"}, r"run y has fewer than 3 samples .*rows 5.* 6"),
        (OWN, [5], {"run": "x x x y y y"}, "run y has fewer than 3 samples outside the holdout"),
        (CONTROLS, [], {"run": "x x y y", "kind": "ctrl _ ctrl _"}, 'correction.reference: no row .* "control"'),
        (CONTROLS, [], {"run": "x y", "kind": "control control"}, "every row"),
        (CONTROLS, [], {"run": "x x y y", "kind": "control _ _ _"}, r"run y has no reference sample .*rows 4.* 5"),
        (CONTROLS, [4], {"run": "x x y y z", "kind": "control _ control _ _"}, "run z has no reference sample"),
        (CONTROLS, [2], {"run": "x x y y", "kind": "control _ control _"}, r"run y is held out \(.*row 4\)"),
    ],
)
def test_a_layout_that_cannot_be_corrected_is_refused_with_its_cause(tmp_path, settings, holdout, columns, message):
    with pytest.raises(InputError, match=message):
        layout_of(tmp_path, settings, holdout, **columns)


@pytest.mark.parametrize(
    ("group", "run", "expected"),
    [
        ("a " * 16 + "b " * 16, "x " * 16 + "y " * 16, True),
        ("a " * 15 + "b a " + "b " * 15, "x " * 16 + "y " * 16, True),
        ("a " * 12 + "b a " * 4 + "b " * 12, "x " * 16 + "y " * 16, False),
        ("a " * 8 + "b " * 8, "w " * 4 + "x " * 4 + "y " * 4 + "z " * 4, True),
        ("a b " * 6 + "c " * 4, "x " * 6 + "y " * 6 + "z " * 4, True),
        (" ".join(map(str, [*range(8), *range(50, 58)])), "x " * 8 + "y " * 8, True),
        (" ".join(map(str, range(16))), "x y " * 8, False),
        ("a b " * 8, "x " * 16, False),
    ],
)
def test_batch_and_outcome_coincide_wholly_or_nearly_and_for_every_kind_of_outcome(tmp_path, group, run, expected):
    assert coincide(*design_of(tmp_path, group=group, run=run)) is expected


def test_batches_that_are_the_classes_are_corrected_only_by_references(tmp_path):
    write_project(tmp_path, run="x y " * 4, kind="control control " + "_ " * 6)
    write_config(tmp_path, {}, correction={"batch": "run"})
    with pytest.raises(InputError, match="run and group coincide"):
        check_project(tmp_path)
    write_config(tmp_path, {}, correction=CONTROLS)
    assert check_project(tmp_path).batch_layout.references == ["s00", "s01"]


def test_references_are_not_subjects_and_the_verdict_allows_for_the_corrections_batch(tmp_path, monkeypatch):
    """These references even have an outcome, and one donor's name."""
    columns = {"run": "x x x x y y y y", "kind": "control _ _ _ _ _ _ control", "subject": "r 1 2 3 4 5 6 r"}
    write_project(tmp_path, **columns)
    write_config(tmp_path, {}, correction=CONTROLS)
    monkeypatch.chdir(tmp_path)
    plan = plan_jobs(check_project(tmp_path))
    design = plan.analyses["main"].design
    assert design.samples == plan.sources["cells"].cohort.samples == [f"s{number:02}" for number in range(1, 7)]
    assert list(design.batch_columns) == ["run"]


def test_the_corrections_batch_cannot_be_the_outcome(tmp_path):
    write_project(tmp_path)
    write_config(tmp_path, {}, correction={"batch": "group"})
    with pytest.raises(InputError, match="both the outcome and correction"):
        check_project(tmp_path)


def caution(folder, run, *, name="run", is_column=True, auc=0.95):
    design, batch_of = design_of(folder, group="a b " * 4, run=run)
    effect = BatchEffect(Grouping(name, is_column, batch_of), Likeness(auc, True, 0.5, {"CD3": 0.1}), None)
    return " ".join(cautions_of_batches(design, [effect], []))


def test_the_caution_says_what_would_mend_this_design(tmp_path):
    crossed = "x x y y " * 2
    assert "`correction: {batch: run}`" in caution(tmp_path, crossed)
    assert "in a column of the sheet" in caution(tmp_path, crossed, name="acquisition date", is_column=False)
    assert "`reference`" in caution(tmp_path, "x y " * 4)
    assert caution(tmp_path, crossed, auc=0.7) == caution(tmp_path, "x " * 8) == ""


@pytest.mark.parametrize("name", ["run", "staining day", "run #, or 'plate': {x}", "no"])
def test_what_the_caution_says_to_write_names_that_column(tmp_path, name):
    written = caution(tmp_path, "x x y y " * 2, name=name).split("`")[1]
    with (tmp_path / "config/config.yaml").open("a") as config:
        config.write(written)
    assert load_config(tmp_path)["correction"]["batch"] == name


def test_a_reference_with_too_few_cells_is_named_as_the_cause(tmp_path):
    write_project(tmp_path, run="x x x x y y y y", kind="control _ _ _ _ _ _ control")
    write_config(tmp_path, {}, correction=CONTROLS, cells={"minimum": 61})
    with pytest.raises(InputError, match=r"(?s)run x has no reference sample.*cells.minimum: s00 \(60 cells\)"):
        check_project(tmp_path)
