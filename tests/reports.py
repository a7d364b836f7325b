"""Reports made from a finished project's records, changed to ask other questions."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest

from analyses import analyse, validate
from designs import block_of
from findings import findings_of
from vopo.evaluation.findings import Overview
from vopo.evaluation.summary import list_analyses
from vopo.evaluation.tables import prediction_table
from vopo.figures.gallery import open_gallery
from vopo.figures.overview import CellResults, draw_overview
from vopo.figures.settings import HOUSE, FigureStyle
from vopo.outcomes.charts import Evidence
from vopo.planning.check import check_project
from vopo.planning.jobs import plan_jobs
from vopo.project.design import Design
from vopo.records import load_record
from vopo.report.page import render_report
from vopo.report.records import Album, AnalysisRecords, CohortRecords
from vopo.report.settings import ReportedProject

NOON = datetime(2030, 1, 2, 12, tzinfo=UTC)


@dataclass(frozen=True)
class Finished:
    project: ReportedProject
    analysis: AnalysisRecords
    cohort: CohortRecords
    style: FigureStyle = HOUSE

    @classmethod
    def of(cls, folder):
        """The records of its first analysis, which is of cells."""
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(folder)
            project = plan_jobs(check_project(Path())).report
        files = [path for path in (folder / "work").rglob("*") if path.is_file()]
        row = load_record(folder / "work/overview.json", Overview).analyses[0]
        analysis = AnalysisRecords.of(project.analyses[row.analysis], row, files)
        return cls(project, analysis, CohortRecords.of("cells", project.cells["cells"], files))

    def render(self, made=NOON, **changes):
        return render_report(self.project, [replace(self.analysis, **changes)], [self.cohort], self.style, made)

    def asking(self, outcomes, folder, **in_summary):
        """Of the first samples, with the overview as its only figure. The summary is of simulated variables."""
        cohort = self.cohort
        samples = cohort.populations.samples[: len(outcomes)]
        design = Design(samples, samples, outcomes)
        variables = block_of(np.random.default_rng(0).normal(size=(len(samples), 3)), samples)
        summary = replace(analyse(design, variables, permutations=19), **in_summary)
        predictions = validate(design, variables)
        table = prediction_table(design, predictions)
        evidence = Evidence(table, outcomes.portrayal().charts(table, predictions.pooled(), summary.score, seed=1))
        findings = findings_of(cohort.populations, design, cohort.names)
        part = replace(self.analysis.parts[0], design=design, differences=findings.parts["cells"], album=Album("", {}))
        cells = CellResults(findings, {part.label: design}, cohort.populations, cohort.names, cohort.atlas, part.scores)
        with open_gallery(folder, style=self.style) as gallery:
            draw_overview(gallery, evidence.charts[0], summary, design, cells)
        analysis = AnalysisRecords(
            settings=replace(self.analysis.settings, design=design),
            row=list_analyses({"main": summary}).analyses[0],
            summary=summary,
            evidence=evidence,
            album=Album("analyses/main/", {"figures/overview": gallery.previews["overview"]}),
            findings=findings,
            parts=[part],
        )
        return replace(self, analysis=analysis)
