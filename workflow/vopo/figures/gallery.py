"""A folder of figures, each with its numbers. The same inputs give the same bytes."""

import gc
import shutil
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from pypdfium2 import PdfDocument

from vopo.figures.groups import Groups, colouring_of
from vopo.figures.layout import lay_out
from vopo.figures.pictures import Preview, Previews, write_png
from vopo.figures.settings import HOUSE, FigureStyle
from vopo.figures.style import dots_per_inch, styled
from vopo.figures.typeface import cover_other_scripts
from vopo.files import write_table
from vopo.outcomes.base import Outcomes
from vopo.outcomes.charts import Scale
from vopo.records import load_record, save_record


@dataclass(frozen=True)
class Gallery:
    folder: Path
    style: FigureStyle
    previews: dict[str, Preview] = field(default_factory=dict)

    def colouring(self, outcomes: Outcomes) -> Groups | Scale:
        return colouring_of(outcomes, self.style)

    def add(self, name: str, figure: Figure, table: pd.DataFrame) -> None:
        """Write NAME.pdf, NAME.png and the numbers behind them as NAME.tsv."""
        self.add_table(name, table)
        pdf = self.folder / f"{name}.pdf"
        dpi = dots_per_inch()
        cover_other_scripts(figure)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from font")  # drawn as a box; the table has the name
            lay_out(figure)
            figure.savefig(pdf, dpi=dpi, metadata={"CreationDate": None})
        gc.collect()  # earlier figures hold large arrays in cycles
        with closing(PdfDocument(pdf)) as document:
            page = document[0]
            write_png(self.folder / f"{name}.png", page, dpi)
            self.previews[name] = Preview.of(page)

    def add_table(self, name: str, table: pd.DataFrame) -> None:
        write_table(self.folder / f"{name}.tsv", table)


@contextmanager
def open_gallery(folder: Path, previews: Path | None = None, style: FigureStyle = HOUSE) -> Iterator[Gallery]:
    """Figures that are made within this have its style."""
    folder.mkdir(parents=True, exist_ok=True)
    gallery = Gallery(folder, style)
    with styled(style):
        yield gallery
    if previews:
        save_record(previews, Previews(gallery.previews))


def join_galleries(parts: Sequence[Path], part_previews: Sequence[Path], folder: Path, previews: Path) -> None:
    """Several jobs share the drawing of one folder, but only one can own it."""
    for part in parts:
        shutil.copytree(part, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*"))
    joined: dict[str, Preview] = {}
    for path in part_previews:
        joined |= load_record(path, Previews).by_name
    save_record(previews, Previews(joined))
