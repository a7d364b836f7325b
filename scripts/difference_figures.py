from pathlib import Path

from vopo.figures.differences import draw_differences
from vopo.figures.gallery import open_gallery
from vopo.figures.sample_map import draw_sample_map
from vopo.figures.settings import FigureStyle
from vopo.files import load
from vopo.populations.findings import Findings
from vopo.populations.quality import Quality
from vopo.populations.records import Populations
from vopo.project.design import Design
from vopo.records import load_record


def main(
    populations: Path,
    findings: Path,
    quality: Path,
    label: str,
    design: Design,
    style: FigureStyle,
    folder: Path,
    previews: Path,
) -> None:
    found = load(populations, Populations)
    with open_gallery(folder, previews, style) as gallery:
        draw_differences(gallery, load_record(findings, Findings), label, design)
        draw_sample_map(gallery, load(quality, Quality), found.samples, design)
