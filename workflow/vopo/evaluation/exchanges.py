"""Which rearrangements of the outcomes a design allows, if the cells say nothing about them."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from math import exp, lgamma

import numpy as np

from vopo.arrays import Indices, Mask, Matrix
from vopo.outcomes.outcomes import Outcomes, group_positions, number_levels

_LEANING = 2  # standard deviations


@dataclass(frozen=True)
class Exchanges:
    outcomes: Outcomes
    groups: list[list[Indices]]
    """Subjects who may swap outcomes, each given as their samples in order of batch."""
    cells: Indices
    """Samples of one subject and one batch share a number, and may swap outcomes."""

    def permute(self, random: np.random.Generator) -> Outcomes:
        values = self.outcomes.values.copy()
        for group in self.groups:
            for samples, donor in zip(group, random.permutation(len(group)), strict=True):
                # sizes differ only between subjects who each have one outcome, which is then repeated
                values[samples] = np.resize(self.outcomes.values[group[donor]], len(samples))
        shuffled = np.lexsort((random.random(len(values)), self.cells))
        values[np.argsort(self.cells, kind="stable")] = values[shuffled]
        return replace(self.outcomes, values=values)

    def smallest_p_value(self) -> float:
        """One over the number of distinct rearrangements, of which a swap of two classes' names is no new one."""
        values = self.outcomes.values
        patterns = [[self._pattern(samples, values) for samples in group] for group in self.groups]
        log_count = sum(map(_log_orderings, patterns))
        log_count += sum(_log_orderings(values[cell].tolist()) for cell in group_positions(self.cells))
        mirrored = self.outcomes.classes == 2 and all(
            Counter(own) == Counter(self._pattern(samples, 1 - values) for samples in group)
            for own, group in zip(patterns, self.groups, strict=True)
        )
        return min(1.0, round((1 + mirrored) * exp(-log_count), 12))

    def _pattern(self, samples: Indices, values: np.ndarray) -> tuple[float, ...]:
        """A subject's outcomes, apart from their order within a batch."""
        if np.ptp(values[samples]) == 0:
            return (values[samples[0]],)
        positions = number_levels(self.cells[samples].tolist())
        return tuple(values[samples][np.lexsort((values[samples], positions))])


def find_exchanges(outcomes: Outcomes, batches: Indices | None = None) -> Exchanges:
    """Subjects with one outcome swap it. Those with several swap whole series, and each series is shuffled."""
    if batches is None:
        batches = np.zeros_like(outcomes.subjects)
    subjects = [samples[np.argsort(batches[samples], kind="stable")] for samples in outcomes.samples_by_subject()]
    keys = _batch_keys(outcomes, batches)

    groups: dict[Hashable, list[Indices]] = defaultdict(list)
    for samples, key in zip(subjects, keys, strict=True):
        groups[tuple(batches[samples]) if np.ptp(outcomes.values[samples]) else key].append(samples)
    cells = number_levels(list(zip(outcomes.subjects.tolist(), batches.tolist(), strict=True)))
    return Exchanges(outcomes, list(groups.values()), cells)


def _batch_keys(outcomes: Outcomes, batches: Indices) -> list[Hashable]:
    """What subjects with one outcome must share to swap it: the same share of their samples in every batch.

    One that has no such match is matched on its smallest batch, and on every batch that leans to an outcome.
    """
    shares = np.zeros((outcomes.subjects.max() + 1, batches.max() + 1))
    np.add.at(shares, (outcomes.subjects, batches), 1)
    shares /= shares.sum(axis=1, keepdims=True)
    exact = [row.tobytes() for row in shares]
    matches, sizes, leaning = Counter(exact), np.bincount(batches), _leaning_batches(outcomes, shares)
    return [
        key if matches[key] > 1 or row.max() == 1 else (row[leaning].tobytes(), np.where(row, sizes, np.inf).argmin())
        for key, row in zip(exact, shares, strict=True)
    ]


def _leaning_batches(outcomes: Outcomes, shares: Matrix) -> Mask:
    """Where a subject's share in the batch goes with its outcome, by more than chance would usually give."""
    values = outcomes.values[np.unique(outcomes.subjects, return_index=True)[1]]
    terms = np.eye(outcomes.classes)[values] if outcomes.classes else values[:, None]
    covariances = (terms - terms.mean(axis=0)).T @ shares
    deviations = np.sqrt(len(shares)) * np.outer(terms.std(axis=0), shares.std(axis=0))
    return (np.abs(covariances) > _LEANING * deviations).any(axis=0)


def _log_orderings(items: Iterable[Hashable]) -> float:
    counts = Counter(items).values()
    return lgamma(sum(counts) + 1) - sum(lgamma(count + 1) for count in counts)
