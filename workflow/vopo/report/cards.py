"""What the card beside the atlas shows of any cell type or population: its profile, and its dots in every test."""

from collections.abc import Iterator, Sequence

import numpy as np

from vopo.arrays import Vector
from vopo.figures.atlas import marker_ranges
from vopo.figures.colours import ACCENT
from vopo.figures.dots import dot_places, joined_samples
from vopo.figures.groups import Groups, colouring_of
from vopo.figures.settings import FigureStyle
from vopo.labels import shorten, shorten_all
from vopo.outcomes.charts import Scale
from vopo.populations.findings import FDR, Difference, Differences, Measure
from vopo.report.numbers import format_number, pack
from vopo.report.populations import shown_rows, test_keys
from vopo.report.records import AnalysisRecords, CohortRecords, PartRecords

MOST_VALUES = 1_500_000
"""Over all analyses. Beyond it, only the rows of the page's tables have their dots."""
_LETTERS_ACROSS = 48
_CODES = 65534

Data = dict[str, object]
"""As JSON for card.js."""


def marker_cards(cohort: CohortRecords) -> list[Data]:
    """With the state markers last."""
    found = cohort.populations
    medians = np.median(cohort.atlas.values, axis=0)
    lows, highs = marker_ranges(cohort.atlas).T
    return [
        {
            "column": at,
            "name": found.markers[at],
            "low": _short(lows[at]),
            "high": _short(highs[at]),
            "usual": _short(medians[at]),
        }
        for at in sorted(range(len(found.markers)), key=lambda column: column in found.state)
    ]


def type_cards(cohort: CohortRecords) -> list[Data]:
    types = cohort.populations.types
    return [
        {
            "id": types.ids[at],
            "tested_as": types.ids[at],
            "label": label,
            "about": f"{_percent(types.mean_frequency[at])} of cells. {types.evidence[at]}",
            "profile": list(map(_short, types.profiles[at])),
        }
        for at, label in enumerate(cohort.names.type_labels)
    ]


def population_cards(cohort: CohortRecords) -> list[Data]:
    found = cohort.populations
    cards: list[Data] = []
    for at, (label, parent) in enumerate(zip(cohort.names.labels, found.population_types, strict=True)):
        is_whole = found.is_whole_type[at]
        place = f"{'All' if is_whole else 'Part'} of {cohort.names.type_labels[parent]}"
        recurrence = f"Found by {found.recurrence[at]:.0%} of the solutions."
        cards.append(
            {
                "id": found.ids[at],
                "tested_as": found.types.ids[parent] if is_whole else found.ids[at],
                "label": label,
                "about": f"{place}, and {_percent(found.mean_frequency[at])} of cells. {recurrence}",
                "profile": list(map(_short, found.profiles[at])),
            }
        )
    return cards


def questions(analyses: Sequence[AnalysisRecords], style: FigureStyle) -> Iterator[Data]:
    """One for each part of each analysis: its samples' places and colours, and its tests."""
    has_room = sum(part.differences.values.size for each in analyses for part in each.parts) <= MOST_VALUES
    for analysis in analyses:
        for part in analysis.parts:
            outcomes = part.design.outcomes
            colouring = colouring_of(outcomes, style)
            places = dot_places(colouring, outcomes)
            rows = part.differences.rows if has_room else shown_rows(part.differences)
            yield _axis(colouring) | {
                "title": analysis.title_of(part),
                "warning": analysis.warning,
                "outcome": shorten(colouring.name, _LETTERS_ACROSS),
                "samples": part.design.samples,
                "places": list(map(_short, places)),
                "joined": [own[np.argsort(places[own])].tolist() for own in joined_samples(outcomes)],
                "tests": [_test(row, analysis, part, colouring) for row in rows],
            }


def _axis(colouring: Groups | Scale) -> Data:
    if isinstance(colouring, Scale):
        margin = 0.05 * np.ptp(colouring.values)
        span = [colouring.values.min() - margin, colouring.values.max() + margin]
        return {"span": list(map(float, span)), "colours": [ACCENT] * len(colouring.values)}
    count = len(colouring.levels)
    return {
        "span": [-0.6, count - 0.4],
        "groups": shorten_all(colouring.levels, max(_LETTERS_ACROSS // count, 3)),
        "colours": [colouring.colours[code] for code in colouring.codes],
    }


def _test(row: Difference, analysis: AnalysisRecords, part: PartRecords, colouring: Groups | Scale) -> Data:
    differences = part.differences
    values = differences.values_of(row)
    low, high = _span(values, from_zero=row.measure is not Measure.STATE and not differences.is_change)
    unit = f"{row.unit}, change" if differences.is_change else row.unit
    groups = colouring.levels if isinstance(colouring, Groups) else []
    return {
        "key": test_keys(analysis.name, [row])[0],
        "cells": row.id,
        "label": f"{unit}, by {colouring.name}{row.place}",
        "unit": shorten(unit.replace(row.parent, "parent") if len(unit) > 24 else unit, 24),
        "span": [low, high],
        "values": pack(np.nan_to_num(np.rint(1 + _CODES * (values - low) / (high - low))), "<u2"),
        "medians": [[groups.index(name), _short(at)] for name, at in row.medians.items() if np.isfinite(at)],
        "says": _describe(row, differences),
    }


def _span(values: Vector, *, from_zero: bool) -> tuple[float, float]:
    known = [*values[np.isfinite(values)].tolist(), *([0.0] if from_zero else [])] or [0.0]
    return min(known), max(known) if max(known) > min(known) else min(known) + 1


def _describe(row: Difference, differences: Differences) -> str:
    test = row.test
    if not test.is_made:
        return "Too few samples have these cells for a test."
    interval = f"95% interval {format_number(test.low)} to {format_number(test.high)}"
    figures = f"{differences.effect_name(row).label} {format_number(test.effect)}, {interval}; FDR {test.fdr:.2g}"
    wording = test.wording if test.passes and test.wording else f"no difference shown at an FDR of {FDR}"
    sentences = [f"{wording[0].upper()}{wording[1:]} ({figures})."]
    if row.course and row.course.passes and row.course.wording:
        sentences.append(f"Over the visits: {row.course.wording} (FDR {row.course.fdr:.2g}).")
    if differences.allowed_for:
        sentences.append(f"Adjusted for {differences.allowed_for}.")
    if not row.is_stable:
        sentences.append("These cells are too poorly defined to make a finding.")
    return " ".join(sentences)


def _percent(share: float) -> str:
    return f"{100 * share:.{0 if share >= 0.1 else 1 if share >= 0.01 else 2}f}%"


def _short(value: float) -> float:
    return float(f"{value:.4g}")
