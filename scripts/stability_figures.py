from pathlib import Path

from vopo.figures.gallery import open_gallery
from vopo.figures.settings import FigureStyle
from vopo.figures.table_choices import draw_choices
from vopo.figures.table_performance import draw_performance
from vopo.records import load_record
from vopo.tables.records import Stability


def main(stability: Path, outcome: str, style: FigureStyle, folder: Path, previews: Path) -> None:
    found = load_record(stability, Stability)
    with open_gallery(folder, previews, style) as gallery:
        draw_performance(gallery, found, outcome)
        draw_choices(gallery, found, outcome)
