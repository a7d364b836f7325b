"""How the frequencies and state markers of one tube's cell types and populations differ with an outcome."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from vopo.arrays import Indices, Matrix
from vopo.cell_types.drafts import DOUBLETS
from vopo.evaluation.equal_cells import cell_limit
from vopo.evaluation.findings import in_words
from vopo.evaluation.nuisance import Nuisance
from vopo.features.rows import rows_of, values_for
from vopo.outcomes.contrasts import ERROR, Contrast
from vopo.outcomes.linear import orthonormal, slopes
from vopo.populations.comparisons import Comparisons, Inquiry
from vopo.populations.courses import FollowUp
from vopo.populations.findings import NO_DIRECTION, Comparison, Difference, Differences, Measure, Subset
from vopo.populations.measures import Measures
from vopo.populations.records import PopulationNames, Populations
from vopo.populations.restatements import Place, Restatement, restatements
from vopo.project.design import Design
from vopo.project.visits import Visits

STABLE = 0.5
"""The least recurrence of cells that can make a finding."""


@dataclass(frozen=True)
class Tested:
    """One part's differences under the drafted names, before they are ranked with those of the others."""

    part: str
    differences: Differences
    restatements: list[tuple[int, int]]
    """Pairs of columns, of which the first restates the second."""
    course_restatements: list[tuple[int, int]]

    def named(self, names: PopulationNames) -> Self:
        rows = [
            replace(row, name=names.type_names[row.cell_type])
            if row.population is None
            else replace(row, name=names.names[row.population], parent=names.types_of_populations[row.population])
            for row in self.differences.rows
        ]
        return replace(self, differences=replace(self.differences, rows=rows))


def compare_populations(
    populations: Populations,
    design: Design,
    importance: Matrix,
    *,
    visits: Visits | None = None,
    part: str = "cells",
    source: str = "cells",
) -> Tested:
    """`importance` is subsets x measures, as in `Measures`."""
    measures = Measures.of(populations)
    shape = measures.applies.shape
    contrast = design.outcomes.contrast()
    nuisance = Nuisance.of(design)
    follow_up = FollowUp.of(visits, design.outcomes, nuisance.matrix) if visits else None
    inquiry, allowed_for = ask(design, visits)

    def of_design(values: Matrix) -> Matrix:
        return values_for(design, values, populations.samples)

    # a rare population is 0 in most small samples, which ranks them low whatever its true share
    limit = cell_limit(design, dict(zip(populations.samples, populations.cells.tolist(), strict=True)))
    tested = of_design(Measures.of(populations, limit).scaled)
    found = inquiry.compare(tested, measures)
    shown = _Shown(measures, design, populations.samples)
    values = shown.without(inquiry.nuisance, keeping=design.outcomes.targets())
    medians = contrast.group_medians(values)
    unadjusted = shown.as_measured() if allowed_for else None
    unadjusted_medians = {} if unadjusted is None else contrast.group_medians(unadjusted)
    found = _agreeing_with(medians, found, design)
    repeated = restatements(measures, found.p_value, lambda values: inquiry.trends(of_design(values)))

    courses: dict[Place, Comparison] = {}
    repeated_courses = []
    if follow_up and follow_up.spans:
        changes, clearest = follow_up.compare(tested, measures)
        courses = _courses(changes, clearest, follow_up.spans, contrast)
        repeated_courses = restatements(measures, changes.p_value, lambda values: follow_up.trends(of_design(values)))

    subsets = _subsets(measures, populations, part, source)
    kinds = [Measure.SHARE, Measure.SHARE_OF_PARENT, *(Measure.STATE for _ in populations.state_markers)]
    markers = ["", "", *populations.state_markers]
    rows = [
        Difference(
            **vars(subsets[subset]),
            measure=kinds[measure],
            marker=markers[measure],
            column=column,
            test=_comparison(found, (subset, measure), contrast),
            course=courses.get((subset, measure)),
            medians={group: float(each[column]) for group, each in medians.items()},
            unadjusted_medians={group: float(each[column]) for group, each in unadjusted_medians.items()},
            importance=float(importance[subset, measure]),
        )
        for column, (subset, measure) in enumerate(np.ndindex(shape))
        if measures.applies[subset, measure] or kinds[measure] is Measure.SHARE
    ]
    over_visits = None
    if follow_up:
        adjusted = shown.without(nuisance.matrix, keeping=follow_up.groups_at_visits)
        over_visits = follow_up.summarise(adjusted, design.subjects)
    differences = Differences(
        source=source,
        samples=design.samples,
        rows=rows,
        values=values.astype(np.float32),
        unadjusted_values=None if unadjusted is None else unadjusted.astype(np.float32),
        test=contrast.describe_test(),
        allowed_for=in_words(allowed_for),
        has_batches=bool(design.batch_columns),
        is_crowded=bool(found.is_crowded.any()),
        effect_method=contrast.effect_method,
        comparison=contrast.describe_effect(),
        frequency_effect=contrast.frequency_effect,
        level_effect=contrast.level_effect,
        is_change=bool(design.baselines),
        courses=over_visits,
    )
    return Tested(part, differences, _as_columns(repeated, shape), _as_columns(repeated_courses, shape))


def ask(design: Design, visits: Visits | None) -> tuple[Inquiry, list[str]]:
    """The design's inquiry, and the names of what it allows for."""
    nuisance = Nuisance.of(design)
    if visits and (attendance := FollowUp.of(visits, design.outcomes, nuisance.matrix).attendance) is not None:
        names = list(dict.fromkeys([*nuisance.names, visits.column]))
        return Inquiry(design.outcomes, np.hstack([nuisance.matrix, attendance])), names
    return Inquiry(design.outcomes, nuisance.matrix), nuisance.names


@dataclass(frozen=True)
class _Shown:
    """The design's samples x all measures side by side, in percent or as levels, and less any baselines."""

    measures: Measures
    design: Design
    samples: Sequence[str]

    def as_measured(self) -> Matrix:
        return self._less(np.zeros(1))

    def without(self, nuisance: Matrix, *, keeping: Matrix) -> Matrix:
        """As if every sample were of the average batch. What cannot be told from the terms to keep stays in."""
        tested = values_for(self.design, self.measures.scaled, self.samples)
        fitted = np.zeros_like(tested)
        wanted = np.full(tested.shape[1:], nuisance.shape[1] > 1)
        for places, columns, _ in Inquiry(self.design.outcomes, nuisance).by_presence(tested, wanted):
            present = ~np.isnan(tested[:, places[0][0], places[1][0]])
            known = orthonormal(nuisance[present] - nuisance[present].mean(axis=0))
            kept = np.column_stack([np.ones(len(columns)), keeping[present]])
            fitted[np.flatnonzero(present)[:, None], *places] = known @ slopes(known, columns, kept)
        return self._less(fitted)

    def _less(self, fitted: Matrix) -> Matrix:
        scaled = self.measures.scaled
        shown = self.measures.unscaled(scaled[rows_of(self.design.samples, self.samples)] - fitted)
        if self.design.baselines:
            shown -= self.measures.unscaled(scaled[rows_of(self.design.baselines, self.samples)])
        return shown.reshape(len(shown), -1)


def _agreeing_with(medians: dict[str, Matrix], found: Comparisons, design: Design) -> Comparisons:
    """No direction is given that the classes' medians contradict.

    The exception is a clear difference within pairs or since baselines, since the medians are not what those compare.
    """
    if not design.outcomes.class_sizes():
        return found
    by_class = np.array(list(medians.values())).reshape(len(medians), *found.sign.shape)
    is_named = np.array([found.group == group for group in medians])
    beyond = found.sign * (np.where(is_named, by_class, 0).sum(axis=0) - by_class)
    contradicted = (beyond < 0).any(axis=0) & ~(beyond > 0).any(axis=0)
    if design.baselines or any(design.outcomes.contrast().varies_within_subjects()):
        contradicted &= found.p_value > ERROR
    return replace(found, sign=np.where(contradicted, 0, found.sign))


def _subsets(measures: Measures, populations: Populations, part: str, source: str) -> list[Subset]:
    types = populations.types
    is_sound = [name.casefold() != DOUBLETS for name in types.drafted_names]
    of_types = [
        Subset(
            part=part,
            source=source,
            cell_type=at,
            population=None,
            id=types.ids[at],
            name=types.drafted_names[at],
            parent=types.lineages[at],
            is_stable=bool(is_sound[at] and types.recurrence[at] >= STABLE),
            is_named=bool(types.is_named[at]),
            place="",
        )
        for at in range(measures.type_count)
    ]
    wholes = [of_types[at] for at in populations.population_types]
    return of_types + [
        replace(
            wholes[at],
            population=at,
            id=populations.ids[at],
            name=populations.drafted_names[at],
            parent=wholes[at].name,
            is_stable=bool(is_sound[wholes[at].cell_type] and populations.recurrence[at] >= STABLE),
        )
        for at in measures.populations.tolist()
    ]


def _comparison(found: Comparisons, place: Place, contrast: Contrast) -> Comparison:
    sign = found.sign[place]
    return Comparison(
        direction=contrast.direction(sign, found.group[place]) if sign else NO_DIRECTION,
        wording=contrast.wording(sign, found.group[place]) if sign else "",
        effect=float(found.effect[place]),
        low=float(found.low[place]),
        high=float(found.high[place]),
        p_value=float(found.p_value[place]),
        unadjusted_p_value=float(found.unadjusted_p_value[place]),
    )


def _courses(
    changes: Comparisons, clearest: Indices, spans: Sequence[str], contrast: Contrast
) -> dict[Place, Comparison]:
    courses = {}
    for subset, measure in np.ndindex(clearest.shape):
        course = _comparison(changes, (subset, measure), contrast)
        if course.wording:
            change = f"change {spans[int(clearest[subset, measure])]}"
            course = replace(course, direction=f"{change} {course.direction}", wording=f"{change} {course.wording}")
        courses[subset, measure] = course
    return courses


def _as_columns(pairs: Iterable[Restatement], shape: tuple[int, ...]) -> list[tuple[int, int]]:
    width = shape[1]
    return [(first[0] * width + first[1], second[0] * width + second[1]) for first, second in pairs]
