"""How one measure, such as a population's frequency, goes with the hazard of an event."""

import numpy as np
from scipy.stats import norm
from scipy.stats import t as student

from vopo.arrays import Matrix, Vector
from vopo.outcomes.contrasts import ERROR, Contrast, EffectName, Effects, agreed_signs
from vopo.outcomes.cox import RiskSets
from vopo.outcomes.linear import TINY, normal_scores, orthonormal, unexplained
from vopo.outcomes.ranks import Shifts
from vopo.outcomes.risk_groups import fates
from vopo.outcomes.survival import Survival

# A log hazard ratio with a larger standard error says nothing. It is infinite where a measure orders the events.
_NO_ESTIMATE = 2
_NOTHING_LEFT = 0.01  # of an event


class SurvivalContrast(Contrast):
    """Each subject counts once, with the mean of its samples."""

    outcomes: Survival

    frequency_effect = EffectName("hazard_ratio", "hazard ratio", "Hazard ratio of log frequency", is_ratio=True)
    level_effect = EffectName("hazard_ratio", "hazard ratio", "Hazard ratio of mean level", is_ratio=True)
    effect_method = "hazard ratios per standard deviation from Cox models with the same adjustment"

    def p_values(self, values: Matrix, nuisance: Matrix) -> Vector:
        """Cox's score test of the normal scores, with its variance from the residuals.

        Wald's and the likelihood ratio's p-values are too small with few events, many batches or a skewed measure.
        """
        correlations, freedom = self._correlations(values, nuisance)
        statistics = np.abs(correlations) * np.sqrt(freedom / np.maximum(1 - correlations**2, TINY))
        return 2 * student.sf(statistics, freedom)

    def effects(self, values: Matrix, nuisance: Matrix, error: float = ERROR) -> Effects:
        known = self._known(nuisance)
        risk_sets = RiskSets.of(*self.outcomes.by_subject())
        means = self.outcomes.subject_means(values)
        standardised = (means - means.mean(axis=0)) / np.maximum(means.std(axis=0, ddof=1), TINY)
        fits = [risk_sets.fit(np.column_stack([column, known])) for column in standardised.T]
        errors = np.array([fit.errors[0] for fit in fits])
        slopes = np.where(errors < _NO_ESTIMATE, [fit.slopes[0] for fit in fits], np.nan)

        margins = norm.isf(error / 2) * errors
        ratios = Shifts(np.exp(slopes), np.exp(slopes - margins), np.exp(slopes + margins))
        signs = agreed_signs(self._correlations(values, nuisance)[0], slopes)
        return Effects(ratios, signs, np.full(values.shape[1], ""))

    def describe_test(self) -> str:
        return "Cox score test of normal scores between subjects"

    def describe_effect(self) -> str:
        return "per standard deviation"

    def direction(self, sign: float, group: str = "") -> str:
        return f"{'rises' if sign > 0 else 'falls'} with risk"

    def group_medians(self, values: Matrix) -> dict[str, Vector]:
        """Of the subjects whose fate is known at the time that the figures divide them by."""
        groups = fates(self.outcomes)
        return self._medians_by(groups.codes, groups.levels[:2], values)

    def _known(self, nuisance: Matrix) -> Matrix:
        """Subjects x independent standardised columns. The baseline hazard takes the place of the constant."""
        means = self.outcomes.subject_means(nuisance)
        return orthonormal(means - means.mean(axis=0)) * np.sqrt(len(means))

    def _correlations(self, values: Matrix, nuisance: Matrix) -> tuple[Vector, int]:
        """Of each column with what a model of the nuisance leaves of the events; and their degrees of freedom."""
        known = self._known(nuisance)
        residuals = RiskSets.of(*self.outcomes.by_subject()).fit(known).residuals
        basis = orthonormal(np.column_stack([np.ones(len(known)), known]))
        scores = unexplained(normal_scores(self.outcomes.subject_means(values)), basis)
        residuals = unexplained(residuals, basis)
        freedom = len(known) - basis.shape[1] - 1
        if freedom < 1 or np.abs(residuals).max() < _NOTHING_LEFT:
            return np.zeros(values.shape[1]), 1
        lengths = np.linalg.norm(scores, axis=0) * np.linalg.norm(residuals)
        return residuals @ scores / np.maximum(lengths, TINY), freedom
