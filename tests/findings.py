"""An analysis's findings, from its populations alone."""

import numpy as np

from vopo.populations.differences import compare_populations
from vopo.populations.measures import Measures
from vopo.populations.ranking import rank_findings


def compared(populations, design, **options):
    return compare_populations(populations, design, np.zeros(Measures.of(populations).applies.shape), **options)


def findings_of(populations, design, names=None, **options):
    part = compared(populations, design, **options)
    return rank_findings([part.named(names) if names else part])
