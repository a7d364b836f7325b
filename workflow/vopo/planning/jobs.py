"""From a checked project to the plan and the settings of every job. Paths are relative to the project."""

from vopo.planning.analysis import plan_analysis
from vopo.planning.checked import CheckedProject
from vopo.planning.files import plan_files
from vopo.planning.plan import Plan
from vopo.planning.populations import plan_populations
from vopo.planning.provenance import describe_run
from vopo.planning.report import plan_report
from vopo.planning.sources import plan_source
from vopo.planning.workbook import plan_workbook


def plan_jobs(project: CheckedProject) -> Plan:
    files = plan_files(project)
    sources = {name: plan_source(project, name, files) for name in project.tubes}
    provenance = describe_run(project)
    analyses = {name: plan_analysis(project, name, sources) for name in project.designs}
    return Plan(
        files=files,
        sources=sources,
        provenance=provenance,
        analyses=analyses,
        populations=plan_populations(project, files),
        workbook=plan_workbook(project),
        report=plan_report(project, sources, analyses, provenance.versions),
        style=project.style,
    )
