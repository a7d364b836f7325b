"""How much the classifier relies on each population."""

import numpy as np

from vopo.arrays import Matrix
from vopo.evaluation.importance import group_importance
from vopo.evaluation.settings import CrossValidation
from vopo.features.blocks import Block
from vopo.outcomes.base import Outcomes
from vopo.populations.records import Populations


def population_importance(
    populations: Populations, variables: Block, outcomes: Outcomes, settings: CrossValidation
) -> Matrix:
    """Populations x measures: what the classifier loses without that measure of all the population's metaclusters."""
    measure_markers = ["", *populations.state_markers]
    measures = np.array([measure_markers.index(marker) for marker in variables.markers])
    importance = np.full((len(populations.ids), len(measure_markers)), np.nan)
    importance[:, np.unique(measures)] = 0

    owners = populations.metacluster_populations[variables.metaclusters]
    slots = np.ravel_multi_index((owners, measures), importance.shape)
    used = np.unique(slots)
    groups = [np.flatnonzero(slots == slot) for slot in used]
    importance.flat[used] = group_importance(variables, groups, outcomes, settings)
    return importance
