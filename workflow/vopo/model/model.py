"""A model of one analysis, trained on all its samples, that predicts samples it has never seen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from vopo.arrays import Indices, Matrix, Vector, random_stream
from vopo.cells.load import load_cells
from vopo.cells.reading import Reading
from vopo.cells.survey import read_like_cohort
from vopo.clustering.centers import SampleCenters, find_centers
from vopo.clustering.pool import Pool, pool_centers
from vopo.clustering.solutions import Solution
from vopo.evaluation.calls import class_shares, lift
from vopo.features.gaps import column_medians, fill_gaps
from vopo.features.matrices import assemble_features
from vopo.features.variables import Variables
from vopo.learners.forest import Forest, grow_forest
from vopo.model.novelty import CohortRange, find_range, measure_samples
from vopo.outcomes.outcomes import Outcomes
from vopo.project.design import Design
from vopo.project.panel import Marker, state_columns, used_markers


@dataclass(frozen=True)
class Protocol:
    """How a file becomes features."""

    panel: list[dict[str, Any]]
    cells: dict[str, Any]
    clustering: dict[str, Any]
    features: list[str]

    @property
    def markers(self) -> list[Marker]:
        return [replace(Marker(**row), aliases=tuple(row["aliases"])) for row in self.panel]

    @property
    def used(self) -> list[Marker]:
        return used_markers(self.markers)

    @property
    def state(self) -> list[int]:
        return state_columns(self.markers)

    def reading(self, path: Path) -> Reading:
        return read_like_cohort(path, self.markers, **self.cells)

    def cluster(self, path: Path) -> SampleCenters:
        return find_centers(load_cells(path, self.reading(path)).values, **self.clustering)[0]


@dataclass(frozen=True)
class Question:
    outcome: str
    classes: list[str]
    shares: list[float]
    """Each class's share of the training samples, which sets the threshold for calling it."""
    from_baseline: bool


@dataclass(frozen=True)
class Model:
    protocol: Protocol
    question: Question
    solutions: list[Solution]
    selected: Indices
    filling: Vector
    forest: Forest
    cohort: CohortRange

    def features(self, sample: SampleCenters) -> Matrix:
        """One row, as the forest was trained on but with its gaps unfilled."""
        features = assemble_features(pool_centers([sample]), self.solutions, self.protocol.state)
        return features.matrix(self.selected, self.protocol.features)

    def predict(self, sample: SampleCenters, baseline: SampleCenters | None = None) -> Vector:
        values = self.features(sample) if baseline is None else self.features(sample) - self.features(baseline)
        return self.forest.predict(fill_gaps(values, self.filling))[0]

    def call(self, probabilities: Matrix) -> Indices:
        return lift(probabilities, np.array(self.question.shares)).argmax(axis=-1)

    def report(self, sample: SampleCenters, prediction: Vector) -> dict[str, Any]:
        """A row of a table: the prediction, and whether the sample is like those that the model knows."""
        classes = self.question.classes
        row: dict[str, Any] = {"prediction": prediction[0]}
        if classes:
            called = self.call(prediction)
            row = {"probability": prediction[1 if len(classes) == 2 else called], "predicted": classes[called]}
        if len(classes) > 2:
            row |= {f"probability_{name}": value for name, value in zip(classes, prediction, strict=True)}
        measures = measure_samples(pool_centers([sample]), self.solutions[0])[0]
        names = ["distance", *(marker.marker for marker in self.protocol.used)]
        unusual = [name for name, excess in zip(names, self.cohort.excess(measures), strict=True) if excess > 1]
        return row | {
            "cells": int(sample.counts.sum()),
            "distance": measures[0] / max(self.cohort.typical[0], 1e-6),
            "outside_cohort": "yes" if unusual else "no",
            "unusual": ", ".join(unusual),
        }


def train_model(
    protocol: Protocol,
    design: Design,
    variables: Variables,
    solutions: Sequence[Solution],
    pool: Pool,
    rows: Indices,
    *,
    trees: int,
    seed: int,
) -> Model:
    """`rows` are the pool's samples that the analysis used."""
    outcomes = Outcomes.of(design)
    filling = column_medians(variables.values)
    forest = grow_forest(
        fill_gaps(variables.values, filling),
        outcomes.values,
        classes=outcomes.classes,
        trees=trees,
        seed=int(random_stream(seed, "model").integers(2**31)),
    )
    shares = class_shares(outcomes).tolist() if design.classes else []
    return Model(
        protocol=protocol,
        question=Question(design.outcome, design.classes, shares, bool(design.baselines)),
        solutions=list(solutions),
        selected=np.unique(variables.metaclusters),
        filling=filling,
        forest=forest,
        cohort=find_range(measure_samples(pool, solutions[0])[rows]),
    )
