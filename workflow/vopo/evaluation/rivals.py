"""Gates against clusters: two analyses of one question, on the same samples and splits."""

from dataclasses import dataclass, replace
from typing import Literal

from vopo.evaluation.difference import estimate_difference
from vopo.evaluation.settings import CrossValidation
from vopo.evaluation.validation import cross_validate
from vopo.features.blocks import Block
from vopo.outcomes.scores import Estimate, Metric
from vopo.project.design import Design


@dataclass(frozen=True)
class Contender:
    variables: Block
    settings: CrossValidation


@dataclass(frozen=True)
class Contest:
    metric: Metric
    samples: int
    subjects: int
    gates: Estimate
    clusters: Estimate
    difference: Estimate
    """The clusters' score less the gates'."""

    @property
    def winner(self) -> Literal["gates", "clusters"] | None:
        if self.difference.low > 0:
            return "clusters"
        return "gates" if self.difference.high < 0 else None


def contest(gates: Contender, clusters: Contender, shared: Design) -> Contest:
    """Each keeps its own classifier, and both take the splits that the analysis of clusters asks for."""
    outcomes = shared.outcomes
    on_same_splits = replace(gates.settings, splits=clusters.settings.splits, stratify=clusters.settings.stratify)
    by_gates = cross_validate(gates.variables.rows(shared.samples), outcomes, on_same_splits).pooled()
    by_clusters = cross_validate(clusters.variables.rows(shared.samples), outcomes, clusters.settings).pooled()
    return Contest(
        metric=outcomes.metric,
        samples=len(shared.samples),
        subjects=len(set(shared.subjects)),
        gates=outcomes.estimate(by_gates),
        clusters=outcomes.estimate(by_clusters),
        difference=estimate_difference(outcomes, by_clusters, by_gates, seed=gates.settings.seed),
    )
