from pathlib import Path

from vopo.figures.atlas import draw_atlas_by_marker, draw_atlas_by_population, draw_atlas_by_type
from vopo.figures.gallery import open_gallery
from vopo.figures.profiles import draw_population_markers, draw_type_markers
from vopo.figures.settings import FigureStyle
from vopo.files import load
from vopo.populations.records import Atlas, PopulationNames, Populations


def main(populations: Path, names: Path, atlas: Path, style: FigureStyle, folder: Path, previews: Path) -> None:
    found = load(populations, Populations)
    chosen = load(names, PopulationNames)
    cells = load(atlas, Atlas)
    with open_gallery(folder, previews, style) as gallery:
        draw_atlas_by_marker(gallery, cells, found)
        draw_atlas_by_population(gallery, cells, found, chosen)
        draw_atlas_by_type(gallery, cells, found, chosen)
        draw_type_markers(gallery, found, chosen)
        draw_population_markers(gallery, found, chosen)
