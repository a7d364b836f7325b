from pathlib import Path

from vopo.figures.gallery import open_gallery
from vopo.figures.settings import FigureStyle
from vopo.figures.table_look import draw_heat_map, draw_look
from vopo.outcomes.base import Outcomes
from vopo.records import load_record
from vopo.tables.records import HeatMap, Look


def main(look: Path, heat_map: Path, outcomes: Outcomes, style: FigureStyle, folder: Path, previews: Path) -> None:
    with open_gallery(folder, previews, style) as gallery:
        draw_look(gallery, load_record(look, Look), outcomes.name)
        draw_heat_map(gallery, load_record(heat_map, HeatMap), gallery.colouring(outcomes))
