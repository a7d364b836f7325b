"""The steps of a gated table's analysis, gathered into its records."""

import numpy as np
from scipy.cluster.hierarchy import dendrogram, linkage

from vopo.arrays import Matrix
from vopo.evaluation.rivals import Contest
from vopo.project.design import Design
from vopo.tables import look, stability
from vopo.tables.bootstrap import Resamples
from vopo.tables.clusters import best_tracked, tracking
from vopo.tables.records import AgainstClusters, HeatMap, Look, Stability, Tree
from vopo.tables.study import few_events_table, for_design, sample_table, variable_table
from vopo.tables.table import GatedTable, describe

MOST_IN_HEAT_MAP = 2000
LEADING_VARIABLES = 5


def look_at_table(table: GatedTable, design: Design, seed: int) -> Look:
    table = for_design(table, design)
    outcomes = design.outcomes
    values = look.standardised(table, seed)
    within_subjects = look.within_subjects(values, outcomes.levels(), outcomes.subjects)
    return Look(
        understood=describe(table),
        variables=variable_table(table),
        few_events=few_events_table(table),
        correlations=look.pairwise_correlations(values) if values.shape[1] > 1 else None,
        within_subjects=within_subjects if len(within_subjects) else None,
        screen=look.screen(values, outcomes.values, outcomes.subjects) if outcomes.is_binary else None,
        screened_classes=list(outcomes.class_sizes()),
    )


def order_heat_map(table: GatedTable, design: Design, seed: int) -> HeatMap:
    values = look.standardised(for_design(table, design), seed).iloc[:, :MOST_IN_HEAT_MAP]
    filled = values.fillna(0).to_numpy()
    specimen_tree = _ward_tree(filled)
    variable_tree = _ward_tree(filled.T)
    return HeatMap(
        specimens=sample_table(design).iloc[specimen_tree.leaves],
        values=values.iloc[specimen_tree.leaves, variable_tree.leaves],
        specimen_tree=specimen_tree,
        variable_tree=variable_tree,
    )


def assess_stability(table: GatedTable, design: Design, resamples: Resamples, seed: int) -> Stability:
    table = for_design(table, design)
    class_sizes = design.outcomes.class_sizes()
    by_resample = stability.performance_by_resample(resamples, design.outcomes.values)
    importance = stability.importance(resamples, table.variables)
    top = stability.top_variables(importance)
    leading = look.standardised(table, seed)[list(top[:LEADING_VARIABLES])]
    return Stability(
        classes=list(class_sizes),
        commonest=max(class_sizes.values()) / len(design.samples),
        by_resample=by_resample,
        performance=stability.performance(by_resample),
        importance=importance,
        coefficient_spread=stability.coefficient_spread(resamples, top),
        model_sizes=stability.model_sizes(resamples),
        concordance=stability.concordance(resamples, top),
        selection_correlation=stability.selection_correlation(resamples, top),
        samples=sample_table(design),
        specimens=stability.specimens(resamples),
        leading=leading,
        components=look.principal_components(leading),
    )


def set_against_clusters(table: GatedTable, populations: GatedTable, contests: dict[str, Contest]) -> AgainstClusters:
    correlations = tracking(table, populations)
    best = best_tracked(correlations)
    return AgainstClusters(contests, best, correlations.loc[best["gate"]])


def _ward_tree(points: Matrix) -> Tree:
    if len(points) < 2:
        return Tree(leaves=np.zeros(1, np.intp), links=np.empty((0, 4, 2)))
    drawn = dendrogram(linkage(points, "ward"), no_plot=True, no_labels=True)
    places = (np.array(drawn["icoord"]) - 5) / 10  # SciPy puts the leaves at 5, 15, 25 and so on
    return Tree(leaves=np.array(drawn["leaves"]), links=np.dstack([places, drawn["dcoord"]]))
