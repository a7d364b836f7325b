"""Gates against clusters: two analyses of one question, on the same samples and splits."""

from dataclasses import replace
from typing import Any

from vopo.evaluation.scores import estimate, estimate_difference
from vopo.features.variables import rows_of
from vopo.planning.analysis import Analysis
from vopo.project.design import Design


def contest(gates: Analysis, clusters: Analysis, shared: Design) -> dict[str, Any]:
    """Each keeps its own classifier, and both take the splits that the analysis of clusters asks for."""

    def restricted(analysis: Analysis) -> Analysis:
        values = analysis.variables.values[rows_of(shared.samples, analysis.design.samples)]
        variables = replace(analysis.variables, values=values)
        return replace(analysis, design=shared, variables=variables, splits=clusters.splits, stratify=clusters.stratify)

    outcomes = restricted(gates).outcomes
    by_gates, by_clusters = (restricted(analysis).validate().pooled() for analysis in (gates, clusters))
    estimates = {
        "gates": estimate(outcomes, by_gates),
        "clusters": estimate(outcomes, by_clusters),
        "difference": estimate_difference(outcomes, by_clusters, by_gates, seed=gates.seed),
    }
    row = {"metric": outcomes.metric, "samples": len(shared.samples), "subjects": len(set(shared.subjects))}
    for name, found in estimates.items():
        row |= {name: found.value, f"{name}_low": found.low, f"{name}_high": found.high}
    return row
