"""How much better one set of predictions is than another."""

import numpy as np

from vopo.arrays import Matrix, random_stream
from vopo.outcomes.base import Outcomes
from vopo.outcomes.scores import CROSS_VALIDATION_VARIANCE, Z95, Estimate

RESAMPLES = 1000


def estimate_difference(outcomes: Outcomes, first: Matrix, second: Matrix, *, seed: int) -> Estimate:
    """The first score less the second, from the same splits, with an interval from a bootstrap of subjects."""
    random = random_stream(seed, "difference")
    members = outcomes.samples_by_subject()
    differences = []
    for drawn in random.integers(len(members), size=(RESAMPLES, len(members))):
        rows = np.concatenate([members[subject] for subject in drawn])
        resample = outcomes.take(rows)
        if resample.can_be_scored():
            differences.append(resample.score(first[rows]) - resample.score(second[rows]))
    value = outcomes.score(first) - outcomes.score(second)
    # no narrower than one subject's share of the score, since two perfect scores never differ in any resample
    margin = max(Z95 * float(np.std(differences)) * CROSS_VALIDATION_VARIANCE**0.5, 1 / len(members))
    return Estimate(value, value - margin, value + margin)
