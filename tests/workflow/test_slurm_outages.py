"""Submitting while the stand-in cluster is busy or out of reach. No job runs."""

import pytest

from vopo.slurm import commands
from vopo.slurm.commands import CommandFailed, Unavailable
from vopo.slurm.submitter import Order, Submitter
from workflow.test_slurm import Cluster

TIMED_OUT = "Socket timed out on send/recv operation"
NO_CONTACT = "Unable to contact slurm controller (connect failure)"
WAITING = ["PENDING:Priority"] * 3


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    cluster = Cluster(tmp_path / "cluster")
    for name, value in cluster.environment.items():
        monkeypatch.setenv(name, value)
    return cluster


@pytest.fixture
def pauses():
    return []


@pytest.fixture
def submitter(pauses):
    return Submitter("run", warn=print, pause=pauses.append)


def sbatch(comment):
    return f"sbatch --parsable --job-name run --comment {comment} --mem 1 -t 1 --cpus-per-task 1 --output /dev/null"


def submit(submitter, comment="first", options=""):
    order = Order(f"{sbatch(comment)} {options}", comment, ":", as_script=False)
    return submitter.submit(order, retries=2, all_clusters=False)


def test_a_passing_failure_is_submitted_again_after_ever_longer_pauses(cluster, submitter, pauses):
    cluster.behave(errors=[NO_CONTACT, "Resource temporarily unavailable"], fates=WAITING)
    assert submit(submitter) == "1001"
    assert pauses == [30, 60]


def test_a_job_that_was_queued_despite_a_timeout_is_followed_and_not_submitted_twice(cluster, submitter):
    cluster.behave(errors=[None, TIMED_OUT], accepted=True, silences=1, fates=WAITING)
    assert [submit(submitter), submit(submitter, "second")] == ["1001", "1002"]
    submitter.cancel_strays(all_clusters=False)
    assert cluster.states() == WAITING[:2]


def test_a_copy_that_reaches_the_queue_late_is_cancelled(cluster, submitter):
    cluster.behave(errors=[TIMED_OUT], fates=WAITING)
    submit(submitter)
    commands.submit(sbatch("first"), ":", as_script=False)
    submitter.cancel_strays(all_clusters=False)
    assert cluster.states() == ["PENDING:Priority", "CANCELLED by 1234"]


def test_an_outage_that_outlasts_the_retries_is_sat_out_only_once(cluster, submitter, pauses):
    cluster.behave(errors=[NO_CONTACT] * 9)
    for comment in ("first", "second"):
        with pytest.raises(Unavailable, match="Unable to contact"):
            submit(submitter, comment)
    assert len(pauses) == 2


def test_a_refusal_is_not_submitted_again(cluster, submitter, pauses):
    with pytest.raises(CommandFailed, match="Invalid account"):
        submit(submitter, options="-A mylba")
    assert not pauses


def test_an_sbatch_that_hangs_is_a_passing_failure(monkeypatch):
    monkeypatch.setattr(commands, "_SBATCH_PATIENCE_SECONDS", 0.05)
    with pytest.raises(Unavailable, match="no answer"):
        commands.submit("sleep 5 #", ":", as_script=False)
