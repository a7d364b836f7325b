"""The inner loops of the random forest.

Gini impurity is the squared error of the classes' indicators, so one criterion serves classes and quantities alike.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from vopo.arrays import Indices, Matrix, Vector
from vopo.compiled import kernel

LEAF = -1
NO_SPLIT = (LEAF, 0.0, 0.0)
ONE = np.uint64(1)


class _Columns(NamedTuple):
    """Features x samples, each feature sorted once for the whole forest."""

    values: Matrix
    ranks: Indices  # from 0, and distinct even where values tie


class _Scratch(NamedTuple):
    residuals: Matrix  # outputs x samples
    sums: Vector  # per output, of the residuals left of a cut
    marks: Vector  # a bit per rank
    by_rank: Indices  # the sample at each marked rank
    deck: Indices  # every feature, in any order
    state: Vector  # of the random generator


def grow_trees(values: Matrix, targets: Matrix, bags: Matrix, random: np.random.Generator) -> list[Matrix]:
    """The arrays of a `Forest`, from features x samples, outputs x samples, and each tree's draws of each sample."""
    classes, samples = targets.shape
    if classes == 2:
        targets = targets[:1]  # the second class mirrors the first
    scratch = _Scratch(
        residuals=np.empty_like(targets),
        sums=np.zeros(len(targets)),
        marks=np.zeros((samples + 63) // 64, np.uint64),
        by_rank=np.empty(samples, np.uint32),
        deck=np.arange(len(values), dtype=np.uint32),
        state=random.bit_generator.random_raw(1),
    )
    *nodes, size, totals = _grow(_Columns(values, _invert(np.argsort(values))), targets, bags, scratch)
    if classes == 2:
        totals = np.column_stack([totals, size - totals[:, 0]])
    # Copies let go of the room kept for the largest possible trees.
    return [*(array.copy() for array in nodes), totals / size[:, None]]


@kernel
def _invert(order: Indices) -> Indices:
    ranks = np.empty(order.shape, np.uint32)
    for feature in range(len(order)):
        for rank in range(order.shape[1]):
            ranks[feature, order[feature, rank]] = rank
    return ranks


@kernel
def _draw_feature(deck: Indices, drawn: int, state: Vector) -> Any:
    """The next card of a shuffle, by the high half of a congruential generator, as NumPy's is slow to call."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    pick = drawn + (np.int64(state[0] >> np.uint64(32)) * (len(deck) - drawn) >> 32)
    deck[drawn], deck[pick] = deck[pick], deck[drawn]
    return deck[drawn]


@kernel
def _best_split(
    columns: _Columns, members: Indices, weights: Vector, size: float, impurity: float, scratch: _Scratch
) -> Any:
    """The feature, threshold and gain of the best split among sqrt(p) random features, or more if all are constant."""
    values, ranks = columns
    residuals, sums, marks, by_rank, deck, state = scratch
    best, gain, below, above = LEAF, -1.0, np.uint32(0), np.uint32(0)
    for drawn in range(len(deck)):
        if gain >= impurity * (1 - 1e-12) or (best != LEAF and (drawn + 1) ** 2 > len(deck)):
            break
        feature = _draw_feature(deck, drawn, state)
        # Marking the members' ranks in a set of bits and reading them back sorts them in linear time.
        for sample in members:
            rank = np.uint64(ranks[feature, sample])
            marks[rank >> np.uint64(6)] |= ONE << (rank & np.uint64(63))
            by_rank[rank] = sample
        left, first_sum, squares, previous = 0.0, 0.0, 0.0, np.uint32(0)
        for word in range(len(marks)):
            bits, marks[word] = marks[word], 0
            while bits:
                sample = by_rank[np.uint64(64 * word) + trailing_zeros(bits)]  # type: ignore[call-arg]
                bits &= bits - ONE
                balance = left * (size - left)  # a cut before this sample gains squares / balance
                if squares > gain * balance and values[feature, previous] < values[feature, sample]:
                    best, gain, below, above = np.int64(feature), squares / balance, previous, sample
                previous = sample
                left += weights[sample]
                first_sum += residuals[0, sample]  # kept out of `sums` for speed: it is usually the only one
                squares = first_sum * first_sum
                for output in range(1, len(residuals)):
                    sums[output] += residuals[output, sample]  # back at exactly 0 after the last member
                    squares += sums[output] * sums[output]
    if best == LEAF:
        return NO_SPLIT
    low, high = values[best, below], values[best, above]
    middle = low / 2 + high / 2  # between adjacent floats this can round up, which would send both to the left
    return best, middle if low <= middle < high else low, gain / size


@kernel
def _summarise(targets: Matrix, members: Indices, weights: Vector, totals: Vector, residuals: Matrix) -> Any:
    """Fill in a node's total targets and its members' weighted residuals, and return its size and impurity.

    Residuals and impurity are multiplied by the size: for classes they are then whole numbers, free of rounding.
    """
    size, impurity = 0.0, 0.0
    for output, target in enumerate(targets):
        origin = target[members[0]]  # measured from here, equal targets have an impurity of exactly 0
        size, total, squares = 0.0, 0.0, 0.0
        for sample in members:
            size += weights[sample]
            total += weights[sample] * (target[sample] - origin)
            squares += weights[sample] * (target[sample] - origin) ** 2
        totals[output] = origin * size + total
        impurity += squares * size - total * total
        for sample in members:
            residuals[output, sample] = weights[sample] * ((target[sample] - origin) * size - total)
    return size, impurity


@kernel
def _partition(members: Indices, values: Vector, threshold: float) -> int:
    """Move the members at or below the threshold to the front, and count them."""
    count = 0
    for position, sample in enumerate(members):
        members[position], members[count] = members[count], sample
        count += values[sample] <= threshold
    return count


@kernel
def _grow(columns: _Columns, targets: Matrix, bags: Matrix, scratch: _Scratch) -> Any:
    outputs, samples = targets.shape
    most = 2 * bags.size
    roots, feature, left = np.empty(len(bags), np.int32), np.empty(most, np.int32), np.empty(most, np.int32)
    threshold, gain, sizes, totals = np.empty(most), np.empty(most), np.empty(most), np.empty((most, outputs))
    bag, spans = np.empty(samples, np.uint32), np.empty((2 * samples, 2), np.int64)  # a node owns a span of the bag
    node = 0
    for tree, weights in enumerate(bags):
        distinct = 0
        for sample in range(samples):
            bag[distinct] = sample
            distinct += weights[sample] > 0
        roots[tree] = root = node
        spans[0, 0], spans[0, 1], queued = 0, distinct, 1
        while node < root + queued:
            start, stop = spans[node - root, 0], spans[node - root, 1]
            members = bag[start:stop]
            size, impurity = _summarise(targets, members, weights, totals[node], scratch.residuals)
            split = _best_split(columns, members, weights, size, impurity, scratch) if impurity else NO_SPLIT
            feature[node], threshold[node], gain[node] = split
            left[node], sizes[node] = root + queued, size
            if feature[node] != LEAF:
                middle = start + _partition(members, columns.values[feature[node]], threshold[node])
                spans[queued, 0], spans[queued, 1] = start, middle
                spans[queued + 1, 0], spans[queued + 1, 1] = middle, stop
                queued += 2
            node += 1
    return roots, feature[:node], left[:node], threshold[:node], gain[:node], sizes[:node], totals[:node]


@kernel
def sum_leaves(
    roots: Indices, feature: Indices, left: Indices, threshold: Vector, value: Matrix, values: Matrix
) -> Matrix:
    """For each sample of features x samples, the sum of the leaves that it reaches from these roots."""
    sums = np.zeros((values.shape[1], value.shape[1]))
    for root in roots:
        for sample in range(len(sums)):
            node = root
            while feature[node] != LEAF:
                node = left[node] + (values[feature[node], sample] > threshold[node])
            for output in range(value.shape[1]):
                sums[sample, output] += value[node, output]
    return sums
