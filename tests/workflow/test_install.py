"""The wheel, and plain Snakemake in a clone."""

import subprocess
import sys
import sysconfig

import pytest

from projects import BIN, REPOSITORY, VERDICTS, numbers_of, read_rows
from vopo import read_fcs
from vopo.files import slug
from vopo.simulation.blood import PLANTED, POPULATIONS, Scenario, simulate_sample


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def installed_vopo(tmp_path_factory):
    """The command, installed from a wheel."""
    folder = tmp_path_factory.mktemp("wheel")
    environment = folder / "an environment"
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, REPOSITORY)
    run(sys.executable, "-m", "venv", "--without-pip", environment)
    python = environment / "bin/python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", *folder.glob("*.whl"))
    # borrow the dependencies, but not the editable install, whose .pth file isn't read this way
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    assert run(python, "-c", "import vopo; print(vopo.__file__)", cwd=folder).startswith(str(environment))
    assert (packages / "vopo/py.typed").exists()
    return environment / "bin/vopo"


def test_the_demo_runs_from_a_wheel_and_its_top_population_is_the_planted_cells(installed_vopo, tmp_path):
    said = run(installed_vopo, "demo", cwd=tmp_path)
    assert "response: signal" in said
    assert "response_by_gates: signal" in said
    assert str(tmp_path / "demo/results/report.html") in said

    top = int(read_rows(tmp_path / "demo/results/analyses/response/populations.tsv")[0]["number"])
    export = f"results/exports/fcs/{slug('P02')}.fcs"
    run(installed_vopo, "run", "demo", export, cwd=tmp_path)
    found = read_fcs(tmp_path / "demo" / export)["vopo_population"] == top
    planted = simulate_sample(Scenario(), subject=1)[1] == list(POPULATIONS).index(PLANTED)
    assert (found & planted).sum() > 0.95 * (found | planted).sum()


def test_a_reinstall_reclusters_nothing(installed_vopo, project):
    centers = {path: path.stat().st_mtime_ns for path in project.glob("work/centers/*")}
    (project / "results/report.html").unlink()
    assert "response_by_gates: signal" in run(installed_vopo, "run", project, cwd="/")
    assert (project / "results/report.html").exists()
    assert centers == {path: path.stat().st_mtime_ns for path in project.glob("work/centers/*")}


def test_plain_snakemake_runs_a_project_from_a_clone(project, finished_project):
    features = project / "work/sources/cells/features.npz"
    features.unlink()
    run(BIN / "snakemake", VERDICTS, "--cores", "2", "--directory", project, cwd=REPOSITORY)
    assert features.exists()
    assert numbers_of(project) == numbers_of(finished_project)


def test_snakemakes_lint_has_only_the_remarks_that_we_have_judged(project):
    judged = (
        # one environment, envs/vopo.yaml, serves the whole workflow
        "Specify a conda environment or container for each rule",
        # every job has a log in logs/, which is named for it in one place and not in each rule
        "No log directive defined",
        # a function that lists a rule's inputs stands beside that rule
        "Mixed rules and functions in same snakefile",
    )
    command = [BIN / "snakemake", "--lint", "--directory", project]
    said = subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True).stderr
    remarks = {line.strip(" *") for line in said.splitlines() if line.strip().startswith("* ")}
    assert remarks
    assert not {remark for remark in remarks if not remark.startswith(judged)}
