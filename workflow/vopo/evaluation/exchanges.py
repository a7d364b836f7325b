"""Which rearrangements of the outcomes a design allows, if the cells say nothing about them."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from math import exp, lgamma, log

import numpy as np

from vopo.arrays import Indices, Mask, Matrix
from vopo.outcomes.base import Outcomes
from vopo.outcomes.levels import group_positions, number_levels

_LEANING = 2  # standard deviations


@dataclass(frozen=True)
class Swappers:
    """Subjects who may swap outcomes."""

    subjects: list[Indices]
    """Each one's samples, in order of batch."""

    @cached_property
    def samples(self) -> Indices:
        return np.concatenate(self.subjects)

    @cached_property
    def _sizes(self) -> Indices:
        return np.array([len(samples) for samples in self.subjects])

    def draw_donors(self, random: np.random.Generator) -> Indices:
        """For each of `samples`, the one in the same place among the samples of a random subject."""
        starts = self._sizes.cumsum() - self._sizes
        places = np.arange(len(self.samples)) - starts.repeat(self._sizes)
        donors = random.permutation(len(self.subjects)).repeat(self._sizes)
        # sizes differ only between subjects who each have one outcome, which is then repeated
        return self.samples[starts[donors] + places % self._sizes[donors]]


@dataclass(frozen=True)
class Exchanges:
    outcomes: Outcomes
    groups: list[Swappers]
    units: Indices
    """Samples of one subject and one batch share a number, and may swap outcomes."""

    is_series: bool
    """Whether a subject's outcomes are numbers, such as times. Neighbouring samples may then be alike whatever the
    outcome, so a series is turned round as a whole and never shuffled."""

    def draw_donors(self, random: np.random.Generator) -> Indices:
        """For each sample, the one whose outcome it gets."""
        donors = np.arange(len(self.outcomes))
        for group in self.groups:
            donors[group.samples] = group.draw_donors(random)
        places = self._places
        if self.is_series:
            turns = random.choice([-1, 1], self.outcomes.subjects.max() + 1)
            new_places = places * turns[self.outcomes.subjects]
        else:
            new_places = random.random(len(donors))
        donors[np.lexsort((places, self.units))] = donors[np.lexsort((new_places, self.units))]
        return donors

    @cached_property
    def _places(self) -> Indices:
        return _order_within_subjects(self.outcomes).argsort()

    def smallest_p_value(self) -> float:
        """One over the number of distinct rearrangements, of which a swap of two classes' names is no new one."""
        levels = self.outcomes.levels()
        patterns = self._patterns(levels)
        log_count = sum(_log_orderings(each.elements()) for each in patterns)
        units = group_positions(self.units)
        if self.is_series:
            log_count += log(2) * len({self.outcomes.subjects[unit[0]] for unit in units if np.ptp(levels[unit])})
        else:
            log_count += sum(_log_orderings(levels[unit].tolist()) for unit in units)
        has_mirror = self.outcomes.is_binary and self._patterns(1 - levels) == patterns
        alike = 2 if has_mirror else 1
        return min(1.0, round(alike * exp(-log_count), 12))

    def _patterns(self, levels: Indices) -> list[Counter[tuple[int, ...]]]:
        return [Counter(self._pattern(samples, levels) for samples in group.subjects) for group in self.groups]

    def _pattern(self, samples: Indices, levels: Indices) -> tuple[int, ...]:
        """A subject's outcomes, apart from their order within a batch."""
        own = levels[samples]
        if np.ptp(own) == 0:
            return (own[0],)
        return tuple(own[np.lexsort((own, number_levels(self.units[samples].tolist())))])


def find_exchanges(outcomes: Outcomes, batches: Indices | None = None) -> Exchanges:
    """Subjects with one outcome swap it. Those with several swap whole series, which are shuffled or turned."""
    if batches is None:
        batches = np.zeros_like(outcomes.subjects)
    places = _order_within_subjects(outcomes).argsort()
    subjects = [samples[np.lexsort((places[samples], batches[samples]))] for samples in outcomes.samples_by_subject()]
    levels = outcomes.levels()

    groups: dict[Hashable, list[Indices]] = defaultdict(list)
    for samples, key in zip(subjects, _batch_keys(outcomes, batches), strict=True):
        varies = np.ptp(levels[samples]) > 0
        groups[tuple(batches[samples]) if varies else key].append(samples)
    units = number_levels(zip(outcomes.subjects.tolist(), batches.tolist(), strict=True))
    return Exchanges(outcomes, [Swappers(group) for group in groups.values()], units, _is_series(outcomes))


def _is_series(outcomes: Outcomes) -> bool:
    return not outcomes.class_sizes()


def _order_within_subjects(outcomes: Outcomes) -> Indices:
    """The samples of a series go by their outcome, and others as they come."""
    return np.argsort(outcomes.levels(), kind="stable") if _is_series(outcomes) else np.arange(len(outcomes))


def _batch_keys(outcomes: Outcomes, batches: Indices) -> list[Hashable]:
    """What subjects with one outcome must share to swap it: the same share of their samples in every batch.

    One that has no such match is matched on its smallest batch, and on every batch that leans to an outcome.
    """
    shares = np.zeros((outcomes.subjects.max() + 1, batches.max() + 1))
    np.add.at(shares, (outcomes.subjects, batches), 1)
    shares /= shares.sum(axis=1, keepdims=True)
    matches = Counter(row.tobytes() for row in shares)
    sizes = np.bincount(batches)
    leaning = _leaning_batches(outcomes, shares)

    def key(row: Matrix) -> Hashable:
        if matches[row.tobytes()] > 1 or row.max() == 1:
            return row.tobytes()
        return row[leaning].tobytes(), np.where(row, sizes, np.inf).argmin()

    return [key(row) for row in shares]


def _leaning_batches(outcomes: Outcomes, shares: Matrix) -> Mask:
    """Where a subject's share in the batch goes with its outcome, by more than chance would usually give."""
    targets = outcomes.targets()[outcomes.first_samples()]
    covariances = (targets - targets.mean(axis=0)).T @ shares
    deviations = np.sqrt(len(shares)) * np.outer(targets.std(axis=0), shares.std(axis=0))
    return (np.abs(covariances) > _LEANING * deviations).any(axis=0)


def _log_orderings(items: Iterable[Hashable]) -> float:
    counts = Counter(items).values()
    return lgamma(sum(counts) + 1) - sum(lgamma(count + 1) for count in counts)
