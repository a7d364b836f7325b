"""How much the classifier relies on each cell type and population."""

import numpy as np

from vopo.arrays import Matrix
from vopo.evaluation.importance import group_importance
from vopo.evaluation.settings import CrossValidation
from vopo.features.blocks import Block
from vopo.outcomes.base import Outcomes
from vopo.populations.measures import OF_PARENT, SHARE, Measures
from vopo.populations.records import Populations


def population_importance(
    populations: Populations, variables: Block, outcomes: Outcomes, settings: CrossValidation
) -> Matrix:
    """Subsets x measures, as in `Measures`: what the classifier loses without that measure of their metaclusters."""
    measures = Measures.of(populations)
    markers = ["", "", *populations.state_markers]
    of_variables = np.array([markers.index(marker) for marker in variables.markers])
    importance = np.full(measures.applies.shape, np.nan)
    importance[:, np.unique(of_variables)] = 0

    in_types = populations.metacluster_types[variables.metaclusters] == np.arange(measures.type_count)[:, None]
    in_populations = populations.metacluster_populations[variables.metaclusters] == measures.populations[:, None]
    groups = {
        (subset, measure): np.flatnonzero(members & (of_variables == measure))
        for subset, members in enumerate(np.vstack([in_types, in_populations]))
        for measure in np.unique(of_variables[members])
    }
    importance[*np.transpose(list(groups))] = group_importance(variables, list(groups.values()), outcomes, settings)
    importance[:, OF_PARENT] = importance[:, SHARE]
    return importance
