"""Six public cohorts as `vopo init` drafts them: the verdict, and the ensemble beside a single solution."""

import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import yaml

from benchmarks.kernels import Row
from benchmarks.projects import run
from vopo.evaluation.comparison import run_trials
from vopo.evaluation.findings import Summary
from vopo.features.blocks import Block
from vopo.features.matrices import Frequencies
from vopo.files import load
from vopo.outcomes.portrayals import with_interval
from vopo.planning.check import check_project
from vopo.project.config import CONFIG
from vopo.records import load_record


@dataclass(frozen=True)
class PublicCohort:
    folder: str
    outcome: str
    survival: dict[str, str] = field(default_factory=dict)
    """The columns for a second analysis, of the time to an event."""


COHORTS = [
    PublicCohort("bcrxl_paired", "condition"),
    PublicCohort("aml_flowcap", "diagnosis"),
    PublicCohort("covid_cd8", "condition"),
    PublicCohort("ball_relapse", "relapse", {"outcome": "days", "event": "relapse"}),
    PublicCohort("gbm_survival", "survival", {"outcome": "os_days", "event": "os_event"}),
    PublicCohort("hiv_confounded", "hiv"),
]


def measure(data: Path | None) -> Iterator[list[Row]]:
    if data:
        yield [row for cohort in COHORTS for row in measure_cohort(cohort, data)]


def measure_cohort(cohort: PublicCohort, data: Path) -> list[Row]:
    with TemporaryDirectory(prefix="vopo-benchmark-") as scratch:
        project = Path(scratch)
        _draft(project, cohort, data / "cohorts" / cohort.folder)
        run(project, "--until", "summary")
        solutions = load(project / "work/sources/cells/features.npz", Frequencies).solutions
        rows = []
        for name, design in check_project(project).designs.items():
            summary = load_record(project / f"work/analyses/{name}/summary.json", Summary)
            variables = load(project / f"work/analyses/{name}/variables.npz", Block)
            row: Row = {
                "cohort": cohort.folder,
                "outcome": summary.outcome,
                "score": with_interval(summary.score),
                "allowing for": summary.adjustment.words if summary.adjustment else "",
                "p": summary.p_value,
                "verdict": summary.verdict,
            }
            for way, single in (("ensemble", False), ("one solution", True)):
                scores = run_trials(variables, solutions, design.outcomes, single=single, stratify=True, seed=1)
                row[way] = "{:.2f} ({:.2f} to {:.2f})".format(*np.quantile(scores, [0.5, 0.05, 0.95]))
            rows.append(row)
        return rows


def _draft(project: Path, cohort: PublicCohort, folder: Path) -> None:
    inputs = ["--fcs", folder / "fcs", "--samples", folder / "samples.tsv", "--outcome", cohort.outcome]
    subprocess.run([sys.executable, "-m", "vopo", "init", *map(str, [project, *inputs])], check=True, stdout=sys.stderr)
    if cohort.survival:
        config = yaml.safe_load((project / CONFIG).read_text(encoding="utf-8"))
        config["analyses"]["time_to_event"] = config["analyses"][cohort.outcome] | cohort.survival
        (project / CONFIG).write_text(yaml.safe_dump(config), encoding="utf-8")
