"""The atlas as data for the page's canvas: where each cell is, and a code per cell for each way of colouring it."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from matplotlib.colors import to_hex

from vopo.arrays import Indices, Matrix, Vector
from vopo.figures.atlas import marker_ranges
from vopo.figures.colours import SEQUENTIAL, SIGNED, group_colours, population_colours
from vopo.figures.outcome_maps import (
    NOT_ANALYSED,
    design_rows,
    frequency_score_name,
    level_reach,
    level_score_name,
    reach_of,
)
from vopo.outcomes.charts import Levels, Scale
from vopo.populations.records import FREQUENCY, STATE, Differentiation
from vopo.report.findings import AnalysisFindings, CohortFindings

MOST_CELLS = 20_000
MOST_CODES = 3_000_000
"""Over all layers, so that many markers and analyses mean fewer cells rather than a page too large to email."""
_SHADES = 64
_GRID = 65535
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
    note: str = ""


def atlas_data(cohort: CohortFindings, analyses: Sequence[AnalysisFindings]) -> dict[str, object]:
    """As JSON for atlas.js."""
    groups = _layers_by_group(cohort, analyses)
    shown = min(MOST_CELLS, MOST_CODES // sum(map(len, groups.values())))  # the cells are in random order
    coordinates = cohort.atlas.coordinates
    middle = (coordinates.min(axis=0) + coordinates.max(axis=0)) / 2
    places = 0.5 + (coordinates[:shown] - middle) / (np.ptp(coordinates, axis=0).max() or 1)
    shades = np.linspace(0, 1, _SHADES)
    return {
        "cells": len(places),
        "places": _pack(np.rint(places * _GRID), "<u2"),
        "scales": {name: [to_hex(colour) for colour in scale(shades)] for name, scale in _SCALES.items()},
        "layers": [
            vars(layer)
            | {"group": group, "codes": _pack(layer.codes[:shown], "u1" if layer.codes.max() < 256 else "<u2")}
            for group, layers in groups.items()
            for layer in layers
        ],
    }


def _layers_by_group(cohort: CohortFindings, analyses: Sequence[AnalysisFindings]) -> dict[str, list[Layer]]:
    atlas = cohort.atlas
    labels = cohort.names.labels
    members = cohort.populations.labels[atlas.centers]
    groups = {"Cells": [Layer("Population", members + 1, labels, population_colours(len(labels)))]}
    for analysis in analyses:
        if analysis.scores:
            scores = _score_layers(analysis.scores, cohort.populations.state_markers, analysis)
            groups[f"{analysis.name} ({analysis.verdict})"] = [_outcome_layer(cohort, analysis), *scores]
    groups["Markers"] = [
        _shaded(marker, values, low, high, unit="Transformed intensity")
        for marker, values, (low, high) in zip(
            cohort.populations.markers, atlas.values.T, marker_ranges(atlas), strict=True
        )
    ]
    return groups


def _outcome_layer(cohort: CohortFindings, analysis: AnalysisFindings) -> Layer:
    rows = design_rows(cohort.atlas, cohort.populations, analysis.design)
    match analysis.portrayal.colouring():
        case Levels(name, levels, codes):
            note = "A class with more samples has more cells here."
            layer = Layer(name, codes[rows] + 1, levels, group_colours(len(levels)), note=note)
        case Scale(name, values):
            layer = _shaded(name, values[rows], values.min(), values.max(), unit=name)
    return replace(layer, codes=np.where(rows == NOT_ANALYSED, 0, layer.codes))


def _score_layers(scores: Differentiation, state_markers: Sequence[str], analysis: AnalysisFindings) -> Iterator[Layer]:
    warning = "" if analysis.is_signal else f"Verdict: {analysis.verdict}. These colours are not findings."

    def signed(label: str, values: Vector, reach: float, unit: str) -> Layer:
        layer = _shaded(label, values, -reach, reach, unit=unit)
        return replace(layer, scale="signed", note=f"Above 0: {scores.rising}. {warning}")

    unit = frequency_score_name(scores)
    sizes = scores.unsigned[:, FREQUENCY]
    yield replace(
        _shaded("Difference in frequency, unsigned", sizes, 0, reach_of(sizes, scores), unit=unit), note=warning
    )
    frequencies = scores.signed[:, FREQUENCY]
    yield signed("Difference in frequency", frequencies, reach_of(frequencies, scores), unit)
    if state_markers:
        levels = scores.signed[:, STATE]
        reach = level_reach(scores)
        for marker, values in zip(state_markers, levels.T, strict=True):
            yield signed(f"Difference in {marker}", values, reach, level_score_name(scores))


def _shaded(label: str, values: Vector, low: float, high: float, *, unit: str) -> Layer:
    shades = np.rint(np.clip((values - low) / (high - low or 1), 0, 1) * (_SHADES - 1))
    ends = [f"{end:z.3g}" for end in (low, high)]
    return Layer(label, np.nan_to_num(shades + 1), scale="sequential", ends=ends, unit=unit)


def _pack(numbers: Matrix, kind: str) -> str:
    return b64encode(numbers.astype(kind).tobytes()).decode()
