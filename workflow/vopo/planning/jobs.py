"""From a checked project to the plan and the settings of every job. Paths are relative to the project."""

from vopo.model.protocol import Protocol
from vopo.planning.analysis import plan_analysis
from vopo.planning.check import CheckedProject
from vopo.planning.correction import plan_comparison, plan_correction
from vopo.planning.plan import Plan
from vopo.planning.populations import plan_populations
from vopo.planning.provenance import describe_run
from vopo.planning.report import plan_report
from vopo.planning.sources import CELLS, plan_files, plan_source


def plan_jobs(project: CheckedProject) -> Plan:
    files = plan_files(project)
    cells = plan_source(project, files)
    provenance = describe_run(project)
    analyses = {name: plan_analysis(project, name, cells) for name in project.designs}
    return Plan(
        files=files,
        sources={CELLS: cells},
        correction=plan_correction(project, files),
        batch_comparison=plan_comparison(project, cells),
        provenance=provenance,
        analyses=analyses,
        protocol=Protocol(project.panel, project.survey.settings, cells.clustering) if project.survey else None,
        populations=plan_populations(project, files),
        report=plan_report(project, cells, analyses, provenance.versions),
    )
