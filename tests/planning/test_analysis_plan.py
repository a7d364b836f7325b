import subprocess
import sys
from dataclasses import replace

import pytest

from designs import design_of
from small_project import write_config, write_project
from vopo.planning.check import check_project
from vopo.planning.jobs import plan_jobs


def planned(folder, analysis, subjects=None, **top):
    write_project(folder)
    write_config(folder, analysis, **top)
    project = check_project(folder)
    if subjects:
        project = replace(project, designs={"main": design_of([0, 1] * (subjects // 2), "ab")})
    return plan_jobs(project).analyses["main"]


@pytest.mark.parametrize(
    ("subjects", "analysis", "splits"), [(330, {}, 500), (10_000, {}, 40), (10_000, {"splits": 500}, 500)]
)
def test_the_chunks_hold_each_split_once_and_an_explicit_number_is_obeyed(tmp_path, subjects, analysis, splits):
    chunks = planned(tmp_path, analysis, subjects).split_chunks
    assert len(chunks) > 1
    assert [number for chunk in chunks for number in chunk] == list(range(splits))


def test_the_papers_preset_keeps_the_r_codes_selection(tmp_path):
    assert planned(tmp_path, {}).features.selection == "both_ends"
    assert planned(tmp_path, {}, preset="paper").features.selection == "largest"


def test_more_trees_and_splits_leave_the_permutations_settings_alone(tmp_path):
    assert planned(tmp_path, {"trees": 900, "splits": 900}).quick_validation == planned(tmp_path, {}).quick_validation


@pytest.mark.parametrize(
    ("classifier", "has_model"), [("forest", True), ("elastic_net", True), ("sklearn.svm.SVC", False)]
)
def test_an_analysis_has_a_model_if_its_learner_can_be_stored(tmp_path, classifier, has_model):
    analysis = planned(tmp_path, {"classifier": classifier})
    assert analysis.has_model == has_model
    assert any(f"the estimator {classifier} cannot be stored" in note for note in analysis.notes) != has_model


def test_planning_an_analysis_imports_nothing_slow():
    probe = "import sys, vopo.planning.jobs; print(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numba", "pandas", "scipy", "sklearn"} & set(imported)
