from pathlib import Path

from vopo.evaluation.findings import Summary
from vopo.figures.gallery import open_gallery
from vopo.figures.overview import CellResults, draw_overview, leading_part
from vopo.figures.settings import FigureStyle
from vopo.files import load
from vopo.outcomes.charts import Evidence
from vopo.populations.findings import Findings
from vopo.populations.records import Atlas, Differentiation, PopulationNames, Populations
from vopo.project.design import Design
from vopo.records import load_record


def main(
    evidence: Path,
    summary: Path,
    findings: Path | None,
    populations: list[Path],
    names: list[Path],
    atlases: list[Path],
    differentiations: list[Path],
    design: Design,
    part_designs: dict[str, Design],
    style: FigureStyle,
    folder: Path,
    previews: Path,
) -> None:
    cells = None
    if findings:
        found = load_record(findings, Findings)
        at = list(part_designs).index(leading_part(found))
        cells = CellResults(
            findings=found,
            designs=part_designs,
            populations=load(populations[at], Populations),
            names=load(names[at], PopulationNames),
            atlas=load(atlases[at], Atlas),
            scores=load(differentiations[at], Differentiation),
        )
    with open_gallery(folder, previews, style) as gallery:
        chart = load_record(evidence, Evidence).charts[0]
        draw_overview(gallery, chart, load_record(summary, Summary), design, cells)
