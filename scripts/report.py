from datetime import datetime
from pathlib import Path

from vopo.evaluation.findings import Overview
from vopo.figures.settings import FigureStyle
from vopo.files import write_text
from vopo.records import load_record
from vopo.report.page import render_report
from vopo.report.records import AnalysisRecords, CohortRecords
from vopo.report.settings import ReportedProject


def main(
    overview: Path, cohort: list[Path], analyses: list[Path], project: ReportedProject, style: FigureStyle, page: Path
) -> None:
    rows = load_record(overview, Overview).analyses
    of_analyses = [AnalysisRecords.of(project.analyses[row.analysis], row, analyses) for row in rows]
    cohorts = [CohortRecords.of(source, cells, cohort) for source, cells in project.cells.items()]
    write_text(page, render_report(project, of_analyses, cohorts, style, made=datetime.now().astimezone()))
