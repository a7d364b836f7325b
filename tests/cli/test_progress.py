"""What `vopo run` shows while it works, and when it fails."""

import io
import logging
import signal
from dataclasses import fields

import pytest
from rich.console import Console
from snakemake_interface_logger_plugins.common import LogEvent

from projects import make_project, vopo
from vopo.cli import stages
from vopo.cli.events import Listener
from vopo.cli.progress import Progress
from vopo.cli.run import _announce, _interruptible
from vopo.cli.stages import Stage, stages_by_rule
from vopo.evaluation.findings import Overview, OverviewRow, Verdict
from vopo.records import save_record


class Played:
    """Snakemake's events, at chosen times and without their words."""

    def __init__(self, directory, *, terminal=False, **jobs_by_rule):
        self.directory = directory
        self.shown = io.StringIO()
        self.progress = Progress(Console(file=self.shown, force_terminal=terminal, width=100, _environ={}))
        self.listener = Listener(directory, self.progress)
        self.emit(LogEvent.RUN_INFO, 0, stats=jobs_by_rule)

    def emit(self, event, second, **details):
        self.listener.hear(logging.makeLogRecord({"event": event, "created": 1 + second, **details}))

    def start(self, job, rule, second):
        self.emit(LogEvent.JOB_INFO, second, jobid=job, rule_name=rule, wildcards={"sample": f"P{job}"})

    def finish(self, job, second):
        self.emit(LogEvent.JOB_FINISHED, second, job_id=job)

    def fail(self, job, log):
        (self.directory / f"{job}.log").write_text(log)
        self.start(job, "cluster", 0)
        self.emit(LogEvent.JOB_ERROR, 1, jobid=job, rule_name="cluster", log=[f"{job}.log"], rule_msg=None)


def test_a_stages_time_is_that_in_which_its_jobs_ran(tmp_path):
    run = Played(tmp_path, cluster=3, all=1, total=4)
    run.start(1, "cluster", 0)
    run.start(2, "cluster", 1)
    run.finish(1, 2)
    run.finish(2, 3)
    run.start(3, "cluster", 75)
    run.finish(3, 77)
    assert run.shown.getvalue().split() == ["Clustering", "each", "sample", "3/3", "0:00:05"]


def test_the_time_left_follows_from_the_pace_so_far():
    stage = Stage("Clustering", total=10)
    stage.start(1, 100)
    stage.start(2, 100)
    assert stage.seconds_left(105) is None
    stage.finish(1, 110)
    stage.finish(2, 110)
    stage.start(3, 200)
    assert stage.seconds_left(200) == 40
    assert stage.seconds_left(203) == 37


def test_a_new_rule_is_shown_under_the_name_of_its_file(tmp_path, monkeypatch):
    (tmp_path / "Snakefile").write_text('include: "cell_types.smk"\n')
    (tmp_path / "cell_types.smk").write_text("use rule job as gate with:\n\nuse rule job as name with:\n")
    monkeypatch.setattr(stages, "APP", tmp_path)
    stage = Stage("Cell types", total=5)
    assert stages_by_rule({"gate": 4, "name": 1, "all": 1, "total": 6}) == {"gate": stage, "name": stage}


@pytest.mark.parametrize("terminal", [True, False])
def test_a_failed_job_is_not_counted_as_done(tmp_path, terminal):
    run = Played(tmp_path, terminal=terminal, cluster=1)
    run.fail(1, "No room.")
    run.progress.stop()
    assert "1 failed" in run.shown.getvalue()
    assert "1/1" not in run.shown.getvalue()


def test_each_message_is_given_once_with_a_job_that_had_it(tmp_path):
    run = Played(tmp_path, cluster=4)
    run.fail(1, "It ran out of memory.\n")
    run.fail(2, "It ran out of memory.\n")
    run.fail(3, "Used 80 MB and 0.100 s of processor time.\n[red]a:b: changed while it was being read.\n")
    run.fail(4, "Mended by a retry.\n")
    run.finish(4, 2)
    assert run.listener.explain_failure() == [
        f"The cluster job for P1 failed ({tmp_path}/1.log):\nIt ran out of memory.\n1 more failed in the same way.",
        f"The cluster job for P3 failed ({tmp_path}/3.log):\n[red]a:b: changed while it was being read.",
    ]


def test_a_job_that_failed_after_its_script_succeeded_is_still_named(tmp_path):
    run = Played(tmp_path, cluster=1)
    run.emit(LogEvent.ERROR, 1, levelno=logging.ERROR, msg="Input/output error")
    run.fail(1, "Used 80 MB and 0.100 s of processor time.\n")
    named, cause = run.listener.explain_failure()
    assert named.startswith("The cluster job for P1 failed")
    assert cause == "Input/output error"


def test_cautions_follow_the_sentence_and_users_text_stays_as_it_is(tmp_path, capsys):
    row = dict.fromkeys(field.name for field in fields(OverviewRow)) | {"analysis": "arm", "verdict": Verdict("signal")}
    row |= {"sentence": "It predicts arm:a:b.", "cautions": ["So does [red].", "And [/site]."]}
    save_record(tmp_path / "work/overview.json", Overview([OverviewRow(**row)]))
    _announce(tmp_path)
    assert "arm: signal\nIt predicts arm:a:b.\nSo does [red].\nAnd [/site].\n" in capsys.readouterr().out


def test_a_signal_that_snakemake_handles_still_counts_as_stopping():
    before = signal.signal(signal.SIGTERM, lambda *_: None)
    try:
        with pytest.raises(KeyboardInterrupt), _interruptible():
            signal.raise_signal(signal.SIGTERM)
    finally:
        signal.signal(signal.SIGTERM, before)


def test_a_dry_run_writes_nothing_and_snakemakes_log_of_a_real_one_is_whole(tmp_path):
    study = make_project(tmp_path / "study")
    before = set(study.rglob("*"))
    vopo("run", study, "-n")
    assert set(study.rglob("*")) == before

    assert "Clustering each sample   14/14" in vopo("run", study, "--until", "cluster")
    (log,) = study.glob(".snakemake/log/*")
    assert "rule cluster:" in log.read_text()
    assert log.read_text().count("Finished jobid") == 14
    assert "metadata" not in vopo("run", study, "-n")


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["--set-resources", "cluster"], "--set-resources cluster"),
        (["--cores", "many"], "--cores"),
        (["--profile", "slrum"], "slrum"),
    ],
)
def test_a_bad_option_is_named_without_a_traceback(tmp_path, arguments, named):
    (tmp_path / "config").mkdir()
    (tmp_path / "config/config.yaml").touch()
    assert named in vopo("run", tmp_path, *arguments, succeeds=False)
