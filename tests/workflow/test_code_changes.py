"""The code is part of what a result was made from, and a rule must agree with its script."""

import shutil

import pytest

from projects import REPOSITORY, edit_text, jobs_to_run, vopo


@pytest.fixture
def clone(tmp_path):
    folder = tmp_path / "clone"
    for name in ("workflow", "scripts", "profiles", "config"):
        shutil.copytree(REPOSITORY / name, folder / name, ignore=shutil.ignore_patterns("*.nb?"))
    shutil.copy(REPOSITORY / "Snakefile", folder)
    return folder


def using(clone):
    return {"env": {"PYTHONPATH": str(clone / "workflow")}}


@pytest.mark.parametrize(
    ("file", "rerun", "spared"),
    [
        ("clustering/kernels.py", "cluster", "bootstrap"),
        ("learners/trees.py", "classify", "metacluster"),
        ("outcomes/classes.py", "permute", "metacluster"),
        ("report/static/report.css", "report", "summary"),
    ],
)
def test_a_change_to_the_code_reruns_the_jobs_that_use_it(project, clone, file, rerun, spared):
    with (clone / "workflow/vopo" / file).open("a") as stream:
        stream.write("\n")
    jobs = jobs_to_run(project, **using(clone))
    assert rerun in jobs
    assert spared not in jobs


def test_a_misspelt_argument_is_an_error(project, clone):
    edit_text(clone / "workflow/rules/clustering.smk", "reading=", "readings=")
    assert "The rule cluster gives" in vopo("run", project, "-n", succeeds=False, **using(clone))


def test_a_cost_for_a_misspelt_rule_is_an_error(project, clone):
    edit_text(clone / "workflow/vopo/planning/costs/cells.py", "def embed(", "def embedd(")
    assert "embedd" in vopo("run", project, "-n", succeeds=False, **using(clone))


@pytest.mark.parametrize(
    ("option", "setting", "meant"),
    [
        ("--set-resources", "embd:mem_mb=900", '"embed"'),
        ("--set-resources", "embed:mem_bm=900", '"mem_mb"'),
        ("--default-resources", "slurm_acount=lab", '"slurm_account"'),
    ],
)
def test_a_misspelt_resource_is_an_error(project, option, setting, meant):
    assert meant in vopo("run", project, "-n", option, setting, succeeds=False)


def test_a_new_rule_is_a_script_and_its_entry(project, clone):
    (clone / "scripts/tally.py").write_text(
        "from pathlib import Path\n"
        "def main(centers: list[Path], seed: int, tally: Path) -> None:\n"
        "    tally.write_text(f'{len(centers)} {seed}')\n"
    )
    with (clone / "workflow/rules/clustering.smk").open("a") as stream:
        stream.write(
            "\nuse rule job as tally with:\n"
            "    input: centers=centers_of_every_file\n"
            "    output: tally='results/tally.txt'\n"
            "    params: seed=of_plan('provenance.seed')\n"
        )
    vopo("run", project, "results/tally.txt", **using(clone))
    assert (project / "results/tally.txt").read_text() == "14 1"
