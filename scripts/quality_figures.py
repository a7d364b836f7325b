from pathlib import Path

from vopo.clustering.settings import Cohort
from vopo.figures.gallery import open_gallery
from vopo.figures.quality import draw_cell_counts, draw_marker_distributions
from vopo.files import load
from vopo.populations.quality import EventCounts, Quality


def main(counts: Path, quality: Path, cohort: Cohort, folder: Path, previews: Path) -> None:
    with open_gallery(folder, previews) as gallery:
        draw_cell_counts(gallery, load(counts, EventCounts))
        draw_marker_distributions(gallery, load(quality, Quality), cohort)
