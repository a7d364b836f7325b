from pathlib import Path

from vopo.cells.cleaning.views import GateViews
from vopo.clustering.settings import Cohort
from vopo.correction.settings import Grouping
from vopo.figures.cleaning import draw_clean_up
from vopo.figures.densities import draw_marker_distributions
from vopo.figures.gallery import open_gallery
from vopo.figures.quality import draw_cell_counts
from vopo.figures.settings import FigureStyle
from vopo.files import load
from vopo.populations.quality import EventCounts, Quality


def main(
    counts: Path,
    centers: list[Path],
    quality: Path,
    cohort: Cohort,
    groupings: list[Grouping],
    style: FigureStyle,
    folder: Path,
    previews: Path,
) -> None:
    counted = load(counts, EventCounts)
    with open_gallery(folder, previews, style) as gallery:
        draw_cell_counts(gallery, counted)
        draw_clean_up(gallery, counted, {row: load(centers[row], GateViews) for row in counted.to_inspect()})
        draw_marker_distributions(gallery, load(quality, Quality), cohort, next(iter(groupings), None))
