"""The learner that the config's `classifier` names."""

from collections.abc import Callable

from vopo.learners.base import Learner, StorablePredictor
from vopo.learners.elastic_net import ElasticNetLearner
from vopo.learners.forest import ForestLearner
from vopo.learners.imported import ImportedLearner

OWN_LEARNERS: dict[str, Callable[[int], Learner]] = {
    "forest": ForestLearner,
    "r_forest": lambda trees: ForestLearner(trees, as_in_r=True),
    "elastic_net": lambda trees: ElasticNetLearner(),
}
"""Each is made from the config's `trees`. The schema lists the same names as its examples of `classifier`."""


def choose_learner(classifier: str, *, trees: int) -> Learner:
    return OWN_LEARNERS[classifier](trees) if classifier in OWN_LEARNERS else ImportedLearner(classifier)


def storable_predictors() -> dict[str, type[StorablePredictor]]:
    """By kind. A saved model can name no other type."""
    return {stored.kind: stored for name in OWN_LEARNERS for stored in choose_learner(name, trees=1).storable}
