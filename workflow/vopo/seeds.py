"""scikit-learn's `random_state` as a seed."""

import numpy as np
from sklearn.utils import check_random_state

RandomState = int | np.random.RandomState | None


def seed_from(random_state: RandomState) -> int:
    """An integer is the seed itself, so that a project's seed gives the workflow's results."""
    if isinstance(random_state, int | np.integer):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))
