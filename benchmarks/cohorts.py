"""Simulated cohorts through the whole workflow, beside the first release: time and memory."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.kernels import Row
from benchmarks.projects import JobUse, first_release, forget_runs, run, simulated, simulated_project, used_by_jobs
from vopo.locations import APP
from vopo.project.config import CONFIG
from vopo.simulation.blood import Scenario

# The last is the size of the paper's largest cohort.
SIZES = [(33, 34_700), (331, 347_000)]
_LONGEST_RULES = 8


@dataclass(frozen=True)
class History:
    """One version's runs of one project."""

    seconds: dict[str, float]
    jobs: list[JobUse]


def measure() -> Iterator[list[Row]]:
    with first_release() as release:
        with simulated_project(Scenario(), (APP / CONFIG).read_text(encoding="utf-8")) as demo:
            for version in (release, APP):
                run(demo, version=version)  # compiles its kernels
                forget_runs(demo)
            yield from compare("The demo", demo, release)
        for samples, cells in SIZES:
            with simulated_project(simulated(samples, cells)) as project:
                yield from compare(f"{samples} x {cells:,}", project, release)


def compare(name: str, project: Path, release: Path) -> Iterator[list[Row]]:
    before = _history(project, release)
    now = _history(project, APP)
    rows = [_row(name, f"{step}, s", before.seconds[step], now.seconds[step]) for step in now.seconds]
    peaks = [float(max(job.megabytes for job in history.jobs)) for history in (before, now)]
    yield [*rows, _row(name, "largest process that runs jobs, MB", *peaks)]

    by_rule: Counter[str] = Counter()
    for job in now.jobs:
        by_rule[job.rule] += job.seconds  # type: ignore[assignment]
    yield [{"cohort": name, "rule": rule, "processor s": used} for rule, used in by_rule.most_common(_LONGEST_RULES)]


def _row(cohort: str, what: str, before: float, now: float) -> Row:
    return {"cohort": cohort, "what": what, "0.1.0": before, "now": now, "ratio": before / now}


def _history(project: Path, version: Path) -> History:
    to_auc = run(project, "--until", "classify", version=version).seconds
    seconds = {"to the AUC": to_auc, "to the report": to_auc + run(project, version=version).seconds}
    jobs = used_by_jobs(project)
    seconds["nothing to do"] = run(project, version=version).seconds
    with _one_label_changed(project / "data/samples.tsv"):
        seconds["a fixed label, to the report"] = run(project, version=version).seconds
    forget_runs(project)
    return History(seconds, jobs)


@contextmanager
def _one_label_changed(sheet: Path) -> Iterator[None]:
    original = sheet.read_bytes()
    sheet.write_bytes(original.replace(b"non-responder", b"responder", 1))
    try:
        yield
    finally:
        sheet.write_bytes(original)
