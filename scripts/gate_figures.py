from pathlib import Path

from vopo.figures.gallery import open_gallery
from vopo.figures.settings import FigureStyle
from vopo.figures.sorting import draw_gates
from vopo.records import load_record
from vopo.sorting.records import Strategies


def main(strategies: Path, style: FigureStyle, folder: Path, previews: Path) -> None:
    with open_gallery(folder, previews, style) as gallery:
        draw_gates(gallery, load_record(strategies, Strategies).strategies)
