"""The variables as the permutation test takes them: without gaps, and rid of what a nuisance clearly explains."""

from dataclasses import replace

import numpy as np

from vopo.arrays import Matrix, Vector
from vopo.evaluation.nuisance import Nuisance
from vopo.features.blocks import PLAIN, Block
from vopo.features.gaps import draw_into_gaps
from vopo.outcomes.levels import group_positions
from vopo.outcomes.linear import TINY, normal_scores, unexplained

_REFITS_FOR_GAPS = 10
_CHANCE_F_RATIO = 2


def filled_within_strata(variables: Block, nuisance: Nuisance, random: np.random.Generator) -> Block:
    """A gap is filled from its own stratum if it can be, or its value would stand out there."""
    values = variables.values
    if not np.isnan(values).any():
        return variables
    filled = draw_into_gaps(values, values, random)
    for members in group_positions(nuisance.strata):
        place = np.ix_(members, ~np.isnan(values[members]).all(axis=0))
        filled[place] = draw_into_gaps(values[place], values[place], random)
    return replace(variables, values=filled)


def filled_scores(variables: Block, nuisance: Nuisance, random: np.random.Generator) -> Block:
    """Each variable's normal scores. A gap gets what the nuisance predicts of it, and a random residual."""
    scores = normal_scores(variables.values)
    gaps = np.isnan(scores)
    if gaps.any():
        scores[gaps] = 0
        for _ in range(_REFITS_FOR_GAPS):
            # a gap that holds its own fitted value does not pull on the fit
            scores -= gaps * unexplained(scores, nuisance.basis)
        residuals = unexplained(scores, nuisance.basis)
        known = np.where(gaps, np.nan, residuals)
        scores += draw_into_gaps(known, known, random) - residuals
    return replace(variables, values=scores, scales=np.full(len(variables.scales), PLAIN))


def less_nuisance(scores: Matrix, nuisance: Nuisance) -> Matrix:
    """Less their regression on the nuisance, as far as that is more than chance gives.

    To remove a chance fit would add noise to a true effect, which costs a small study half of its power.
    """
    residuals = unexplained(scores, nuisance.basis)
    fitted = scores - residuals
    return residuals + _share_by_chance(fitted - fitted.mean(axis=0), residuals, nuisance.basis.shape[1]) * fitted


def _share_by_chance(fitted: Matrix, residuals: Matrix, columns: int) -> Vector:
    """How much of each variable's centred fit stays in it: all, up to an F ratio of 2, and then ever less."""
    explained = (fitted**2).sum(axis=0) / max(columns - 1, 1)
    noise = (residuals**2).sum(axis=0) / max(len(residuals) - columns, 1)
    return np.minimum(_CHANCE_F_RATIO * noise / np.maximum(explained, TINY), 1)
