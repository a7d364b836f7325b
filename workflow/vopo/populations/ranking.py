"""One list of findings from all of an analysis's tests, with one false discovery rate."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf, isnan, log

import numpy as np

from vopo.arrays import Vector
from vopo.populations.differences import Tested
from vopo.populations.findings import FDR, Comparison, Difference, Findings, Measure

LESSER = 0.1
"""The weight of a test of unstable cells, and of a state marker in less than a whole type."""
COURSE = 0.5
"""The weight of the tests of courses, beside those of differences."""


@dataclass(frozen=True)
class _Hypothesis:
    row: Difference
    is_course: bool
    size: float
    """Of the effect, as the natural logarithm of a ratio. A shift on the transformed scale is about that."""

    @property
    def test(self) -> Comparison:
        return self.row.course if self.is_course and self.row.course else self.row.test

    @property
    def key(self) -> tuple[str, int, bool]:
        return self.row.part, self.row.column, self.is_course

    @property
    def can_lead(self) -> bool:
        return self.row.is_stable and bool(self.test.wording)

    @property
    def precedence(self) -> tuple[float, ...]:
        """Rank tests tie often in small studies. Then named cells come first, then whole types, then larger effects."""
        p_values = [float(f"{p_value:.9g}") for p_value in (self.test.p_value, self.test.unadjusted_p_value)]
        return *p_values, not self.row.is_named, self.row.population is not None, -self.size


def rank_findings(parts: Sequence[Tested]) -> Findings:
    hypotheses = sorted((each for part in parts for each in _hypotheses(part)), key=lambda each: each.precedence)
    restated = _restated(hypotheses, parts)
    p_values = np.array([each.test.p_value for each in hypotheses])
    weights = _weights(hypotheses)
    weighted = null_share(p_values, weights) * p_values / weights
    folded_from = [
        min((weighted[other] for other in others), default=inf) if each.can_lead else 0
        for each, others in zip(hypotheses, restated, strict=True)
    ]
    rates = np.clip(focused_rates(weighted, np.array(folded_from)), p_values, 1)
    passes = rates <= FDR
    standing = [at for at, each in enumerate(hypotheses) if each.can_lead and not passes[restated[at]].any()]
    findings = [at for at in standing if passes[at]]
    # short of a finding, a lead still gives way to the level that explains it, if that has any evidence
    candidates = [at for at in standing if not passes[at] and not (p_values[restated[at]] <= FDR).any()]
    leads = findings + _further_leads(candidates, findings, restated)

    rate_of = dict(zip((each.key for each in hypotheses), rates.tolist(), strict=True))
    rank_of = {hypotheses[at].key[:2]: rank for rank, at in enumerate(findings, start=1)}
    differences = {}
    for part in parts:
        rows = [_rated(row, rate_of, rank_of, names_part=len(parts) > 1) for row in part.differences.rows]
        places = {each.row.column: at for at, each in enumerate(hypotheses) if each.key[::2] == (part.part, False)}
        rows.sort(key=lambda row: (row.rank or inf, not row.is_stable, places.get(row.column, inf)))
        differences[part.part] = replace(part.differences, rows=rows)
    row_at = {(row.part, row.column): at for each in differences.values() for at, row in enumerate(each.rows)}
    keys = dict.fromkeys(hypotheses[at].key[:2] for at in leads)
    return Findings(differences, [(key[0], row_at[key]) for key in keys])


def focused_rates(weighted: Vector, folded_from: Vector) -> Vector:
    """Each test's false discovery rate, from its p-value over its weight; the weights add up to 1.

    This is Benjamini and Hochberg's procedure, but it divides by the findings that are listed at a threshold and not by
    the tests that pass it (Focused BH, Katsevich et al. 2023). Otherwise one real change, restated a
    dozen times, would loosen the threshold as a dozen findings would. A test is listed from its own threshold
    until the one that it is `folded_from`.
    """
    thresholds = np.sort(weighted)
    passed = np.searchsorted(thresholds, thresholds, "right")
    folded = np.searchsorted(np.sort(np.maximum(weighted, folded_from)), thresholds, "right")
    rates = np.minimum.accumulate((thresholds / np.maximum(passed - folded, 1))[::-1])[::-1]
    return np.minimum(rates[np.searchsorted(thresholds, weighted)], 1)


def null_share(p_values: Vector, weights: Vector) -> float:
    """Storey's cautious estimate of the weight of the tests that have nothing to find.

    A rank test of 8 pairs cannot give less than 0.008, so without it a stimulation that moves a third of all measures
    would have no finding. Counting from the level of the test, and not from 0.5, is safer where tests correlate.
    """
    return float(weights.max(initial=0) + weights[p_values > FDR].sum()) / (1 - FDR)


def _hypotheses(part: Tested) -> list[_Hypothesis]:
    def size(row: Difference, effect: float) -> float:
        if isnan(effect):
            return 0
        if part.differences.effect_name(row).is_ratio:
            return abs(log(effect))
        return abs(effect) * (1 if row.measure is Measure.STATE else log(2))

    return [
        _Hypothesis(row, is_course, size(row, test.effect))
        for row in part.differences.rows
        for is_course, test in ((False, row.test), (True, row.course))
        if test and test.is_made
    ]


def _weights(hypotheses: Sequence[_Hypothesis]) -> Vector:
    """A part's frequencies together weigh as much as its state markers, of which there are far more."""
    families = [(each.row.part, each.row.measure is Measure.STATE, each.is_course) for each in hypotheses]
    own = [
        1 if row.is_stable and (row.population is None or row.measure is not Measure.STATE) else LESSER
        for row in (each.row for each in hypotheses)
    ]
    totals: dict[tuple[str, bool, bool], float] = defaultdict(float)
    for family, weight in zip(families, own, strict=True):
        totals[family] += weight
    weights = np.array(own) / [totals[family] for family in families]
    weights *= [COURSE if each.is_course else 1 for each in hypotheses]
    return weights / weights.sum()


def _restated(hypotheses: Sequence[_Hypothesis], parts: Sequence[Tested]) -> list[list[int]]:
    """For each, those that it restates and that could lead in its place. A course restates its own difference."""
    places = {each.key: at for at, each in enumerate(hypotheses)}
    pairs = [((part, column, True), (part, column, False)) for part, column, _ in places]
    for part in parts:
        for is_course, columns in ((False, part.restatements), (True, part.course_restatements)):
            pairs += [((part.part, first, is_course), (part.part, second, is_course)) for first, second in columns]
    restated: list[list[int]] = [[] for _ in hypotheses]
    for first, second in pairs:
        if first in places and second in places and hypotheses[places[second]].can_lead:
            restated[places[first]].append(places[second])
    return restated


def _further_leads(candidates: Sequence[int], findings: Sequence[int], restated: Sequence[list[int]]) -> list[int]:
    """Of two that say the same, the earlier is kept."""
    taken = set(findings)
    said = {other for at in findings for other in restated[at]}
    leads = []
    for at in candidates:
        if at not in said and taken.isdisjoint(restated[at]):
            leads.append(at)
            taken.add(at)
            said.update(restated[at])
    return leads


def _rated(
    row: Difference,
    rate_of: dict[tuple[str, int, bool], float],
    rank_of: dict[tuple[str, int], int],
    *,
    names_part: bool,
) -> Difference:
    return replace(
        row,
        place=f" ({row.part})" if names_part else "",
        test=replace(row.test, fdr=rate_of.get((row.part, row.column, False), np.nan)),
        course=row.course and replace(row.course, fdr=rate_of.get((row.part, row.column, True), np.nan)),
        rank=rank_of.get((row.part, row.column)),
    )
