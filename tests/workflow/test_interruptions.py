import contextlib
import os
import resource
import shutil
import signal
import subprocess
import time

import psutil
import pytest

from projects import BIN, VERDICTS, contents_of, edit_config, kill_during, numbers_of, start_until, vopo


@pytest.fixture
def unstarted(project):
    for folder in ("work", "results", "logs", ".snakemake"):
        shutil.rmtree(project / folder)
    return project


def test_a_run_killed_at_each_stage_resumes_to_the_same_results(unstarted, finished_project):
    for stage in ("cluster/*P07*", "metacluster/*/*", "features/*", "permute/response/*"):
        assert kill_during(unstarted, stage, VERDICTS, "--cores", "2") == -signal.SIGKILL
    assert "stale lock" in vopo("run", unstarted, VERDICTS)
    assert numbers_of(unstarted) == numbers_of(finished_project)
    assert not list(unstarted.rglob(".partial-*"))


def test_ctrl_c_stops_a_run_without_a_traceback(unstarted):
    command = [BIN / "vopo", "run", unstarted, VERDICTS]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # a test run in the background inherits an order to ignore this signal
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        while not any(unstarted.glob("work/centers/*")):
            assert run.poll() is None
            time.sleep(0.02)
        os.killpg(run.pid, signal.SIGINT)
        said = run.communicate()[1]
    assert run.returncode
    assert "Stopped." in said
    assert "Traceback" not in said


def test_a_second_run_is_refused_while_the_first_works(unstarted):
    first = start_until(unstarted, "cluster/*")
    first.send_signal(signal.SIGSTOP)
    try:
        assert "Another run is working" in vopo("run", unstarted, succeeds=False)
    finally:
        first.kill()
        first.wait()


def test_a_job_that_outlives_its_run_changes_nothing_of_the_next(project):
    edit_config(project, lambda config: config["analyses"]["response"].update(trees=3000))
    first = start_until(project, "classify/response/*", VERDICTS)
    os.killpg(first.pid, signal.SIGSTOP)
    first.kill()
    first.wait()
    edit_config(project, lambda config: config["analyses"]["response"].update(trees=40))
    vopo("run", project, VERDICTS)
    before = contents_of(project / "work"), numbers_of(project)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(first.pid, signal.SIGCONT)
    while any(process.status() != psutil.STATUS_ZOMBIE for process in processes_in(first.pid)):
        time.sleep(0.05)
    assert (contents_of(project / "work"), numbers_of(project)) == before


def processes_in(group):
    for process in psutil.process_iter():
        with contextlib.suppress(ProcessLookupError):
            if os.getpgid(process.pid) == group:
                yield process


def test_a_job_that_the_system_kills_is_named(unstarted):
    run = start_until(unstarted, "cluster/*", "--cores", "1", "--until", "cluster", stderr=subprocess.PIPE, text=True)
    for worker in psutil.Process(run.pid).children():
        worker.kill()
    said = run.communicate()[1]
    assert run.returncode
    assert "cluster" in said
    assert "memory" in said
    assert "Traceback" not in said


def test_a_full_disk_is_named_and_the_run_resumes(unstarted, finished_project):
    def allow_no_large_file():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    said = vopo("run", unstarted, VERDICTS, succeeds=False, preexec_fn=allow_no_large_file)
    assert "no room to write" in said
    assert not list(unstarted.rglob(".partial-*"))
    vopo("run", unstarted, VERDICTS)
    assert numbers_of(unstarted) == numbers_of(finished_project)


def test_bad_input_stops_the_run_before_any_clustering(unstarted):
    path = unstarted / "data/fcs/P06.fcs"
    path.write_bytes(path.read_bytes()[:-5000])
    (unstarted / "data/fcs/P07.fcs").unlink()
    said = vopo("run", unstarted, succeeds=False)
    assert "P06.fcs" in said
    assert "P07.fcs" in said
    assert not (unstarted / "work/centers").exists()
