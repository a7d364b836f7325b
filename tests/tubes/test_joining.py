import pytest

from tube_projects import SUBJECTS, rows_of, write_tubes
from vopo.errors import InputError
from vopo.planning.check import check_project, describe
from vopo.planning.jobs import plan_jobs


def checked(folder, rows, analysis=None, **top):
    return check_project(write_tubes(folder, rows, analysis, **top))


def without(rows, *samples):
    return [row for row in rows if row["sample"] not in samples]


def parts_of(project):
    return {part.label: part for part in project.parts["main"]}


def test_a_specimens_tubes_form_one_row_and_one_that_lacks_a_tube_is_kept(tmp_path, monkeypatch):
    project = checked(tmp_path, without(rows_of(), "p3_B"))
    assert project.designs["main"].samples == SUBJECTS
    assert "  A row for each subject, joined from B (7), T (8)" in describe(project)
    monkeypatch.chdir(tmp_path)
    plan = plan_jobs(project)
    assert plan.sources["B"].cohort.markers == ["CD45", "CD19", "CD20", "CD27", "IgD"]
    assert plan.sources["T"].folder == "tubes/T/"
    part = plan.analyses["main"].parts["sources/B/"]
    assert part.design.samples == [f"{subject}_B" for subject in part.rows]
    assert part.design.outcomes.labels == ["control", "case", "control", "control", "case", "control", "case"]


def test_two_files_in_one_place_are_named_with_the_column_that_parts_them(tmp_path):
    with pytest.raises(InputError, match=r"(?s)p0_d0_B.fcs and p0_d7_B.fcs are in one.*specimen: \[subject, visit\]"):
        checked(tmp_path, rows_of(visit=["d0", "d7"]))


def test_a_value_need_be_typed_for_one_tube_but_two_must_agree(tmp_path):
    rows = [row | {"group": ""} if row["tube"] == "B" else row for row in rows_of()]
    assert len(parts_of(checked(tmp_path, rows))["B"].rows) == 8
    rows[1]["group"] = "case"
    with pytest.raises(InputError, match=r"rows 2, 3: the files of the specimen p0 .* differ in group"):
        checked(tmp_path, rows)


def test_a_response_is_taken_within_its_own_visit_and_tube(tmp_path):
    rows = without(rows_of(visit=["d0", "d7"], stim=["none", "LPS", "IL6"]), "p0_d7_none_T")
    analysis = {"join": "stim", "baseline": {"stim": "none"}}
    project = checked(tmp_path, rows, analysis, specimen=["subject", "visit"])
    parts = parts_of(project)
    assert list(parts) == ["B, IL6", "B, LPS", "T, IL6", "T, LPS"]
    design = parts["T, LPS"].design
    assert design.baselines == [sample.replace("LPS", "none") for sample in design.samples]
    assert "p0, d7" in project.designs["main"].samples
    assert "p0, d7" not in parts["T, LPS"].rows


def test_a_tube_that_was_never_stimulated_is_taken_as_measured(tmp_path):
    rows = rows_of("T", stim=["none", "LPS"]) + rows_of("B", stim=["none"])
    parts = parts_of(checked(tmp_path, rows, {"join": "stim", "baseline": {"stim": "none"}}))
    assert {label: bool(part.design.baselines) for label, part in parts.items()} == {"B, none": False, "T, LPS": True}


def test_a_change_since_an_earlier_visit_is_taken_for_each_file(tmp_path):
    rows = [row | {"day": row["visit"][1:]} for row in rows_of(visit=["d0", "d7"], stim=["none", "LPS"])]
    project = checked(tmp_path, rows, {"join": "stim", "baseline": {"visit": "d0"}}, specimen=["subject", "day"])
    assert project.designs["main"].samples == [f"{subject}, 7" for subject in SUBJECTS]
    for part in project.parts["main"]:
        assert part.design.baselines == [sample.replace("d7", "d0") for sample in part.design.samples]


def test_files_of_one_panel_are_joined_too(tmp_path):
    project = checked(tmp_path, rows_of("T", stim=["none", "LPS"]), {"join": "stim"}, panel="config/panel_T.tsv")
    assert [(part.label, part.source) for part in project.parts["main"]] == [("LPS", "cells"), ("none", "cells")]


def test_an_analysis_of_one_tube_has_a_row_for_each_file(tmp_path):
    project = checked(tmp_path, rows_of(visit=["d0", "d7"]), {"where": {"tube": "B"}, "baseline": {"visit": "d0"}})
    assert project.designs["main"].baselines == [f"{subject}_d0_B" for subject in SUBJECTS]


def test_a_file_of_too_few_cells_costs_its_tube_and_not_its_specimen(tmp_path):
    project = checked(tmp_path, rows_of(), small=["p0_T", "p1_T", "p1_B"])
    design = project.designs["main"]
    assert (design.samples, design.left_out) == (["p0", *SUBJECTS[2:]], {"too few cells": 1})
    assert list(design.too_small) == ["p0_T", "p1_B", "p1_T"]
    assert parts_of(project)["T"].rows == SUBJECTS[2:]


def test_a_tube_that_one_class_lacks_is_not_used_and_says_so(tmp_path):
    project = checked(tmp_path, [row for row in rows_of() if (row["tube"], row["group"]) != ("B", "case")])
    assert (list(parts_of(project)), project.designs["main"].samples) == (["T"], SUBJECTS)
    assert any("B is not used to predict group" in note and "4 control, 0 case" in note for note in project.notes)


def test_tubes_that_share_their_runs_give_one_batch_and_others_one_each(tmp_path):
    def batches(run_of):
        rows = [row | {"run": run_of(int(row["subject"][1]), row["tube"])} for row in without(rows_of(), "p0_B")]
        return checked(tmp_path, rows, {"batch": "run"}).designs["main"].batch_columns

    assert batches(lambda number, tube: f"{tube}{number // 4}") == {"run": ["T0"] * 4 + ["T1"] * 4}
    crossed = batches(lambda number, tube: number // 4 if tube == "T" else number // 2 % 2)
    assert crossed == {"run of T": list("00001111"), "run of B": list("10110011")}
    assert batches(lambda number, tube: number // 4 if tube == "T" else 0) == {"run": list("00001111")}


@pytest.mark.parametrize("where", [{}, {"tube": "T"}])
def test_one_subjects_specimens_never_pass_for_different_subjects(tmp_path, where):
    rows = rows_of(visit=["d0", "d7"])
    for number, row in enumerate(rows):
        row |= {"sample": f"f{number}", "code": row.pop("subject")}
    with pytest.raises(InputError, match="`subject: code`"):
        checked(tmp_path, rows, {"where": where}, specimen=["visit", "code"])
    design = checked(tmp_path, rows, {"where": where, "subject": "code"}, specimen=["visit", "code"]).designs["main"]
    assert (len(design.samples), len(set(design.subjects))) == (16, 8)


def test_a_specimen_is_held_out_whole(tmp_path):
    rows = [row | {"set": "test" if row["subject"] in ("p0", "p1") else "train"} for row in rows_of()]
    project = checked(tmp_path, rows, holdout={"set": "test"})
    assert (project.designs["main"].samples, project.holdout_designs["main"].samples) == (SUBJECTS[2:], SUBJECTS[:2])
    rows[0]["set"] = "train"
    with pytest.raises(InputError, match="p0 has samples both in and out of the holdout"):
        checked(tmp_path, rows, holdout={"set": "test"})


def test_each_tube_is_corrected_by_its_own_files(tmp_path):
    rows = [row | {"run": int(row["subject"][1]) // 4} for row in rows_of()]
    project = checked(tmp_path, rows, correction={"batch": "run"})
    assert project.tubes["B"].batch_layout.yardsticks["0"] == ["p0_B", "p1_B", "p2_B", "p3_B"]
    assert list(project.designs["main"].batch_columns) == ["run"]


def test_a_gate_applies_to_the_tubes_that_have_its_marker(tmp_path):
    project = checked(tmp_path, rows_of(), cells={"gates": {"CD3": {"above": 1}}, "minimum": 0})
    assert (len(project.surveyed["p0_T"].reading.gates), len(project.surveyed["p0_B"].reading.gates)) == (1, 0)
    assert "Tube B: The gate on CD3 is not applied, since the panel lacks it." in project.notes


@pytest.mark.parametrize(
    ("change", "top", "message"),
    [
        ({"tube": "NK"}, {}, 'row 2: the tube is "NK", and there are panels for B, T'),
        ({"tube": ""}, {}, "row 2: the tube is blank"),
        ({"subject": ""}, {}, "row 2: the subject is blank"),
        ({}, {"tube": "stain"}, "no column named stain"),
        ({}, {"specimen": "draw"}, 'specimen: .* has no column named "draw"'),
        ({}, {"tube": "tube", "panel": "config/panel_T.tsv"}, "`tube` needs a panel for each tube"),
        ({}, {"panel": ["a.tsv", "b.tsv"]}, "panel must be one value"),
    ],
)
def test_a_slip_is_explained(tmp_path, change, top, message):
    first, *others = rows_of()
    with pytest.raises(InputError, match=message):
        checked(tmp_path, [first | change, *others], **top)
