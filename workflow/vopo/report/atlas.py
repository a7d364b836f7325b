"""The atlases as data for the page's canvas: where each cell is, and a code per cell for each way of colouring it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from matplotlib.colors import to_hex

from vopo.arrays import Indices, Vector
from vopo.figures.atlas import marker_ranges
from vopo.figures.canvas import badge_places, numbered
from vopo.figures.colours import SEQUENTIAL, SIGNED
from vopo.figures.groups import Groups, colouring_of
from vopo.figures.outcome_maps import (
    NOT_ANALYSED,
    design_rows,
    level_reach,
    level_score_name,
    reach_of,
    signed_score_name,
    unsigned_score_name,
)
from vopo.figures.palettes import many_colours
from vopo.figures.settings import FigureStyle
from vopo.labels import class_label
from vopo.outcomes.charts import Scale
from vopo.populations.records import FREQUENCY, STATE
from vopo.report.cards import Data, marker_cards, population_cards, questions, type_cards
from vopo.report.numbers import pack
from vopo.report.records import AnalysisRecords, CohortRecords, PartRecords

MOST_CELLS = 20_000
MOST_CODES = 3_000_000
"""Over all layers, so that many markers and analyses mean fewer cells rather than a page too large to email."""
_SHADES = 64
_GRID = 65535
_BADGE_ROOM = 0.06
_SCALES = {"sequential": SEQUENTIAL, "signed": SIGNED}


@dataclass(frozen=True)
class Layer:
    """It has either levels with their colours, or a scale with its ends and unit. Its fields are atlas.js's."""

    label: str
    codes: Indices
    """Counted from 1, with 0 for a cell without a value."""
    levels: list[str] | None = None
    colours: list[str] | None = None
    scale: str | None = None
    ends: list[str] | None = None
    unit: str | None = None
    missing: str = "No value"
    """What the key calls the cells of code 0."""
    note: str = ""


def atlas_data(cohorts: Sequence[CohortRecords], analyses: Sequence[AnalysisRecords], style: FigureStyle) -> Data:
    """As JSON for atlas.js."""
    layers = [_layers_by_group(cohort, analyses, style) for cohort in cohorts]
    shown = min(MOST_CELLS, MOST_CODES // sum(len(group) for groups in layers for group in groups.values()))
    shades = np.linspace(0, 1, _SHADES)
    return {
        "scales": {name: [to_hex(colour) for colour in scale(shades)] for name, scale in _SCALES.items()},
        "tubes": [_tube(cohort, groups, shown) for cohort, groups in zip(cohorts, layers, strict=True)],
        "questions": list(questions(analyses, style)),
    }


def _tube(cohort: CohortRecords, groups: dict[str, list[Layer]], shown: int) -> Data:
    """The atlas's cells are in random order, so the first are a fair sample."""
    coordinates = cohort.atlas.coordinates
    middle = (coordinates.min(axis=0) + coordinates.max(axis=0)) / 2
    places = 0.5 + np.array([1, -1]) * (coordinates[:shown] - middle) / (np.ptp(coordinates, axis=0).max() or 1)
    types = numbered("C", cohort.populations.types.labels[cohort.atlas.centers[:shown]])
    badges = badge_places(places, types, room=_BADGE_ROOM)
    return {
        "cells": len(places),
        "places": pack(np.rint(places * _GRID), "<u2"),
        "badges": {number: place.clip(0.02, 0.98).round(3).tolist() for number, place in badges.items()},
        "markers": marker_cards(cohort),
        "subsets": [type_cards(cohort), population_cards(cohort)],
        "layers": [
            vars(layer)
            | {"group": group, "codes": pack(layer.codes[:shown], "u1" if layer.codes.max() < 256 else "<u2")}
            for group, layers in groups.items()
            for layer in layers
        ],
    }


def _layers_by_group(
    cohort: CohortRecords, analyses: Sequence[AnalysisRecords], style: FigureStyle
) -> dict[str, list[Layer]]:
    atlas = cohort.atlas
    found = cohort.populations
    groups = {
        "Cells": [
            _named("Cell type", found.types.labels[atlas.centers], cohort.names.type_labels),
            _named("Population", found.labels[atlas.centers], cohort.names.labels),
        ]
    }
    parts = [(analysis, part) for analysis in analyses for part in analysis.parts if part.source == cohort.source]
    for analysis, part in parts:
        title = analysis.title_of(part)
        # a closed menu shows a layer's label without its group's
        whose = f" ({title})" if len(parts) > 1 else ""
        layers = [_outcome_layer(cohort, part, style), *_score_layers(cohort, part, analysis.warning)]
        groups[f"{title} ({analysis.verdict})"] = [replace(layer, label=layer.label + whose) for layer in layers]
    groups["Markers"] = [
        _shaded(marker, values, low, high, unit=f"{marker}, transformed")
        for marker, values, (low, high) in zip(found.markers, atlas.values.T, marker_ranges(atlas), strict=True)
    ]
    return groups


def _named(label: str, members: Indices, names: list[str]) -> Layer:
    return Layer(label, members + 1, names, many_colours(len(names)))


def _outcome_layer(cohort: CohortRecords, part: PartRecords, style: FigureStyle) -> Layer:
    rows = design_rows(cohort.atlas, cohort.populations, part.design)
    match colouring_of(part.design.outcomes, style):
        case Groups(name, levels, codes, colours):
            labels = [class_label(name, level) for level in levels]
            layer = Layer(name, codes[rows] + 1, labels, colours, note="A class with more samples has more cells here.")
        case Scale(name, values):
            layer = _shaded(name, values[rows], values.min(), values.max(), unit=name)
    missing = "No outcome, or not in this analysis"
    return replace(layer, codes=np.where(rows == NOT_ANALYSED, 0, layer.codes), missing=missing)


def _score_layers(cohort: CohortRecords, part: PartRecords, warning: str) -> Iterator[Layer]:
    scores = part.scores

    def signed(label: str, values: Vector, reach: float, unit: str) -> Layer:
        layer = _shaded(label, values, -reach, reach, unit=unit)
        return replace(layer, scale="signed", note=f"Above 0: {scores.rising}. {warning}")

    frequencies = scores.signed[:, FREQUENCY]
    yield signed("Difference in frequency", frequencies, reach_of(frequencies, scores), signed_score_name(scores))
    sizes = scores.unsigned[:, FREQUENCY]
    either_way = _shaded(
        "Where frequencies differ", sizes, 0, reach_of(sizes, scores), unit=unsigned_score_name(scores)
    )
    yield replace(either_way, note=warning)
    for marker, values in zip(cohort.populations.state_markers, scores.signed[:, STATE].T, strict=True):
        yield signed(f"Difference in {marker}", values, level_reach(scores), f"{marker}: {level_score_name(scores)}")


def _shaded(label: str, values: Vector, low: float, high: float, *, unit: str) -> Layer:
    shades = np.rint(np.clip((values - low) / (high - low or 1), 0, 1) * (_SHADES - 1))
    decimals = max(0, 2 - int(np.floor(np.log10(high - low or 1))))
    ends = [f"{round(float(end), decimals):z,.10g}" for end in (low, high)]
    return Layer(label, np.nan_to_num(shades + 1), scale="sequential", ends=ends, unit=unit)
