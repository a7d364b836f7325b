"""vopo never deletes or overwrites a file that it didn't make, and never leaves old results beside new."""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from projects import VERDICTS, contents_of, edit_config, edit_sheet, jobs_to_run, results_of, vopo
from vopo.files import slug


def kept_in(project):
    (folder,) = (project / "kept").iterdir()
    return contents_of(folder)


def test_files_in_the_way_of_a_first_run_are_moved_aside_and_named(project, finished_project):
    for folder in ("work", "results"):
        shutil.rmtree(project / folder)
    mine = {"populations.tsv": b"a", "figures/mine.png": b"b", "figures/old/deep.pdf": b"c", "report.html": b"d"}
    for name, content in (mine | {"notes.txt": b"e"}).items():
        (project / "results" / name).parent.mkdir(parents=True, exist_ok=True)
        (project / "results" / name).write_bytes(content)
    said = vopo("run", project)
    assert kept_in(project) == mine
    assert str(project / "kept") in said
    assert "results/populations.tsv" in said
    assert results_of(project) == results_of(finished_project) | {"notes.txt": b"e"}


def test_an_edited_result_is_kept_and_a_deleted_one_is_made_again(project, finished_project, tmp_path):
    (project / "results/overview.tsv").write_text("edited")
    (project / "results/analyses/response/predictions.tsv").unlink()
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/mine.txt").write_text("linked")
    (project / "results/analyses/response/figures/link").symlink_to(tmp_path / "elsewhere")
    vopo("run", project)
    assert kept_in(project) == {"overview.tsv": b"edited"}
    assert next(project.glob("kept/*/analyses/response/figures/link/mine.txt")).read_text() == "linked"
    assert results_of(project) == results_of(finished_project)


def test_vopo_knows_its_own_results_once_work_is_deleted(project):
    shutil.rmtree(project / "work")
    edit_config(project, lambda config: config["analyses"].pop("response_by_gates"))
    vopo("run", project, "--until", "cluster")
    assert not (project / "kept").exists()
    assert not (project / "results/analyses").exists()


def test_a_partial_run_leaves_no_result_of_the_old_labels(project):
    edit_sheet(project, lambda rows: [rows[0] | {"response": rows[1]["response"]}, *rows[1:]])
    said = vopo("run", project, "results/analyses/response_by_gates/predictions.tsv")
    assert "work/retired/report.html" in said
    assert (project / "work/retired/report.html").exists()
    assert (project / "results/populations.tsv").exists()
    for stale in ("report.html", "overview.tsv", "analyses/response"):
        assert not (project / "results" / stale).exists()


def test_a_failed_run_leaves_no_old_report(project):
    failing = "sklearn.naive_bayes.CategoricalNB"  # it refuses negative values
    edit_config(project, lambda config: config["analyses"]["response"].update(classifier=failing))
    assert "work/retired/report.html" in vopo("run", project, succeeds=False)
    assert not (project / "results/report.html").exists()
    assert not (project / "results/analyses/response/summary.json").exists()


def test_an_analysis_can_be_removed_where_work_is_on_another_disk(project):
    if not Path("/dev/shm").is_dir() or os.stat("/dev/shm").st_dev == project.stat().st_dev:  # noqa: PTH116
        pytest.skip("there is no second file system")
    with TemporaryDirectory(dir="/dev/shm") as scratch:
        (project / "work").symlink_to(shutil.move(project / "work", scratch))
        edit_config(project, lambda config: config["analyses"].pop("response_by_gates"))
        assert "no longer asks for" in vopo("run", project, VERDICTS)
        assert (project / "work/retired/analyses/response_by_gates/summary.json").exists()
        assert not (project / "results/analyses/response_by_gates").exists()


def test_a_run_with_nothing_to_do_for_its_target_still_takes_away_the_old_report(project):
    edit_config(project, lambda config: config["analyses"]["response"].update(differentiation={"alpha": 3}))
    assert "work/retired/report.html" in vopo("run", project, VERDICTS)
    assert not (project / "results/report.html").exists()


def test_results_without_receipts_are_kept_and_none_stays_beside_the_new(project):
    shutil.rmtree(project / "results/.receipts")
    before = {name: content for name, content in contents_of(project / "results").items() if "/." not in name}
    edit_config(project, lambda config: config["analyses"].pop("response_by_gates"))
    said = vopo("run", project, "results/cells.tsv")
    assert "retired" not in said
    assert not (project / "results/analyses/response_by_gates").exists()
    kept = {name: content for folder in (project / "kept").iterdir() for name, content in contents_of(folder).items()}
    assert kept == before


def test_a_folder_of_results_that_was_linked_elsewhere_is_left_whole(project, tmp_path):
    figures = project / "results/figures"
    figures.symlink_to(figures.rename(tmp_path / "figures"))
    before = contents_of(tmp_path / "figures")
    vopo("run", project, "results/cells.tsv", "--forcerun", "count_events")
    assert contents_of(tmp_path / "figures") == before
    assert next(project.glob("kept/*/figures")).is_symlink()


def test_exports_that_a_partial_run_took_away_are_still_owed(project):
    vopo("run", project, f"results/exports/fcs/{slug('P06')}.fcs")
    edit_config(project, lambda config: config["analyses"]["response"].update(differentiation={"alpha": 3}))
    vopo("run", project, VERDICTS)
    assert not (project / "results/exports").exists()
    assert jobs_to_run(project)["export_sample"] == 14


def test_a_result_is_refused_as_an_input(project):
    shutil.copy(project / "data/gates.csv", project / "results/figures")
    moved = {"table": "results/figures/gates.csv"}
    edit_config(project, lambda config: config["analyses"]["response_by_gates"].update(moved))
    assert "Copy that file to config/" in vopo("run", project, succeeds=False)
    assert (project / "results/figures/gates.csv").exists()


def test_snakemake_may_not_delete_results(project):
    before = contents_of(project / "results")
    vopo("run", project, "--delete-all-output", succeeds=False)
    assert contents_of(project / "results") == before
