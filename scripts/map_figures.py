from pathlib import Path

from vopo.figures.gallery import open_gallery
from vopo.figures.outcome_maps import draw_atlas_by_outcome, draw_differentiation, draw_functional_maps
from vopo.figures.settings import FigureStyle
from vopo.files import load
from vopo.populations.findings import FREQUENCIES, Findings
from vopo.populations.records import Atlas, Differentiation, Populations
from vopo.project.design import Design
from vopo.records import load_record


def main(
    populations: Path,
    atlas: Path,
    findings: Path,
    differentiation: Path,
    label: str,
    design: Design,
    style: FigureStyle,
    folder: Path,
    previews: Path,
) -> None:
    found = load(populations, Populations)
    cells = load(atlas, Atlas)
    scores = load(differentiation, Differentiation)
    leading = load_record(findings, Findings).leading_in(label, FREQUENCIES)
    with open_gallery(folder, previews, style) as gallery:
        draw_atlas_by_outcome(gallery, cells, found, design)
        draw_differentiation(gallery, cells, found, scores, leading)
        draw_functional_maps(gallery, cells, found, scores)
