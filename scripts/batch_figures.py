from pathlib import Path

from vopo.correction.findings import BatchEffects
from vopo.figures.densities import draw_batch_densities
from vopo.figures.gallery import open_gallery
from vopo.figures.settings import FigureStyle
from vopo.records import load_record


def main(effects: Path, style: FigureStyle, folder: Path, previews: Path) -> None:
    densities = load_record(effects, BatchEffects).densities
    with open_gallery(folder, previews, style) as gallery:
        if densities:
            draw_batch_densities(gallery, densities)
