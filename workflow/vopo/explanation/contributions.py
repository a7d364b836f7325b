"""What each group of features adds to a prediction. The parts add up to it exactly."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from vopo.arrays import Indices, Matrix, Vector
from vopo.features.joining import is_present
from vopo.learners.base import Predictor
from vopo.learners.chain import Chain
from vopo.learners.forest import Forest
from vopo.learners.joined import JoinedChain
from vopo.learners.linear import LinearModel, LogisticModel
from vopo.learners.weighing import within_bounds

_NODES = 24
_NUDGE = 1e-6
_MOST_STEPS = 64
_VALUES_AT_ONCE = 5_000_000


@dataclass(frozen=True)
class Contributions:
    start: Matrix
    """Samples x outputs: the prediction before any feature is looked at."""
    parts: Matrix
    """Samples x groups x outputs."""

    @property
    def total(self) -> Matrix:
        return self.start + self.parts.sum(axis=1)

    def through(self, link: Callable[[Matrix], Matrix]) -> Self:
        """The contributions to a smooth function of the outputs: each part times the mean slope from start to total."""
        samples, _, outputs = self.parts.shape
        places, weights = np.polynomial.legendre.leggauss(_NODES)
        way = self.start + (places[:, None, None] + 1) / 2 * self.parts.sum(axis=1)
        points = way.reshape(-1, outputs)
        rises = np.stack([link(points + nudge) - link(points - nudge) for nudge in _NUDGE * np.eye(outputs)], axis=1)
        slopes = np.tensordot(weights / 2, rises.reshape(_NODES, samples, outputs, outputs), axes=1) / (2 * _NUDGE)
        parts = self.parts @ slopes

        start = link(self.start)
        error_of_integral = link(self.total) - start - parts.sum(axis=1)
        shares = np.abs(parts) / np.maximum(np.abs(parts).sum(axis=1, keepdims=True), np.finfo(float).tiny)
        return type(self)(start, parts + shares * error_of_integral[:, None])


def contribute(
    chain: Chain | JoinedChain, values: Matrix, groups: Indices, random: np.random.Generator
) -> Contributions:
    """For samples x features, where `groups` numbers each feature's group from 0, source after source."""
    if isinstance(chain, JoinedChain):
        return _by_sources(chain, values, groups, random)
    features = chain.prepare(values)
    predictor = chain.predictor
    if type(predictor) is Forest:
        return _along_paths(predictor, features, groups)
    if type(predictor) is LinearModel:
        return _by_terms(predictor, features, groups)
    if type(predictor) is LogisticModel:
        return _by_terms(predictor, features, groups).through(predictor.probabilities)
    return _by_walking(predictor, features, chain.prepare(chain.filling[None])[0], groups, random)


def _by_sources(joined: JoinedChain, values: Matrix, groups: Indices, random: np.random.Generator) -> Contributions:
    """A source that a sample lacks adds nothing."""
    start = np.tile(joined.prior, (len(values), 1))
    parts = np.zeros((len(values), groups.max() + 1, len(joined.prior)))
    columns = np.split(np.arange(len(groups)), np.cumsum(joined.widths)[:-1])
    for chain, own, centre, weight in zip(joined.chains, columns, joined.centres, joined.weights, strict=True):
        present = is_present(values[:, own])
        if chain and present.any():
            first = groups[own].min()
            found = contribute(chain, values[present][:, own], groups[own] - first, random)
            start[present] += weight * (found.start - centre)
            parts[present, first : groups[own].max() + 1] = weight * found.parts
    return Contributions(start, parts).through(within_bounds)


def _along_paths(forest: Forest, features: Matrix, groups: Indices) -> Contributions:
    """Each step from a tree's root to the sample's leaf changes the mean target, and is credited to its feature."""
    from vopo.learners.trees import LEAF

    shape = (len(features), groups.max() + 1)
    sums = np.zeros((forest.outputs, shape[0] * shape[1]))
    rows = np.arange(len(features)).repeat(len(forest.roots))
    nodes = np.tile(forest.roots, len(features))
    while (goes_on := forest.feature[nodes] != LEAF).any():
        rows = rows[goes_on]
        nodes = nodes[goes_on]
        asked = forest.feature[nodes]
        children = forest.left[nodes] + (features[rows, asked] > forest.threshold[nodes])
        slots = rows * shape[1] + groups[asked]
        for total, changes in zip(sums, (forest.value[children] - forest.value[nodes]).T, strict=True):
            total += np.bincount(slots, changes, len(total))
        nodes = children
    start = np.tile(forest.value[forest.roots].mean(axis=0), (len(features), 1))
    return Contributions(start, sums.T.reshape(*shape, -1) / len(forest.roots))


def _by_terms(model: LinearModel, features: Matrix, groups: Indices) -> Contributions:
    """The features are centred, so the intercept is the mean training sample's."""
    parts = np.zeros((groups.max() + 1, len(features), model.outputs))
    np.add.at(parts, groups, features.T[:, :, None] * model.coefficients[:, None])
    return Contributions(np.tile(model.intercepts, (len(features), 1)), parts.transpose(1, 0, 2))


def _by_walking(
    predictor: Predictor, features: Matrix, typical: Vector, groups: Indices, random: np.random.Generator
) -> Contributions:
    """For any predictor: the typical sample becomes this one group by group, in a random order and in its reverse.

    Beyond _MOST_STEPS groups, several change at once and share the credit.
    """
    count = groups.max() + 1
    steps = min(count, _MOST_STEPS)
    forward = random.permutation(count) % steps
    start = predictor.predict(typical[None])
    parts = np.zeros((len(features), count, start.shape[1]))
    blocks = min(len(features), 1 + steps * features.size // _VALUES_AT_ONCE)
    for turns in (forward, steps - 1 - forward):
        has_changed = turns[groups] <= np.arange(steps)[:, None]
        for rows in np.array_split(np.arange(len(features)), blocks):
            way = np.where(has_changed, features[rows, None], typical)
            predicted = predictor.predict(way.reshape(-1, len(groups))).reshape(len(rows), steps, -1)
            changes = np.diff(predicted - start, axis=1, prepend=0)
            parts[rows] += changes[:, turns] / np.bincount(turns)[turns, None] / 2
    return Contributions(start.repeat(len(features), axis=0), parts)
