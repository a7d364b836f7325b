from pathlib import Path

from vopo.evaluation.findings import Summary
from vopo.figures.evidence import draw_evidence
from vopo.figures.gallery import open_gallery
from vopo.figures.settings import FigureStyle
from vopo.outcomes.charts import Evidence
from vopo.project.design import Design
from vopo.records import load_record


def main(evidence: Path, summary: Path, design: Design, style: FigureStyle, folder: Path, previews: Path) -> None:
    with open_gallery(folder, previews, style) as gallery:
        draw_evidence(gallery, load_record(evidence, Evidence), load_record(summary, Summary), design)
