"""Simulated cohorts of the paper's sizes through the whole workflow: time, memory, and how both grow."""

import re
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestClassifier
from threadpoolctl import threadpool_limits

from benchmarks.kernels import fastest
from vopo import read_fcs
from vopo.cli.progress import stage_of
from vopo.clustering.pool import PooledCenters
from vopo.features.variables import Variables
from vopo.files import load, read_json, write_text
from vopo.planning.costs import estimate_needs
from vopo.planning.plan import Plan
from vopo.simulation.blood import COFACTOR, Scenario, simulate_sample
from vopo.simulation.cohort import write_cohort, write_fcs

Row = dict[str, Any]

CORES = 2
MARKERS = 35
# Samples and cells per sample: two steps of ten times, then the paper's three cohorts.
SIZES = [(33, 34_700), (33, 347_000), (40, 325_000), (62, 290_000), (331, 347_000)]
CONFIG = "samples: data/samples.tsv\npanel: data/panel.tsv\nanalyses: {response: {outcome: response}}\n"


def measure(sizes: list[tuple[int, int]] = SIZES) -> Iterator[list[Row]]:
    runs, stages, requests = [], defaultdict(dict), []  # type: ignore[var-annotated]
    for samples, cells in sizes:
        name = f"{samples} x {cells:,}"
        with simulated_project(Scenario(subjects=samples, cells=cells, extra_markers=15)) as project:
            to_auc = run(project, "work/analyses/response/validation.npz")
            whole, again = to_auc + run(project), run(project)
            runs.append(
                {"samples x cells": name, "to the AUC, s": to_auc, "scikit-learn, scaled up, s": peer_seconds(project)}
                | {"whole run, s": whole, "nothing to do, s": again}
                | {"report, MB": (project / "results/report.html").stat().st_size / 1e6}
            )
            jobs = used_by_jobs(project)
        for stage in dict.fromkeys(stage_of(job["rule"]) for job in jobs):
            own = [job for job in jobs if stage_of(job["rule"]) == stage]
            seconds, megabytes = sum(job["used s"] for job in own), max(job["used MB"] for job in own)
            stages[stage][name] = f"{seconds:.0f} s, {megabytes} MB"
        requests += [{"cohort": name} | job for job in jobs]
    yield runs
    yield [{"stage": stage} | by_cohort for stage, by_cohort in stages.items()]
    requests += [{"cohort": "5,000,000 cells"} | job for job in cluster_large_file()]
    yield closest_to_request(requests)


@contextmanager
def simulated_project(scenario: Scenario, config: str = CONFIG) -> Iterator[Path]:
    with TemporaryDirectory(prefix="vopo-benchmark-") as scratch:
        project, needed = Path(scratch), 1.2 * 4 * len(scenario.markers) * scenario.cells * scenario.subjects + 1e9
        if shutil.disk_usage(project).free < needed:
            sys.exit(f"{project} needs {needed / 1e9:.0f} GB free. Set TMPDIR to a folder with room.")
        write_cohort(project / "data", scenario)
        write_text(project / "config/config.yaml", config)
        yield project


def run(project: Path, *arguments: str) -> float:
    start = time.perf_counter()
    command = [sys.executable, "-m", "vopo", "run", str(project), *arguments, "--cores", str(CORES)]
    subprocess.run(command, check=True, stdout=sys.stderr)
    return time.perf_counter() - start


def peer_seconds(project: Path) -> float:
    """One job of each stage, multiplied up and shared perfectly among the cores. Its k-means is the quick kind."""
    files = sorted(project.glob("data/fcs/*"))
    cells = np.arcsinh(read_fcs(files[0]).to_numpy(np.float32) / COFACTOR)
    pool = load(project / "work/pool.npz", PooledCenters)
    training = load(project / "work/analyses/response/variables.npz", Variables).values[: len(files) // 2]
    with threadpool_limits(1):
        cluster, _ = fastest(1, KMeans(1000, init="random", n_init=1, max_iter=10, random_state=0).fit, cells)
        metacluster, _ = fastest(1, KMeans(50, init="random", n_init=1, random_state=0).fit, pool.centers)
        split, _ = fastest(1, RandomForestClassifier(500, random_state=0).fit, training, np.arange(len(training)) % 2)
    return (cluster * pool.counts.sum() / len(cells) + 50 * metacluster + 500 * split) / CORES


def used_by_jobs(project: Path) -> list[Row]:
    """What each job's log says it used, beside what its rule declared."""
    plan, jobs = Plan.from_json(read_json(project / "work/settings/plan.json")), []
    for log in sorted(project.glob("logs/**/*.log"), key=lambda path: path.stat().st_mtime):
        rule, *rest = log.relative_to(project / "logs").with_suffix("").parts
        megabytes, seconds = re.findall(r"Used (\d+) MB and ([\d.]+) s", log.read_text())[-1]
        names = {"sample": set(plan.events), "analysis": set(plan.analyses)}
        wildcards = {wildcard: part for wildcard, known in names.items() for part in rest if part in known}
        needs = estimate_needs(rule, plan, wildcards, attempt=1)
        used = {"used MB": int(megabytes), "declared MB": needs.megabytes}
        jobs.append({"rule": rule} | used | {"used s": float(seconds), "declared s": 60 * needs.minutes})
    return jobs


def cluster_large_file() -> list[Row]:
    scenario = Scenario(subjects=4, cells=1000, extra_markers=15)
    with simulated_project(scenario) as project:
        path = project / "data/fcs/P01.fcs"
        cells = np.resize(simulate_sample(replace(scenario, cells=6_500_000), 0)[0], (5_000_000, MARKERS))
        write_fcs(path, np.sinh(cells) * COFACTOR, list(read_fcs(path)), scenario.markers)
        del cells
        run(project, "--until", "cluster")
        return [max(used_by_jobs(project), key=lambda job: job["used MB"]) | {"rule": "cluster, one large file"}]


def closest_to_request(jobs: list[Row]) -> list[Row]:
    """For each rule, the job that came nearest to its declared memory, and the highest share of its declared time."""
    rows = []
    for rule in dict.fromkeys(job["rule"] for job in jobs):
        own = [job for job in jobs if job["rule"] == rule]
        tightest = max(own, key=lambda job: job["used MB"] / job["declared MB"])
        slowest = max(own, key=lambda job: job["used s"] / job["declared s"])
        rows.append(tightest | {key: slowest[key] for key in ("used s", "declared s")})
    return rows
