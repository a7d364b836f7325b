from pathlib import Path

from vopo.figures.gallery import open_gallery
from vopo.figures.settings import FigureStyle
from vopo.figures.table_clusters import draw_against_clusters
from vopo.records import load_record
from vopo.tables.records import AgainstClusters


def main(against: Path, style: FigureStyle, folder: Path, previews: Path) -> None:
    with open_gallery(folder, previews, style) as gallery:
        draw_against_clusters(gallery, load_record(against, AgainstClusters))
