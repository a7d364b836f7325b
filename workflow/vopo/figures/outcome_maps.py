"""The atlas by outcome, and by differentiation score."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from vopo.arrays import Indices, Matrix
from vopo.features.rows import rows_of
from vopo.figures.canvas import NO_CELL, Maps, as_bytes, numbered, paint
from vopo.figures.colours import FAINT, SEQUENTIAL, SIGNED, colour_scale
from vopo.figures.gallery import Gallery
from vopo.figures.groups import Groups
from vopo.labels import class_label, shorten, shorten_all
from vopo.outcomes.charts import Scale
from vopo.outcomes.levels import number_levels
from vopo.populations.findings import Difference
from vopo.populations.records import FREQUENCY, STATE, Atlas, Differentiation, Populations
from vopo.project.design import Design

NOT_ANALYSED = -1

_SCORE_NAMES = {
    "rank_sum": "−log₁₀ p, rank-sum",
    "signed_rank": "−log₁₀ p, signed-rank",
    "fold_change": "log₂ fold change",
    "correlation": "Spearman correlation",
}
# The colour scale reaches at least this far, so that noise is not stretched to look like signal.
_LEAST_REACH = {"rank_sum": 2, "signed_rank": 2, "fold_change": 1, "correlation": 0.5}
_LEAST_SHIFT = 0.5


def design_rows(atlas: Atlas, populations: Populations, design: Design) -> Indices:
    """Each cell's sample as a row of the design, or NOT_ANALYSED."""
    rows = np.full(len(populations.samples), NOT_ANALYSED)
    rows[rows_of(design.samples, populations.samples)] = np.arange(len(design.samples))
    return rows[atlas.owners]


def signed_score_name(scores: Differentiation) -> str:
    name = _SCORE_NAMES[scores.statistic]
    return f"Signed {name}" if name.startswith("−log") else name


def unsigned_score_name(scores: Differentiation) -> str:
    return f"{_SCORE_NAMES[scores.statistic]}, in either direction"


def level_score_name(scores: Differentiation) -> str:
    of_statistic = "Shift in mean level" if scores.statistic == "fold_change" else signed_score_name(scores)
    return scores.level_unit or of_statistic


def reach_of(values: Matrix, scores: Differentiation) -> float:
    """The far end of the colour scale."""
    return max(float(np.quantile(np.abs(values), 0.9995)), _LEAST_REACH[scores.statistic])


def level_reach(scores: Differentiation) -> float:
    """That of all state markers, which share one scale."""
    levels = scores.signed[:, STATE]
    return max(float(np.abs(levels).max()), _LEAST_SHIFT) if scores.level_unit else reach_of(levels, scores)


def draw_atlas_by_outcome(gallery: Gallery, atlas: Atlas, populations: Populations, design: Design) -> None:
    rows = design_rows(atlas, populations, design)
    match gallery.colouring(design.outcomes):
        case Groups() as levels:
            maps, outcomes = _map_levels(atlas, populations, levels, rows, design.batches)
        case Scale() as scale:
            maps, outcomes = _map_scale(atlas, populations, scale, rows)
    maps.add_to(gallery, "atlas_groups", outcomes.to_frame("outcome"))


def draw_differentiation(
    gallery: Gallery, atlas: Atlas, populations: Populations, scores: Differentiation, leading: Sequence[Difference]
) -> None:
    maps = Maps.in_grid(atlas, populations, 2, footer=0.62)
    left, right = maps.squares

    unsigned = scores.unsigned[:, FREQUENCY]
    scale = colour_scale(SEQUENTIAL, 0, reach_of(unsigned, scores))
    maps.show_values(left, unsigned, scale)
    maps.title(left, "Where frequencies differ")
    maps.board.colour_bar(scale, 0.25, unsigned_score_name(scores) + "\n")

    signed = scores.signed[:, FREQUENCY]
    reach = reach_of(signed, scores)
    scale = colour_scale(SIGNED, -reach, reach)
    maps.show_values(right, signed, scale)
    maps.title(right, "In which direction")
    maps.board.colour_bar(scale, 0.75, _with_direction(signed_score_name(scores), scores))

    subsets = numbered("C", populations.types.labels[atlas.centers]) | numbered("P", populations.labels[atlas.centers])
    numbers = [row.label.split()[0] for row in leading]
    maps.number({number: subsets[number] for number in numbers if number in subsets})
    maps.add_to(gallery, "differentiation", pd.DataFrame({"unsigned": unsigned, "signed": signed}))


def draw_functional_maps(gallery: Gallery, atlas: Atlas, populations: Populations, scores: Differentiation) -> None:
    if not populations.state_markers:
        return
    signed = scores.signed[:, STATE]
    reach = level_reach(scores)
    scale = colour_scale(SIGNED, -reach, reach)
    maps = Maps.in_grid(atlas, populations, len(populations.state), footer=0.62)
    for square, marker, values in zip(maps.squares, populations.state_markers, signed.T, strict=True):
        maps.show_values(square, values, scale)
        maps.title_with_marker(square, marker)
    maps.board.colour_bar(scale, 0.5, _with_direction(level_score_name(scores), scores))
    maps.add_to(gallery, "functional_maps", pd.DataFrame(signed, columns=populations.state_markers))


def _map_levels(
    atlas: Atlas, populations: Populations, levels: Groups, rows: Indices, batches: Sequence[str]
) -> tuple[Maps, pd.Series]:
    """Each level shows equally many cells, or the one with more samples would look denser everywhere."""
    count = len(levels.levels)
    codes = np.where(rows == NOT_ANALYSED, NOT_ANALYSED, levels.codes[rows])
    members = _equally_many(codes, count, number_levels(batches)[rows]) if batches else []
    if not any(map(len, members)):  # no batch holds every level
        members = _equally_many(codes, count, np.zeros_like(codes))
    fewest = max(map(len, members))

    maps = Maps.in_grid(atlas, populations, count, footer=0.15)
    room = round(maps.squares[0].side * 14)
    titles = shorten_all([class_label(levels.name, name) for name in levels.levels], room)
    others = np.where(maps.canvas.top == NO_CELL, NO_CELL, 0)
    for square, name, cells, colour in zip(maps.squares, titles, members, levels.colours, strict=True):
        layers = np.where(maps.canvas.on_top(cells) == NO_CELL, others, 1)
        maps.board.fill(square, paint(as_bytes([FAINT, colour]), layers))
        maps.title(square, name, size=8)
    maps.board.write(maps.board.width - 0.04, maps.board.height - 0.04, f"{fewest:,} cells each", size=6, ha="right")
    shown = np.sort(np.concatenate(members))
    return maps, pd.Series(np.array(levels.levels)[codes[shown]], shown)


def _equally_many(codes: Indices, count: int, batches: Indices) -> list[Indices]:
    """Each level's cells, as many from each batch as every other's, so that no batch passes for a level."""
    members: list[list[Indices]] = [[] for _ in range(count)]
    present = np.isin(np.arange(count), codes)
    for batch in np.unique(batches):
        cells = [np.flatnonzero((codes == code) & (batches == batch)) for code in range(count)]
        fewest = min((len(own) for own, has_any in zip(cells, present, strict=True) if has_any), default=0)
        for taken, own in zip(members, cells, strict=True):
            taken.append(own[:fewest])
    return [np.sort(np.concatenate(taken)) for taken in members]


def _map_scale(atlas: Atlas, populations: Populations, outcome: Scale, rows: Indices) -> tuple[Maps, pd.Series]:
    shown = np.flatnonzero(rows != NOT_ANALYSED)
    values = outcome.values[rows]
    scale = colour_scale(SEQUENTIAL, outcome.values.min(), outcome.values.max())
    maps = Maps.in_grid(atlas, populations, 1, footer=0.45)
    maps.board.fill(maps.squares[0], paint(scale.to_rgba(values, bytes=True), maps.canvas.on_top(shown)))
    maps.board.colour_bar(scale, 0.5, shorten(outcome.name))
    return maps, pd.Series(values[shown], shown)


def _with_direction(name: str, scores: Differentiation) -> str:
    return f"{name}\nabove 0: {shorten(scores.rising, 56)}"
