import pytest

from tube_projects import PANELS, SUBJECTS, rows_of, write_file, write_rows
from vopo.errors import InputError
from vopo.planning.check import check_project
from vopo.planning.new_project import from_folder, refuse_to_overwrite, write_project


def started(folder, rows, markers_of=lambda row: PANELS[row["tube"]], hidden=(), outcome="group"):
    for seed, row in enumerate(rows):
        write_file(folder / f"fcs/{row['sample']}.fcs", markers_of(row), seed)
    sheet = write_rows(folder / "sheet.tsv", [{name: row[name] for name in row if name not in hidden} for row in rows])
    write_project(folder / "p", from_folder(folder / "p", folder / "fcs", sheet, {"outcome": outcome}))
    return check_project(folder / "p")


def markers_by_tube(project):
    return {name: [row.marker for row in tube.panel if row.role != "ignore"] for name, tube in project.tubes.items()}


@pytest.mark.parametrize("hidden", [[], ["tube"], ["tube", "subject"]])
def test_each_panel_is_drafted_and_a_specimens_tubes_are_joined(tmp_path, hidden):
    project = started(tmp_path, rows_of()[1:], hidden=hidden)
    assert markers_by_tube(project) == PANELS
    assert project.designs["group"].samples == SUBJECTS


def test_tubes_whose_files_say_nothing_are_named_for_their_markers(tmp_path):
    rows = [row | {"sample": f"f{number}"} for number, row in enumerate(rows_of())]
    assert list(started(tmp_path, rows, hidden=["tube"]).tubes) == ["CD19_CD20", "CD3_CD4"]


def test_visits_become_specimens_and_stimulations_are_joined(tmp_path):
    project = started(tmp_path, rows_of(visit=["d0", "d7"], stimulation=["none", "LPS"]))
    assert (project.config["specimen"], project.joinings["group"].join) == (["subject", "visit"], ["stimulation"])


def test_a_paired_outcome_tells_specimens_apart(tmp_path):
    project = started(tmp_path, rows_of(stimulation=["none", "LPS"]), outcome="stimulation")
    assert (project.config["specimen"], len(project.designs["stimulation"].samples)) == (["subject", "stimulation"], 16)


@pytest.mark.parametrize(
    ("odd_markers", "odd_files"),
    [
        (["CD45", "CD3", "CD4", "CD8a", "pSTAT5"], 8),
        (["CD45", "CD3", "CD4", "CD8"], 8),
        (["CD45", "CD3e", "CD4", "CD8a", "STAT5"], 8),
        (["CD45", "T3", "T4", "CD8", "pSTAT5"], 2),
        (["", "", "", "", ""], 2),
    ],
)
def test_a_renamed_or_missing_channel_makes_no_tube(tmp_path, odd_markers, odd_files):
    rows = rows_of("T", visit=["d0", "d7"])
    odd = [row for row in rows if row["visit"] == "d7"][:odd_files]
    project = started(tmp_path, rows, lambda row: odd_markers if row in odd else PANELS["T"], hidden=["tube"])
    assert project.config["panel"] == "config/panel.tsv"


def test_a_panel_that_changed_between_subjects_stays_one(tmp_path):
    later = ["CD45", "CD3", "CD4", "CD25", "CD127"]
    project = started(tmp_path, rows_of("T"), lambda row: later if row["subject"] > "p3" else PANELS["T"])
    assert markers_by_tube(project) == {"cells": ["CD45", "CD3", "CD4"]}


def test_panels_that_differ_in_one_marker_are_tubes_if_the_sheet_says_so(tmp_path):
    panels = {"T": PANELS["T"], "B": [*PANELS["T"][:-1], "pSTAT3"]}
    assert markers_by_tube(started(tmp_path, rows_of(), lambda row: panels[row["tube"]])) == panels


def test_a_tubes_panel_is_never_overwritten(tmp_path):
    write_rows(tmp_path / "config/panel_T.tsv", [{"channel": "mine"}])
    with pytest.raises(InputError, match="never overwrites"):
        refuse_to_overwrite(tmp_path)
