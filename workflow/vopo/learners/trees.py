"""The inner loops of the random forest.

Gini impurity is the squared error of the classes' indicators, so one criterion serves classes and quantities alike.
Arrays are made outside the kernels, where they cost no time to compile. Indices are unsigned where speed matters,
which spares Numba's test for a negative one.
"""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from llvmlite import ir

from vopo.arrays import Indices, Matrix, Vector, random_stream
from vopo.compiled import intrinsic, kernel, subroutine

if TYPE_CHECKING:
    from vopo.learners.forest import Forest

LEAF = -1
_ONE = np.uint64(1)

_Splits = tuple[Indices, Indices, Vector]
"""Each node's feature, left child and threshold."""


class SortedFeatures(NamedTuple):
    """Features x samples, each feature sorted once for any number of forests on any of the samples."""

    values: Matrix
    ranks: Indices  # from 0, and distinct even where values tie


class Draws(NamedTuple):
    """All that is random in a forest."""

    bags: Matrix  # trees x rows: how often the tree drew the row
    start: int  # of the generator that draws each split's features


class _Nodes(NamedTuple):
    feature: Indices
    left: Indices
    threshold: Vector
    gain: Vector
    size: Vector  # how many of the tree's draws reach the node
    totals: Matrix  # nodes x outputs, the sum of their targets


class _Scratch(NamedTuple):
    weights: Vector  # how often the tree drew each sample
    residuals: Matrix  # outputs x samples
    sums: Vector  # per output, of the residuals left of a cut
    bag: Indices  # the samples that the tree drew
    spans: Indices  # the start and stop of each of the tree's nodes in the bag
    member_ranks: Indices
    marks: Vector  # a bit per rank
    by_rank: Indices  # the sample at each marked rank
    deck: Indices  # every feature, in any order
    state: Vector  # of the random generator
    candidates: int  # how many features a split tries
    largest_leaf: int  # a node of so many draws or fewer is not split


def sort_features(values: Matrix) -> SortedFeatures:
    """From finite features x samples, as C-ordered float64. Sorting takes longer than growing a small forest."""
    ranks = np.empty(values.shape, np.uint16 if values.shape[1] <= 2**16 else np.uint32)
    _invert(np.argsort(values), ranks)
    return SortedFeatures(values, ranks)


def draw_for_trees(trees: int, rows: int, seed: int) -> Draws:
    random = random_stream(seed, "forest")
    drawn = random.integers(rows, size=(trees, rows)) + rows * np.arange(trees)[:, None]
    bags = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(np.uint16)
    return Draws(bags, random.bit_generator.random_raw())


def grow_trees_on(
    features: SortedFeatures, rows: Indices, targets: Matrix, draws: Draws, *, candidates: int, largest_leaf: int
) -> list[Matrix]:
    """The arrays of a `Forest` on these distinct samples, from outputs x rows."""
    two_classes = len(targets) == 2
    outputs = 1 if two_classes else len(targets)  # the second class mirrors the first
    all_targets = np.zeros((outputs, features.values.shape[1]))
    all_targets[:, rows] = targets[:outputs]

    roots = np.empty(len(draws.bags), np.int32)
    nodes = _empty_nodes(2 * draws.bags.size, outputs)
    scratch = _new_scratch(features, outputs, draws.start, candidates, largest_leaf)
    used = _grow(features, rows.astype(np.uint32), all_targets, draws.bags, scratch, roots, nodes)

    size = nodes.size[:used, None]
    totals = nodes.totals[:used]
    if two_classes:
        totals = np.concatenate([totals, size - totals], axis=1)
    # Copies let go of the room kept for the largest possible trees.
    splits = [array[:used].copy() for array in (nodes.feature, nodes.left, nodes.threshold, nodes.gain)]
    return [roots, *splits, totals / size]


def mean_leaves(forest: "Forest", values: Matrix, rows: Indices) -> Matrix:
    """For these samples of features x samples, the mean of the leaves that each reaches."""
    sums = np.zeros((len(rows), forest.outputs))
    splits = (forest.feature, forest.left, forest.threshold)
    _add_leaves(forest.roots, splits, forest.value, values, rows.astype(np.uint32), sums)
    return sums / len(forest.roots)


def out_of_bag_departures(forest: "Forest", values: Matrix, rows: Indices, bags: Matrix) -> Matrix:
    """For the training rows: how far their leaves are from the roots of the trees that never drew them, or else 0.

    The leaves alone would count against a sample, because a bag without it has less of its outcome.
    """
    sums = np.zeros((len(rows), forest.outputs))
    splits = (forest.feature, forest.left, forest.threshold)
    _add_departures(forest.roots, splits, forest.value, values, rows.astype(np.uint32), bags, sums)
    return sums / np.maximum((bags == 0).sum(axis=0), 1)[:, None]


def _empty_nodes(count: int, outputs: int) -> _Nodes:
    return _Nodes(
        feature=np.empty(count, np.int32),
        left=np.empty(count, np.int32),
        threshold=np.empty(count),
        gain=np.empty(count),
        size=np.empty(count),
        totals=np.empty((count, outputs)),
    )


def _new_scratch(features: SortedFeatures, outputs: int, start: int, candidates: int, largest_leaf: int) -> _Scratch:
    samples = features.values.shape[1]
    return _Scratch(
        weights=np.empty(samples),
        residuals=np.empty((outputs, samples)),
        sums=np.zeros(outputs),
        bag=np.empty(samples, np.uint32),
        spans=np.empty((2 * samples, 2), np.int64),
        member_ranks=np.empty(samples, np.uint32),
        marks=np.zeros((samples + 63) // 64, np.uint64),
        by_rank=np.empty(samples, np.uint32),
        deck=np.arange(len(features.values), dtype=np.uint32),
        state=np.array([start], np.uint64),
        candidates=candidates,
        largest_leaf=largest_leaf,
    )


@kernel
def _invert(order: Indices, ranks: Indices) -> None:
    for feature in range(order.shape[0]):
        for rank in range(order.shape[1]):
            ranks[feature, order[feature, rank]] = rank


@kernel
def _grow(
    features: SortedFeatures,
    rows: Indices,
    targets: Matrix,
    bags: Matrix,
    scratch: _Scratch,
    roots: Indices,
    nodes: _Nodes,
) -> int:
    """Fill in the roots and the nodes, each tree breadth first, and count the nodes."""
    spans = scratch.spans
    node = 0
    for tree in range(len(bags)):
        root = node
        roots[tree] = root
        spans[0, 0] = 0
        spans[0, 1] = _fill_bag(rows, bags[tree], scratch.bag, scratch.weights)
        queued = 1
        while node < root + queued:
            start = spans[node - root, 0]
            stop = spans[node - root, 1]
            members = scratch.bag[start:stop]
            size, impurity = _summarise(targets, members, scratch.weights, nodes.totals[node], scratch.residuals)
            feature, threshold, gain = _best_split(features, members, size, impurity, scratch)
            nodes.feature[node] = feature
            nodes.left[node] = root + queued
            nodes.threshold[node] = threshold
            nodes.gain[node] = gain
            nodes.size[node] = size
            if feature != LEAF:
                middle = start + _partition(members, features.values[feature], threshold)
                spans[queued, 0] = start
                spans[queued, 1] = middle
                spans[queued + 1, 0] = middle
                spans[queued + 1, 1] = stop
                queued += 2
            node += 1
    return node


@subroutine
def _fill_bag(rows: Indices, draws: Vector, bag: Indices, weights: Vector) -> int:
    """List the samples that a tree drew, note how often it drew each, and count them."""
    count = 0
    for position in range(len(rows)):
        weights[rows[position]] = draws[position]
        bag[count] = rows[position]
        count += draws[position] > 0
    return count


@subroutine
def _summarise(targets: Matrix, members: Indices, weights: Vector, totals: Vector, residuals: Matrix) -> Any:
    """Fill in a node's total targets and its members' weighted residuals, and return its size and impurity.

    Residuals and impurity are multiplied by the size: for classes they are then whole numbers, free of rounding.
    """
    size = impurity = 0.0
    for output in range(len(targets)):
        origin = targets[output, members[0]]  # measured from here, equal targets have an impurity of exactly 0
        size = total = squares = 0.0
        for sample in members:
            target = targets[output, sample] - origin
            size += weights[sample]
            total += weights[sample] * target
            squares += weights[sample] * (target * target)
        totals[output] = origin * size + total
        impurity += squares * size - total * total
        for sample in members:
            residuals[output, sample] = weights[sample] * ((targets[output, sample] - origin) * size - total)
    return size, impurity


@subroutine
def _best_split(features: SortedFeatures, members: Indices, size: float, impurity: float, scratch: _Scratch) -> Any:
    """The feature, threshold and gain of the best split among random features, with more tried if all are constant."""
    if impurity == 0 or size <= scratch.largest_leaf:
        return LEAF, 0.0, 0.0
    best = LEAF
    gain = -1.0
    below = above = np.uint32(0)
    for drawn in range(len(scratch.deck)):
        is_perfect = gain >= impurity * (1 - 1e-12)
        if is_perfect or (best != LEAF and drawn >= scratch.candidates):
            break
        feature = _draw_feature(scratch.deck, drawn, scratch.state)
        _mark_ranks(features.ranks[feature], members, scratch)
        better_gain, last_left, first_right = _best_cut(features.values[feature], size, gain, scratch)
        if last_left != first_right:
            best = int(feature)
            gain = better_gain
            below = last_left
            above = first_right
    if best == LEAF:
        return LEAF, 0.0, 0.0
    low = features.values[best, below]
    high = features.values[best, above]
    middle = low / 2 + high / 2  # between adjacent floats this can round up, which would send both to the left
    return best, middle if low <= middle < high else low, gain / size


@subroutine
def _draw_feature(deck: Indices, drawn: int, state: Vector) -> Any:
    """The next card of a shuffle, by the high half of a congruential generator, as NumPy's is slow to call."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    pick = drawn + (np.int64(state[0] >> np.uint64(32)) * (len(deck) - drawn) >> 32)
    deck[drawn], deck[pick] = deck[pick], deck[drawn]
    return deck[drawn]


@subroutine
def _mark_ranks(ranks: Indices, members: Indices, scratch: _Scratch) -> None:
    """Marking the members' ranks in a set of bits, and reading them back, sorts them in linear time."""
    for position in range(len(members)):  # in a loop of their own, many are fetched from memory at once
        scratch.member_ranks[position] = ranks[members[position]]
    for position in range(len(members)):
        rank = np.uint64(scratch.member_ranks[position])
        scratch.marks[rank >> np.uint64(6)] |= _ONE << (rank & np.uint64(63))
        scratch.by_rank[rank] = members[position]


@subroutine
def _best_cut(values: Vector, size: float, gain: float, scratch: _Scratch) -> Any:
    """Clear the marks. Give the best cut's gain and the samples beside it, which are equal if none beats `gain`."""
    residuals = scratch.residuals
    below = above = previous = np.uint32(0)
    left = first_sum = squares = 0.0
    for word in range(len(scratch.marks)):
        bits = scratch.marks[word]
        scratch.marks[word] = 0
        while bits:
            sample = scratch.by_rank[np.uint64(64 * word) + _trailing_zeros(bits)]
            bits &= bits - _ONE
            balance = left * (size - left)  # a cut before this sample gains squares / balance
            if squares > gain * balance and values[previous] < values[sample]:
                gain = squares / balance
                below = previous
                above = sample
            previous = sample
            left += scratch.weights[sample]
            first_sum += residuals[0, sample]  # kept out of `sums` for speed: it is usually the only one
            squares = first_sum * first_sum
            for output in range(1, len(residuals)):
                scratch.sums[output] += residuals[output, sample]  # back at exactly 0 after the last member
                squares += scratch.sums[output] * scratch.sums[output]
    return gain, below, above


@intrinsic
def _trailing_zeros(_: Any, bits: Any) -> Any:
    """The position of the lowest bit that is set, of which there must be one."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(True))

    return bits(bits), generate


@subroutine
def _partition(members: Indices, values: Vector, threshold: float) -> int:
    """Move the members at or below the threshold to the front, and count them."""
    count = 0
    for position in range(len(members)):
        sample = members[position]
        members[position] = members[count]
        members[count] = sample
        count += values[sample] <= threshold
    return count


@kernel
def _add_leaves(roots: Indices, splits: _Splits, value: Matrix, values: Matrix, rows: Indices, sums: Matrix) -> None:
    for root in roots:
        for position in range(len(rows)):
            leaf = _leaf_reached(root, splits, values, rows[position])
            for output in range(value.shape[1]):
                sums[position, output] += value[leaf, output]


@kernel
def _add_departures(
    roots: Indices, splits: _Splits, value: Matrix, values: Matrix, rows: Indices, bags: Matrix, sums: Matrix
) -> None:
    for tree, root in enumerate(roots):
        for position in range(len(rows)):
            if not bags[tree, position]:
                leaf = _leaf_reached(root, splits, values, rows[position])
                for output in range(value.shape[1]):
                    sums[position, output] += value[leaf, output] - value[root, output]


@subroutine
def _leaf_reached(root: int, splits: _Splits, values: Matrix, sample: int) -> Any:
    feature, left, threshold = splits
    node = np.uint32(root)
    while feature[node] != LEAF:
        goes_right = values[np.uint32(feature[node]), sample] > threshold[node]
        node = np.uint32(left[node] + goes_right)
    return node
