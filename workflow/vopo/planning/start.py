"""What happens before any job: take the project's lease, fetch its cohort, check it, and plan."""

import sys
from pathlib import Path
from typing import Any

from vopo.errors import explained
from vopo.jobs.lease import Lease
from vopo.planning.check import check_project
from vopo.planning.jobs import plan_jobs
from vopo.planning.plan import Plan
from vopo.project.config import load_config


def start_run(overrides: dict[str, Any], *, main_process: bool, dry: bool) -> tuple[Plan, Lease | None]:
    """Plan the project in the current folder. A job on another node only reads its run's plan."""
    with explained():
        if not main_process:
            inherited = Lease.inherit()
            return inherited.shared_plan(), inherited
        config = load_config(Path(), overrides)
        lease = None if dry else Lease.take()
        if "cohort" in config and not dry:
            _fetch(config["cohort"])
        project = check_project(Path(), overrides)
        plan = plan_jobs(project)
    for note in project.notes:
        print(f"Note: {note}", file=sys.stderr)
    return plan, lease


def _fetch(cohort: str) -> None:
    if cohort != "simulated":
        from vopo.planning.recipes import fetch_cohort

        fetch_cohort(Path(), cohort)
    elif not Path("data").exists():
        from vopo.simulation.blood import Scenario
        from vopo.simulation.cohort import write_cohort

        print("Note: writing a simulated cohort to data/.", file=sys.stderr)
        write_cohort(Path("data"), Scenario())
