"""Simulated projects, and timed runs of them by this version of vopo or by an earlier one."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from vopo.files import write_text
from vopo.locations import APP
from vopo.simulation.blood import Scenario
from vopo.simulation.cohort import write_cohort

CORES = 2
CONFIG = "samples: data/samples.tsv\npanel: data/panel.tsv\nanalyses: {response: {outcome: response}}\n"
FIRST_RELEASE = "1853bb5"


@dataclass(frozen=True)
class Timing:
    seconds: float
    processor_seconds: float
    """Of Snakemake and all the jobs."""


@dataclass(frozen=True)
class JobUse:
    rule: str
    wildcards: list[str]
    megabytes: int
    """The most that the job's process had held by the job's end."""
    seconds: float


def simulated(samples: int, cells: int) -> Scenario:
    """With 35 markers."""
    return Scenario(subjects=samples, cells=cells, extra_markers=15)


@contextmanager
def simulated_project(scenario: Scenario, config: str = CONFIG) -> Iterator[Path]:
    needed = 1.2 * 4 * len(scenario.markers) * scenario.cells * scenario.subjects + 2e9
    with TemporaryDirectory(prefix="vopo-benchmark-") as scratch:
        project = Path(scratch)
        if shutil.disk_usage(project).free < needed:
            sys.exit(f"{project} needs {needed / 1e9:.0f} GB free. Set TMPDIR to a folder with room.")
        write_cohort(project / "data", scenario)
        write_text(project / "config/config.yaml", config)
        yield project


@contextmanager
def first_release() -> Iterator[Path]:
    """A copy of vopo 0.1.0, from the repository's history."""
    with TemporaryDirectory(prefix="vopo-release-") as scratch:
        archive = subprocess.run(["git", "archive", FIRST_RELEASE], cwd=APP, check=True, capture_output=True).stdout
        subprocess.run(["tar", "-x"], cwd=scratch, input=archive, check=True)
        yield Path(scratch)


def run(project: Path, *arguments: str, version: Path = APP) -> Timing:
    command = [sys.executable, "-m", "vopo", "run", str(project), *arguments, "--cores", str(CORES)]
    started = time.perf_counter()
    used_before = _children_seconds()
    subprocess.run(command, check=True, stdout=sys.stderr, env=os.environ | {"PYTHONPATH": str(version / "workflow")})
    return Timing(time.perf_counter() - started, _children_seconds() - used_before)


def forget_runs(project: Path) -> None:
    for folder in ("work", "results", "logs", ".snakemake"):
        shutil.rmtree(project / folder, ignore_errors=True)


def used_by_jobs(project: Path) -> list[JobUse]:
    """What each job's log says that it used, in the order in which they ended."""
    uses = []
    for log in sorted(project.glob("logs/**/*.log"), key=lambda path: path.stat().st_mtime):
        rule, *wildcards = log.relative_to(project / "logs").with_suffix("").parts
        megabytes, seconds = re.findall(r"Used (\d+) MB and ([\d.]+) s", log.read_text())[-1]
        uses.append(JobUse(rule, wildcards, int(megabytes), float(seconds)))
    return uses


def _children_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system
