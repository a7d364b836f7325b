"""The real executor plugin and the real profile, against stand-ins for SLURM's commands."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import chdir, contextmanager
from functools import partial
from pathlib import Path

import pytest
import yaml

from projects import BIN, REPOSITORY, VERDICTS, edit_config, make_project, numbers_of, vopo
from tube_projects import rows_of, write_tubes
from vopo.cli.stages import stages_by_rule
from vopo.planning.check import check_project
from vopo.planning.jobs import plan_jobs
from vopo.slurm import commands
from vopo.slurm.watch import CHECKS_UNTIL_LOST, Watch

QUICKLY = ["--slurm-init-seconds-before-status-checks", "1"]
CLUSTERING = ["--until", "cluster"]
PATIENCE = 600
"""Seconds after which a run has hung."""

RETRIED_AS_IT_WAS = ["PREEMPTED", "NODE_FAIL", "BOOT_FAIL", "FAILED", "SPECIAL_EXIT", "REQUEUE_HOLD", "REVOKED"]
NOT_RETRIED = ["CANCELLED by 1234", "CANCELLED", "DEADLINE", "RESV_DEL_HOLD", "PENDING:PartitionTimeLimit"]


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        stand_in = shlex.join([sys.executable, "-S", str(Path(__file__).with_name("slurm_stand_in.py"))])
        for command in ("sbatch", "sacct", "squeue", "sinfo", "scontrol", "sacctmgr", "scancel"):
            (folder / command).write_text(f'#!/bin/sh\nexec {stand_in} {command} "$@"\n')
            (folder / command).chmod(0o755)
        self.environment = {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}", "STAND_IN_CLUSTER": str(folder)}
        self.behave()

    def behave(self, **scenario):
        (self.folder / "scenario.json").write_text(json.dumps(scenario))

    def run(self, project, *arguments, profile="slurm", **options):
        command = ["run", project, "--profile", profile, *QUICKLY, *arguments]
        return vopo(*command, env=self.environment, timeout=PATIENCE, **options)

    @contextmanager
    def started(self, project, *arguments):
        """A run that has made its first submission."""
        with subprocess.Popen(
            [BIN / "vopo", "run", project, "--profile", "slurm", *QUICKLY, *arguments],
            env=os.environ | self.environment,
            stderr=subprocess.PIPE,
            text=True,
            # a test run in the background inherits an order to ignore this signal
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as run:
            try:
                wait_until(lambda: (self.folder / "checks").exists() or run.poll() is not None)
                yield run
            finally:
                run.kill()

    def release(self):
        (self.folder / "release").touch()

    def cancel_all(self):
        job_ids = [path.stem for path in self.folder.glob("*.state")]
        subprocess.run([self.folder / "scancel", *job_ids], env=os.environ | self.environment, check=True)

    def requests(self, rule=None):
        requests = [json.loads(path.read_text()) for path in sorted(self.folder.glob("*.job"))]
        return [request for request in requests if not rule or f"'{rule}:" in request["command"]]

    def states(self):
        return [path.read_text() for path in sorted(self.folder.glob("*.state"))]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def copied_profile(folder, **changes):
    profile = yaml.safe_load((REPOSITORY / "profiles/slurm/config.yaml").read_text()) | changes
    folder.mkdir()
    (folder / "config.yaml").write_text(yaml.safe_dump(profile))
    return folder


def centers_of(project):
    return {path.name: (path.stat().st_ino, path.read_bytes()) for path in project.glob("work/centers/[!.]*")}


def one_sample(project, position=0):
    """A target that takes one job."""
    with chdir(project):
        keys = sorted(plan_jobs(check_project(Path(), {})).files)
    return f"work/centers/{keys[position]}.npz"


def snakemakes_log(project):
    (log,) = project.glob(".snakemake/log/*")
    return log.read_text()


@pytest.fixture
def cluster(tmp_path):
    cluster = Cluster(tmp_path / "cluster")
    yield cluster
    cluster.cancel_all()


@pytest.fixture
def check(cluster, monkeypatch):
    """One check on the first submission of the run named `run`."""
    for name, value in cluster.environment.items():
        monkeypatch.setenv(name, value)
    return partial(Watch("run", warn=print).ended, ["1001"], all_clusters=False, several_partitions=False)


@pytest.fixture
def study(tmp_path):
    return make_project(tmp_path / "my 100%j study")


@pytest.fixture(params=["alone", "in groups"])
def profile(request, tmp_path):
    """Either way, there are at least seven submissions."""
    if request.param == "alone":
        return copied_profile(tmp_path / "profile", **{"groups": None, "group-components": None})
    return copied_profile(tmp_path / "profile", **{"group-components": {"cluster": 2}})


def test_results_equal_a_local_runs(cluster, finished_project, tmp_path):
    made = shutil.ignore_patterns("work", "results", "logs", ".snakemake")
    project = shutil.copytree(finished_project, tmp_path / "project", ignore=made)
    cluster.run(project, VERDICTS, "--partition", "long", "--account", "mylab")
    assert numbers_of(project) == numbers_of(finished_project)
    assert {(request["partition"], request["account"]) for request in cluster.requests()} == {("long", "mylab")}
    assert min(request["minutes"] for request in cluster.requests()) > 5
    assert len(cluster.requests("metacluster")) == 1


def test_a_group_has_one_core_and_time_for_each_member_but_for_one_start(cluster, study):
    cluster.behave(fates=["DEADLINE"])
    cluster.run(study, *CLUSTERING, "--cores", "8", "--latency-wait", "600", succeeds=False)
    (request,) = cluster.requests()
    assert request["command"].count("'cluster:") == 14
    assert request["cpus"] == 1
    assert 500 <= request["megabytes"] <= 510
    assert request["minutes"] == 4 + 10 + 2  # to start, to wait for files, and for 14 jobs of 5 s


def test_a_time_that_the_user_sets_is_taken_for_each_member(cluster, study):
    cluster.behave(fates=["DEADLINE"])
    cluster.run(study, *CLUSTERING, "--set-resources", "cluster:runtime=3", "cluster:mem_mb=900", succeeds=False)
    (request,) = cluster.requests()
    assert (request["minutes"], request["megabytes"]) == (42, 900)


def test_a_partition_is_added_to_a_copied_profiles_other_defaults(cluster, study, tmp_path):
    defaults = {"slurm_account": "mylab", "slurm_partition": "main", "qos": "short"}
    profile = copied_profile(tmp_path / "profile", **{"default-resources": defaults})
    cluster.behave(fates=["DEADLINE"])
    cluster.run(study, *CLUSTERING, "--partition", "long", profile=profile, succeeds=False)
    (request,) = cluster.requests()
    assert (request["partition"], request["account"], request["qos"]) == ("long", "mylab", "short")


def test_a_profile_in_the_environment_does_not_take_over_a_local_run(cluster, study):
    environment = cluster.environment | {"SNAKEMAKE_PROFILE": str(REPOSITORY / "profiles/slurm")}
    vopo("run", study, one_sample(study), env=environment)
    assert centers_of(study)
    assert not cluster.requests()


def test_an_unknown_account_is_named_with_those_that_there_are(cluster, study):
    said = cluster.run(study, *CLUSTERING, "--account", "mylba", succeeds=False)
    assert "mylba" in said
    assert "mylab" in said


def test_a_refusal_is_shown_once_in_slurms_words_and_not_retried(cluster, study, profile):
    said = cluster.run(study, *CLUSTERING, "--partition", "mian", profile=profile, succeeds=False)
    assert said.count("sbatch: error: invalid partition specified: mian") == 1
    assert "Invalid partition name specified" in snakemakes_log(study)
    assert "Trying" not in snakemakes_log(study)


def test_what_cannot_succeed_is_named_with_its_state_and_id_and_not_retried(cluster, study, profile):
    cluster.behave(fates=NOT_RETRIED + ["DEADLINE"] * 14)
    said = cluster.run(study, *CLUSTERING, profile=profile, succeeds=False)
    assert set(Counter(request["command"] for request in cluster.requests()).values()) == {1}
    assert "Trying" not in said
    assert "SLURM job 1001 is CANCELLED by 1234." in said
    assert "SLURM job 1005 is PENDING (PartitionTimeLimit)." in said
    assert "SLURM job 1004 is RESV_DEL_HOLD." in snakemakes_log(study)
    assert not any(state.startswith(("PENDING", "RESV_DEL_HOLD")) for state in cluster.states())


@pytest.mark.parametrize("grouped", [False, True])
def test_a_retry_asks_for_more_only_of_what_ran_out(cluster, study, grouped):
    target = CLUSTERING if grouped else [one_sample(study), "--groups", "pool=pool"]
    fates = [*RETRIED_AS_IT_WAS, "TIMEOUT", "OUT_OF_MEMORY", "OUT_OF_MEMORY"]
    cluster.behave(fates=fates)
    said = cluster.run(study, "--retries", len(fates) - 1, *target, succeeds=False)
    *unchanged, longer, larger = [(request["megabytes"], request["minutes"]) for request in cluster.requests()]
    megabytes, minutes = unchanged[0]
    assert unchanged == [(megabytes, minutes)] * (len(RETRIED_AS_IT_WAS) + 1)
    assert longer == (megabytes, 2 * minutes)
    assert larger == (2 * megabytes, 2 * minutes)
    assert re.findall(r"SLURM job \d+ is (\w+)", said) == fates
    assert "oom_kill" in said
    assert "--set-resources cluster:mem_mb" in said


def test_plain_snakemake_gives_slurms_reason_for_a_group_too(cluster, study):
    cluster.behave(fates=["PREEMPTED", "CANCELLED by 1234"])
    command = [BIN / "snakemake", "--profile", "profiles/slurm", "--directory", study, *QUICKLY, *CLUSTERING]
    environment = os.environ | cluster.environment | {"SLURM_JOB_ID": "7"}  # from within a job, as some sites ask
    done = subprocess.run(command, cwd=REPOSITORY, env=environment, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 1
    assert "SLURM job 1002 is CANCELLED by 1234." in done.stderr
    assert len(cluster.requests()) == 2


def test_a_group_that_is_killed_keeps_its_finished_files_and_does_the_rest_in_one_process(cluster, study):
    cluster.behave(fates=["OUT_OF_MEMORY after 5", "held"])
    with cluster.started(study, *CLUSTERING, "--slurm-keep-successful-logs") as run:
        wait_until(lambda: len(cluster.states()) == 2 or run.poll() is not None)
        finished = centers_of(study)
        cluster.release()
        assert run.wait(PATIENCE) == 0
    assert len(finished) >= 5
    assert len(centers_of(study)) == 14
    # the last may have been killed between its file and its receipt
    assert len(centers_of(study).items() & finished.items()) >= len(finished) - 1
    assert sum("earlier attempt" in log.read_text() for log in study.glob("logs/cluster/*")) >= len(finished) - 1
    assert Path(cluster.requests()[-1]["log"]).read_text().count("Building DAG") == 1


def test_bad_input_on_a_node_is_shown_and_not_retried(cluster, study):
    cluster.behave(fates=["held"])
    with cluster.started(study, *CLUSTERING, "--keep-going") as run:
        damaged = study / "data/fcs/P06.fcs"
        damaged.write_bytes(damaged.read_bytes()[:-5000])
        cluster.release()
        said = run.communicate(timeout=PATIENCE)[1]
    assert run.returncode == 1
    assert re.search(r"The cluster job for \S*P06\S* failed", said)
    assert "SLURM job 1001 is FAILED" in said
    assert "P06.fcs" in said
    assert "Traceback" not in said
    assert len(cluster.requests()) == 1
    assert len(centers_of(study)) == 13


def test_a_job_that_slurm_requeues_is_waited_for_through_an_outage(cluster, study):
    cluster.behave(fates=["requeued"])
    cluster.run(study, one_sample(study), "--slurm-pass-command-as-script")
    assert len(cluster.requests()) == 1

    cluster.behave(accounting=False, silences=(cluster.folder / "checks").stat().st_size + 2)
    said = cluster.run(study, one_sample(study, 1))
    assert said.count("Unable to contact slurm controller") == 1
    assert len(centers_of(study)) == 2


def test_a_job_that_slurm_has_forgotten_is_given_up_but_not_during_an_outage(cluster, check):
    cluster.behave(silences=2)
    for _ in range(2 + CHECKS_UNTIL_LOST - 1):
        assert not check()
    assert check()["1001"].state == "LOST"


def test_a_job_that_may_fit_another_partition_is_left_to_wait_with_one_note(cluster, check, capsys):
    cluster.behave(fates=["PENDING:PartitionTimeLimit"])
    call = "sbatch --parsable --job-name run --mem 1 -t 1 --cpus-per-task 1 --output /dev/null"
    commands.submit(call, ":", as_script=False)
    assert not check(several_partitions=True)
    assert not check(several_partitions=True)
    assert capsys.readouterr().out == "Note: SLURM job 1001 is PENDING (PartitionTimeLimit).\n"
    assert check()["1001"].reason == "PartitionTimeLimit"


def test_the_profile_groups_only_rules_that_exist():
    profile = yaml.safe_load((REPOSITORY / "profiles/slurm/config.yaml").read_text())
    assert stages_by_rule(dict.fromkeys(profile["groups"], 1)).keys() == profile["groups"].keys()
    assert set(profile["groups"].values()) == profile["group-components"].keys()


def test_a_group_may_hold_jobs_that_need_each_other_and_those_of_a_tubes_own_folders(cluster, tmp_path):
    small = {"clustering": {"centers": 10}, "metaclustering": {"solutions": 1, "clusters": 3}}
    study = write_tubes(tmp_path / "study", rows_of(), **small)
    targets = ["results/tubes/T/features/frequency.tsv", "work/analyses/main/sources/B/selected.npz"]
    groups = [f"{rule}=cluster" for rule in ("cluster", "pool", "metacluster", "features", "feature_table", "select")]
    cluster.run(study, *targets, "--groups", *groups, "--latency-wait", "1")
    assert len(cluster.requests()) == 1
    assert all((study / target).exists() for target in targets)


def test_ctrl_c_cancels_the_submissions(cluster, study):
    cluster.behave(fates=["held"])
    with cluster.started(study, *CLUSTERING) as run:
        run.send_signal(signal.SIGINT)
        said = run.communicate(timeout=PATIENCE)[1]
    assert "Stopped." in said
    assert "Traceback" not in said
    assert cluster.states() == ["CANCELLED by 1234"]


def test_a_job_that_outlives_its_run_delivers_nothing_into_the_next(cluster, study):
    cluster.behave(fates=["held"])
    with cluster.started(study, *CLUSTERING) as run:
        run.kill()
    edit_config(study, lambda config: config["clustering"].update(centers=50))
    vopo("run", study, one_sample(study))
    before = centers_of(study)
    cluster.release()
    wait_until(lambda: cluster.states()[0] in ("FAILED", "COMPLETED"))
    assert centers_of(study) == before
    assert "a later run has taken over" in Path(cluster.requests()[0]["log"]).read_text()


def test_a_machine_without_slurm_says_so(study):
    said = vopo("run", study, "--profile", "slurm", env={"PATH": f"{BIN}:/bin"}, succeeds=False)
    assert "There is no sbatch here" in said
