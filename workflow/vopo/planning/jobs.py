"""From a checked project to the plan and the settings of every job. Paths are relative to the project."""

from dataclasses import asdict, replace

from vopo.model.protocol import Protocol
from vopo.planning.analysis import plan_analysis
from vopo.planning.check import CheckedProject
from vopo.planning.plan import Plan
from vopo.planning.populations import plan_populations
from vopo.planning.provenance import describe_run
from vopo.planning.report import describe_for_report
from vopo.planning.settings import SETTINGS, set_json
from vopo.planning.sources import CELLS, plan_files, plan_source


def plan_jobs(project: CheckedProject) -> Plan:
    SETTINGS.clear()
    files = plan_files(project)
    cells = plan_source(project, files)
    plan = Plan(
        files=files,
        sources={CELLS: cells},
        provenance=describe_run(project),
        analyses={name: plan_analysis(project, name, cells) for name in project.designs},
        protocol=Protocol(project.panel, project.survey.settings, cells.clustering) if project.survey else None,
    )
    if project.survey:
        set_json("files", {"samples": [file.sample for file in files.values()]})
        set_json("cohort", asdict(cells.cohort) | {"solutions": cells.solutions})
        plan = plan_populations(project, plan)
    set_json("report", describe_for_report(project))
    return replace(plan, settings=dict(SETTINGS))
