"""What the workflow costs beyond the work itself, and how that grows with the number of files."""

import time
from collections.abc import Iterator
from contextlib import chdir
from dataclasses import asdict
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.kernels import Row
from benchmarks.projects import forget_runs, run, simulated, simulated_project, used_by_jobs
from vopo.clustering.centers import cluster_file
from vopo.clustering.pool import pool_centers
from vopo.clustering.solutions import fit_solution
from vopo.features.matrices import assemble_features
from vopo.files import checksum
from vopo.planning.check import check_project
from vopo.planning.jobs import plan_jobs

SMALL_FILE_CELLS = 2000


def measure() -> Iterator[list[Row]]:
    with simulated_project(simulated(50, 347_000)) as project:
        yield [beside_one_process("50 x 347,000", project)]
    rows = []
    for files in (300, 3000):
        with simulated_project(simulated(files, SMALL_FILE_CELLS)) as project:
            rows.append(schedulers_share(f"{files:,} x {SMALL_FILE_CELLS:,}", project))
    yield rows


def beside_one_process(name: str, project: Path) -> Row:
    by_workflow = run(project, "--until", "features").processor_seconds
    forget_runs(project)
    with chdir(project), threadpool_limits(1):
        alone = _files_to_features_seconds()
    return {
        "files to features": name,
        "workflow, processor s": by_workflow,
        "one warm process, processor s": alone,
        "ratio": by_workflow / alone,
    }


def schedulers_share(name: str, project: Path) -> Row:
    """All that is not a job counts as the scheduler's: the check, the checksums and the receipts too."""
    timing = run(project, "--until", "features")
    scheduler = timing.processor_seconds - sum(job.seconds for job in used_by_jobs(project))
    return {
        "small files": name,
        "to the features, s": timing.seconds,
        "processor s": timing.processor_seconds,
        "scheduler, processor s": scheduler,
        "scheduler's share, %": 100 * scheduler / timing.processor_seconds,
    }


def _files_to_features_seconds() -> float:
    """The same checksums, clusterings and features, with nothing written."""
    plan = plan_jobs(check_project(Path()))
    (source,) = plan.sources.values()
    files = list(plan.files.values())
    clustering = asdict(source.clustering)
    cluster_file(files[0].file.path, files[0].reading, sha256="", **clustering)  # loads the kernels
    started = time.process_time()
    pool = pool_centers(
        [cluster_file(each.file.path, each.reading, sha256=checksum(each.file.path), **clustering) for each in files]
    )
    solutions = (fit_solution(pool, number, **asdict(source.metaclustering)) for number in range(source.solutions))
    assemble_features(pool, solutions, source.cohort.state)
    return time.process_time() - started
