"""What the verdict allows for, which of that could explain a result, and the score once it is allowed for."""

import numpy as np
from scipy.stats import beta

from vopo.arrays import Matrix
from vopo.evaluation.equal_cells import EqualCells
from vopo.evaluation.findings import CELL_NUMBERS, Adjustment
from vopo.evaluation.leaning import Leaning
from vopo.evaluation.nuisance import Nuisance, Term
from vopo.evaluation.verdict import LEVEL
from vopo.outcomes.base import Outcomes
from vopo.outcomes.linear import orthonormal, unexplained, unitless
from vopo.outcomes.predictions import Predictions
from vopo.project.design import Design


def adjust(design: Design, predictions: Predictions, equal: EqualCells | None) -> Adjustment | None:
    outcomes = design.outcomes
    nuisance = Nuisance.of(design)
    if not nuisance.terms and not equal:
        return None
    confounders = find_confounders(outcomes, nuisance, predictions.pooled()) if nuisance.terms else []
    if equal:
        confounders.append(CELL_NUMBERS)
        predictions = equal.predictions
    if nuisance.terms:
        score = outcomes.adjusted_estimate(predictions, nuisance.matrix, nuisance.strata)
    else:
        score = outcomes.estimate(predictions.pooled())
    return Adjustment(nuisance.names, design.batch_name, equal.limit if equal else None, score, confounders)


def find_confounders(outcomes: Outcomes, nuisance: Nuisance, predicted: Matrix) -> list[str]:
    """The terms that go with the outcome; and of those, any that the predictions are seen to follow too."""
    leaning = Leaning.of(outcomes)
    suspects = [term for term in nuisance.terms if leaning.of_term(term) <= LEVEL]
    if not suspects and leaning.p_value(nuisance.matrix) <= LEVEL:
        suspects = nuisance.terms
    followed = [term for term in suspects if _follows(predicted, term, outcomes)]
    return [term.name for term in followed or suspects]


def _follows(predicted: Matrix, term: Term, outcomes: Outcomes) -> bool:
    """Whether the term explains some of the predictions beyond what the outcome does, or cannot be told from it."""
    constant = np.ones(len(outcomes))
    if outcomes.is_explained_by(orthonormal(np.column_stack([constant, term.columns]))):
        return True
    given = orthonormal(np.column_stack([constant, unitless(outcomes.targets())]))
    added = orthonormal(unexplained(term.columns, given))
    left = unexplained(unitless(predicted), given)
    freedom = len(outcomes) - given.shape[1] - added.shape[1]
    if freedom < 1 or not added.size or not left.any():
        return True
    share = ((added.T @ left) ** 2).sum() / (left**2).sum()
    return bool(beta.sf(share, added.shape[1] / 2, freedom / 2) <= LEVEL)
