"""Nothing is done twice, and nothing is stale."""

import os
import shutil
import time

import pytest

from projects import (
    QUICK,
    VERDICTS,
    contents_of,
    edit_config,
    edit_sheet,
    edit_text,
    jobs_to_run,
    numbers_of,
    read_rows,
    summary_of,
    vopo,
)

CLUSTERING = {"cluster", "pool", "metacluster", "features"}
DOWNSTREAM = {"pool", "metacluster", "features", "classify", "permute", "model", "populations", "embed", "report"}


def flip_a_label(project):
    edit_sheet(project, lambda rows: [rows[0] | {"response": rows[1]["response"]}, *rows[1:]])


def test_a_copy_without_times_or_snakemakes_records_has_nothing_to_do(finished_project, tmp_path):
    copy = shutil.copytree(finished_project, tmp_path / "copy", copy_function=shutil.copyfile)
    shutil.rmtree(copy / ".snakemake")
    assert jobs_to_run(copy) == {}


def test_a_project_from_a_later_time_zone_notices_an_edit(project):
    later = time.time() + 9 * 3600
    for path in project.rglob("*"):
        os.utime(path, (later, later))
    flip_a_label(project)
    vopo("run", project, VERDICTS)
    assert sorted(summary_of(project)["classes"].values()) == [6, 8]


def test_a_dry_run_writes_nothing(project):
    flip_a_label(project)
    before = contents_of(project)
    assert "summary" in jobs_to_run(project)
    assert contents_of(project) == before


def test_an_emptied_intermediate_file_is_made_again(project, finished_project):
    for pattern in ("work/sources/*/features.npz", "work/checksums.json", "work/receipts/pool/*"):
        next(project.glob(pattern)).write_bytes(b"")
    vopo("run", project, VERDICTS)
    assert numbers_of(project) == numbers_of(finished_project)


def test_a_forced_rule_reruns_all_that_follows(project):
    jobs = jobs_to_run(project, "--forcerun", "features")
    assert jobs.keys() >= {"features", "classify", "report"}
    assert "metacluster" not in jobs


def test_more_permutations_rerun_no_selection_classification_or_model(project):
    edit_config(project, lambda config: config["analyses"]["response"].update(permutations=199))
    jobs = jobs_to_run(project)
    assert jobs.keys() >= {"permute", "summary"}
    assert not {"select", "classify", "model", "differences"} & jobs.keys()


def test_reordering_the_sheet_changes_no_analysis(project):
    edit_sheet(project, lambda rows: rows[::-1])
    assert not (CLUSTERING | {"classify", "permute"}) & jobs_to_run(project).keys()


def test_fixing_a_label_reclusters_nothing(project):
    flip_a_label(project)
    jobs = jobs_to_run(project)
    assert jobs["classify"] == 2
    assert not (CLUSTERING | {"embed", "populations"}) & jobs.keys()


def test_adding_an_analysis_runs_that_one_alone(project):
    edit_config(project, lambda config: config["analyses"].update(sex={"outcome": "sex", **QUICK}))
    jobs = jobs_to_run(project)
    assert jobs["classify"] == 1
    assert not CLUSTERING & jobs.keys()


def test_adding_a_sample_clusters_that_one_alone(project):
    original = (project / "data/fcs/P06.fcs").read_bytes()
    (project / "data/fcs/new.fcs").write_bytes(original[:-400] + original[-800:-400])
    edit_sheet(project, lambda rows: [*rows, rows[5] | {"sample": "new", "file": "fcs/new.fcs", "subject": "new"}])
    edit_config(project, lambda config: config["analyses"].pop("response_by_gates"))
    jobs = jobs_to_run(project)
    assert jobs["cluster"] == 1
    assert jobs.keys() >= DOWNSTREAM


def test_a_file_replaced_at_the_same_size_and_time_is_clustered_again(project):
    path = project / "data/fcs/P06.fcs"
    before = path.stat()
    path.write_bytes(path.read_bytes()[:-400] + path.read_bytes()[-800:-400])
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    jobs = jobs_to_run(project)
    assert jobs["cluster"] == 1
    assert jobs.keys() >= DOWNSTREAM


def test_removing_a_sample_reruns_all_but_the_clustering_of_files(project):
    edit_sheet(project, lambda rows: rows[:-1])
    edit_config(project, lambda config: config["analyses"].pop("response_by_gates"))
    jobs = jobs_to_run(project)
    assert "cluster" not in jobs
    assert jobs.keys() >= DOWNSTREAM


def set_cofactors(project):
    rows = read_rows(project / "data/panel.tsv")
    lines = [f"{row['channel']}\t{row['marker']}\t{row['role']}\t8\n" for row in rows]
    (project / "data/panel.tsv").write_text("".join(["channel\tmarker\trole\tcofactor\n", *lines]), encoding="utf-8")


@pytest.mark.parametrize(
    "change",
    [
        lambda project: edit_text(project / "data/panel.tsv", "CD56\ttype", "CD56\tignore"),
        set_cofactors,
        lambda project: edit_config(project, lambda config: config.update(seed=2)),
        lambda project: edit_config(project, lambda config: config.update(cells={"gates": {"CD45": {"above": 50}}})),
    ],
    ids=["marker", "cofactor", "seed", "gate"],
)
def test_a_change_to_the_cells_reruns_everything(project, change):
    change(project)
    jobs = jobs_to_run(project)
    assert jobs["cluster"] == 14
    assert jobs.keys() >= DOWNSTREAM


def test_more_solutions_reuse_those_already_made(project):
    edit_config(project, lambda config: config["metaclustering"].update(solutions=6))
    jobs = jobs_to_run(project)
    assert jobs["metacluster"] == 2
    assert jobs.keys() >= {"features", "classify", "populations", "report"}


def test_an_edited_table_reruns_its_analysis_alone(project):
    header, first, *rest = (project / "data/gates.csv").read_text().splitlines()
    (project / "data/gates.csv").write_text("\n".join([header, first.rpartition(",")[0] + ",9.9", *rest]))
    jobs = jobs_to_run(project)
    assert jobs["classify"] == 1
    assert not (CLUSTERING | {"select"}) & jobs.keys()


def test_results_that_the_config_no_longer_asks_for_are_moved_aside(project):
    edit_config(project, lambda config: config["analyses"].pop("response_by_gates"))
    edit_config(project, lambda config: config["analyses"]["response"].update(classifier="sklearn.svm.SVC"))
    (project / "results/analyses/response/my notes.txt").write_text("mine")
    vopo("run", project, "--cores", "2")
    assert (project / "results/analyses/response/my notes.txt").exists()
    assert [path.name for path in (project / "results/analyses").iterdir()] == ["response"]
    assert not (project / "results/analyses/response/model.vopo").exists()
    assert (project / "work/retired/analyses/response_by_gates/summary.json").exists()
    assert "No model was saved" in summary_of(project)["notes"][0]


def test_results_depend_on_neither_the_cores_nor_the_order_of_rows(project, finished_project):
    for folder in ("work", "results"):
        shutil.rmtree(project / folder)
    edit_sheet(project, lambda rows: rows[::-1])
    vopo("run", project, VERDICTS, "--cores", "1")
    assert numbers_of(project) == numbers_of(finished_project)


def test_a_dry_run_announces_no_old_verdict(project):
    edit_config(project, lambda config: config["analyses"]["response"].update(splits=30))
    said = vopo("run", "--directory", project, "-pn")
    assert "classify" in said
    assert "AUC" not in said


def test_a_mistyped_target_is_named(project):
    assert '"respons"' in vopo("run", project, "results/analyses/respons/predictions.tsv", succeeds=False)
