"""One job at a time, on scripts of a line or two."""

import errno
import fcntl
import os
from pathlib import Path
from textwrap import dedent, indent

import numpy as np
import pytest

from vopo.errors import InputError
from vopo.files import UserFile
from vopo.jobs import code
from vopo.jobs.checksums import Checksums
from vopo.jobs.execution import JobFailed, execute
from vopo.jobs.job import Job
from vopo.jobs.lease import RUN_VARIABLE, Lease
from vopo.jobs.receipts import is_current
from vopo.jobs.workers import Workers

OUT = Path("results/out.txt")


@pytest.fixture
def lease(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(RUN_VARIABLE, "")
    monkeypatch.setattr(code, "SCRIPTS", tmp_path)
    for name in ("results", "logs"):
        Path(name).mkdir()
    return Lease.take()


@pytest.fixture
def run(lease):
    workers = Workers()
    yield lambda job: execute(job, lease, workers, Checksums())
    workers.stop()


def job_that(body, inputs=(), **params):
    rule = f"rule{abs(hash((body, Path.cwd())))}"
    arguments = ", ".join(["source: list[Path]", "out: Path", *params])
    header = f"import os, signal\nfrom pathlib import Path\ndef main({arguments}):\n"
    Path(f"{rule}.py").write_text(header + indent(dedent(body), "    "))
    return Job(rule, {}, {"source": list(inputs)}, params, {"out": OUT})


def test_jobs_share_one_process(run):
    processes = []
    for number in range(2):
        run(job_that(f"out.write_text(str(os.getpid()))  # {number}"))
        processes.append(OUT.read_text())
        OUT.unlink()
    assert processes[0] == processes[1] != str(os.getpid())


@pytest.mark.parametrize("body", ["os.kill(os.getpid(), signal.SIGKILL)", "bytearray(10**15)"])
def test_a_job_that_runs_out_of_memory_says_so_and_the_next_still_runs(run, body):
    job = job_that(f"out.write_text('half')\nout.with_name('.partial-1-' + out.name).touch()\n{body}")
    with pytest.raises(JobFailed, match="memory"):
        run(job)
    assert "Traceback" not in job.log.read_text()
    assert not list(Path("results").iterdir())
    run(job_that("out.write_text('whole')"))
    assert OUT.read_text() == "whole"


def test_a_job_whose_run_was_taken_over_delivers_nothing(run, lease):
    job = job_that(f"out.write_text('old')\nPath('{lease.path}').unlink()\nPath('{OUT}').write_text('new')")
    with pytest.raises(JobFailed, match="later run has taken over"):
        run(job)
    assert OUT.read_text() == "new"


def test_a_file_saved_while_the_job_ran_is_kept(run):
    run(job_that(f"out.write_text('made')\nPath('{OUT}').write_text('mine')"))
    assert OUT.read_text() == "made"
    assert [path.read_text() for path in Path("kept").rglob("*.txt")] == ["mine"]


def test_a_users_file_that_changes_while_it_is_read_fails_the_job(run):
    Path("cells.fcs").write_text("half")
    job = job_that("out.write_text('made')\nfile.path.write_text('whole')", file=UserFile(Path("cells.fcs")))
    with pytest.raises(JobFailed, match=r"cells\.fcs changed while"):
        run(job)
    assert not OUT.exists()


@pytest.mark.parametrize("changed", ["input.txt", "cells.fcs", OUT])
def test_content_decides_whether_a_job_is_current_and_times_do_not(run, changed):
    for name in ("input.txt", "cells.fcs"):
        Path(name).write_text("same")
    job = job_that("out.write_text('same')", [Path("input.txt")], file=UserFile(Path("cells.fcs")))
    run(job)
    checksums = Checksums()
    os.utime(changed, (4e9, 4e9))
    assert is_current(job, checksums)
    Path(changed).write_text("Same")
    os.utime(changed, (4e9, 4e9))
    assert not is_current(job, checksums)


def test_a_change_deep_in_a_large_array_changes_the_settings():
    def settings(values):
        return Job("rule", {}, {}, {"values": values}, {}).settings

    values = np.zeros(10_000)
    assert settings(values) == settings(values.copy())
    assert settings(values) != settings(np.where(np.arange(10_000) == 5000, 1e-300, values))


def test_without_locks_the_later_run_takes_over(lease, monkeypatch, capsys):
    def unsupported(*arguments):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(fcntl, "flock", unsupported)
    Lease.take().check()
    assert "no locks" in capsys.readouterr().err
    with pytest.raises(InputError, match="taken over"):
        lease.check()


def test_a_users_own_estimator_is_part_of_a_jobs_code(lease, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    job = job_that("pass", classifier="mine.Mine")
    described = []
    for depth in (1, 1, 2):
        Path("mine.py").write_text(f"DEPTH = {depth}")
        for cached in (code._describe_package, code._checksum_of_file):
            cached.cache_clear()
        described.append(code.describe_code(job))
    assert described[0] == described[1] != described[2]
