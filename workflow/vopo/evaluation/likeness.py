"""Whether samples whose names share a stem are as alike as one subject's would be."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from vopo.arrays import Indices, Matrix, Vector, random_stream
from vopo.outcomes.levels import group_positions, number_levels
from vopo.outcomes.linear import TINY, normal_scores
from vopo.project.stems import Stems

Profile = Callable[[str], Vector]
"""A few numbers that describe a sample, with NaN for any that it lacks."""

FALSE_ALARMS = 0.01
FALSE_ALARMS_AMONG_FEW = 0.05
"""A few groups have too few permutations to reach the usual level, however alike they are."""
FEW_GROUPS = 8
MOST_READINGS = 6
"""Of the names. Each one that is tried takes a share of the false alarms."""
MOST_GROUPS = 40
MOST_PER_GROUP = 3
_PERMUTATIONS = 2999
_FEWEST_AT_A_VISIT = 4


@dataclass(frozen=True)
class _Likeness:
    p_value: float
    excess: float
    """Over what permutations give, in their deviations. It ranks readings whose p-values are all the least."""


def stems_of_subjects(readings: Iterable[Stems], profile: Profile, known: Mapping[str, Hashable]) -> Stems | None:
    """The reading whose groups are most alike, if they are more so than samples that share what is `known`."""
    distinct = {tuple(map(tuple, stems.groups)): stems for stems in readings}
    fullest = sorted(distinct.values(), key=lambda stems: -len(stems.groups))[:MOST_READINGS]
    tried = [(_test(stems, profile, known), stems) for stems in fullest]
    level = FALSE_ALARMS if any(len(stems.groups) > FEW_GROUPS for stems in fullest) else FALSE_ALARMS_AMONG_FEW
    alike = [each for each in tried if each[0].p_value * len(tried) <= level]
    return max(alike, key=lambda each: each[0].excess)[1] if alike else None


def _test(stems: Stems, profile: Profile, known: Mapping[str, Hashable]) -> _Likeness:
    """A few dozen groups show it as well as thousands, so no more files are read."""
    groups = [group[:MOST_PER_GROUP] for group in stems.groups[:MOST_GROUPS]]
    samples = [sample for group in groups for sample in group]
    row_of = {sample: row for row, sample in enumerate(samples)}
    first, second = np.array([pair for group in groups for pair in combinations((row_of[s] for s in group), 2)]).T

    # a visit or a stimulation may change a sample more than its subject does
    keys = [(known[sample], stems.rest(sample)) for sample in samples]
    visits = Counter(keys)
    strata = number_levels(key if visits[key] >= _FEWEST_AT_A_VISIT else key[:1] for key in keys)
    similarity = _similarity(np.array([profile(sample) for sample in samples]), strata)

    donors = np.empty((_PERMUTATIONS, len(samples)), np.intp)
    draws = random_stream(0, "likeness").random(donors.shape)
    donors[:, strata.argsort(kind="stable")] = (strata + draws).argsort(axis=1)
    permuted = similarity[donors[:, first], donors[:, second]].mean(axis=1)
    observed = similarity[first, second].mean()
    p_value = (1 + np.sum(permuted >= observed - TINY)) / (1 + _PERMUTATIONS)
    return _Likeness(float(p_value), float((observed - permuted.mean()) / max(permuted.std(), TINY)))


def _similarity(profiles: Matrix, strata: Indices) -> Matrix:
    """Samples x samples: the cosine between how each differs from its stratum."""
    scores = np.nan_to_num(normal_scores(profiles))
    for members in group_positions(strata):
        scores[members] -= scores[members].mean(axis=0)
    scores /= np.maximum(np.linalg.norm(scores, axis=1, keepdims=True), TINY)
    return scores @ scores.T
