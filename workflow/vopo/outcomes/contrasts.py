"""How one measure, such as a population's frequency, is tested against each type of outcome."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd

from vopo.arrays import Indices, Matrix, Vector
from vopo.labels import shorten
from vopo.outcomes.base import Outcomes
from vopo.outcomes.classes import POSITIVE, Classes
from vopo.outcomes.levels import number_levels
from vopo.outcomes.ranks import RankTest, Shifts, spearman

ERROR = 0.05
NO_DIRECTION = "none"


@dataclass(frozen=True)
class EffectName:
    key: str
    """Its column in tables."""
    label: str
    """Its name in a sentence."""
    axis: str
    """Its name in a figure."""
    is_ratio: bool = False
    """Whether no effect is 1, and figures show it on a log scale."""


@dataclass(frozen=True)
class Effects:
    """An entry for each column of values."""

    shifts: Shifts
    direction: Vector
    """Texts, such as "higher in responder"."""


class Statistics(NamedTuple):
    """For the differentiation score. Of a test, they are the p-value, and its -log10 with the difference's sign."""

    unsigned: Vector
    signed: Vector


@dataclass(frozen=True)
class Contrast(ABC):
    """`values` are always samples x columns without gaps, and `nuisance` is what to allow for.

    That is samples x columns too, which span a constant and need not be independent.
    """

    outcomes: Outcomes

    frequency_effect: ClassVar = EffectName("log2_fold_change", "log₂ fold change", "log₂ fold change in frequency")
    level_effect: ClassVar = EffectName("shift", "shift", "Shift in mean level")
    effect_method: ClassVar = "Hodges-Lehmann effect sizes"

    @abstractmethod
    def p_values(self, values: Matrix, nuisance: Matrix) -> Vector: ...

    @abstractmethod
    def effects(self, values: Matrix, nuisance: Matrix) -> Effects: ...

    @abstractmethod
    def describe_test(self) -> str:
        """Such as "rank-sum test between subjects"."""

    @abstractmethod
    def describe_effect(self) -> str:
        """What an effect compares, short enough for an axis."""

    def describe_rise(self) -> str:
        """What a positive signed statistic means."""
        return f"rises with {self.outcomes.name}"

    def usual_statistic(self) -> str:
        return "correlation"

    def statistics(self, values: Matrix, statistic: str) -> Statistics:
        correlations = spearman(self.outcomes.targets()[:, 0], values)
        return Statistics(np.abs(correlations), correlations)

    def group_medians(self, values: Matrix) -> dict[str, Vector]:
        """By group, if the outcome puts samples into groups. Here the values may have gaps."""
        return {}

    def varies_within_subjects(self) -> list[bool]:
        levels = self.outcomes.levels()
        return [np.ptp(levels[samples]) > 0 for samples in self.outcomes.samples_by_subject()]


class QuantityContrast(Contrast):
    def p_values(self, values: Matrix, nuisance: Matrix) -> Vector:
        return self._test(nuisance).p_values(values)

    def effects(self, values: Matrix, nuisance: Matrix) -> Effects:
        test = self._test(nuisance)
        standardised = self.outcomes.values / self.outcomes.values.std(ddof=1)
        shifts = test.shifts(values, standardised - standardised.min(), error=ERROR)
        signs = _z_scores(values, test, self._test(no_nuisance(len(values))))
        return Effects(shifts, _directions(signs, self.describe_rise(), f"falls with {self.outcomes.name}"))

    def describe_test(self) -> str:
        between = "Spearman test between subjects"
        if any(self.varies_within_subjects()):
            return f"aligned rank test within subjects, joined with a {between}"
        return between

    def describe_effect(self) -> str:
        return f"per standard deviation of {shorten(self.outcomes.name, 20)}"

    def _test(self, nuisance: Matrix) -> RankTest:
        return RankTest.of_trend(self.outcomes.values, self.outcomes.subjects, nuisance)


class ClassContrast(Contrast):
    outcomes: Classes

    def p_values(self, values: Matrix, nuisance: Matrix) -> Vector:
        return self._among_all(self.outcomes.subjects, nuisance).p_values(values)

    def effects(self, values: Matrix, nuisance: Matrix) -> Effects:
        """Of more than two classes, the one that stands out most is set against the rest."""
        candidates = np.array([POSITIVE]) if self.outcomes.is_binary else np.unique(self.outcomes.values)
        subjects = self.outcomes.subjects
        tests = [self._against_the_rest(label, subjects, nuisance) for label in candidates]
        plain_tests = [self._against_the_rest(label, subjects, no_nuisance(len(values))) for label in candidates]
        z_scores = np.array([_z_scores(values, *pair) for pair in zip(tests, plain_tests, strict=True)])
        picked = np.abs(z_scores).argmax(axis=0)
        # the class is picked after looking, so its interval is widened for the number of candidates
        error = ERROR / len(candidates)

        shifts = np.empty((len(Shifts._fields), values.shape[1]))
        direction = np.empty(values.shape[1], dtype=object)
        for place in np.unique(picked):
            columns = picked == place
            members = self.outcomes.values == candidates[place]
            name = self.outcomes.classes[candidates[place]]
            shifts[:, columns] = tests[place].shifts(values[:, columns], members.astype(np.float64), error=error)
            direction[columns] = _directions(z_scores[place, columns], f"higher in {name}", f"lower in {name}")
        return Effects(Shifts(*shifts), direction)

    def describe_test(self) -> str:
        varies = self.varies_within_subjects()
        between = f"{'rank-sum' if self.outcomes.is_binary else 'Kruskal-Wallis'} test between subjects"
        within = f"{'signed-rank' if self.outcomes.is_binary else 'aligned rank'} test within subjects"
        if not any(varies):
            return between
        return within if all(varies) else f"{within}, joined with a {between}"

    def describe_effect(self) -> str:
        if not self.outcomes.is_binary:
            return "the class that stands out, against the rest"
        negative, positive = self.outcomes.classes
        return f"{shorten(positive, 18)} against {shorten(negative, 18)}"

    def describe_rise(self) -> str:
        return f"higher in {self.outcomes.classes[-1]}"

    def usual_statistic(self) -> str:
        return "signed_rank" if sum(self.varies_within_subjects()) > 1 else "rank_sum"

    def statistics(self, values: Matrix, statistic: str) -> Statistics:
        labels = self.outcomes.values
        if statistic == "correlation":
            correlations = spearman(labels, values)
            return Statistics(np.abs(correlations), correlations)
        if statistic == "fold_change":
            changes = values[labels == POSITIVE].mean(axis=0) - values[labels == 0].mean(axis=0)
            return Statistics(np.abs(changes), changes)
        subjects = self.outcomes.subjects
        if statistic == "rank_sum":  # which ignores pairing
            subjects = number_levels(zip(subjects, labels, strict=True))
        nothing = no_nuisance(len(subjects))
        last = self._against_the_rest(len(self.outcomes.classes) - 1, subjects, nothing)
        of_last = last.p_values(values)
        of_all = of_last if self.outcomes.is_binary else self._among_all(subjects, nothing).p_values(values)
        return Statistics(of_all, -np.log10(of_last) * np.sign(last.z_scores(values)))

    def group_medians(self, values: Matrix) -> dict[str, Vector]:
        """The median over subjects, each counted once per class."""
        by_subject = pd.DataFrame(values).groupby([self.outcomes.values, self.outcomes.subjects]).mean()
        medians = by_subject.groupby(level=0).median()
        return {self.outcomes.classes[label]: medians.loc[label].to_numpy() for label in medians.index}

    def _among_all(self, subjects: Indices, nuisance: Matrix) -> RankTest:
        return RankTest.of_groups(self.outcomes.values, len(self.outcomes.classes), subjects, nuisance)

    def _against_the_rest(self, label: int, subjects: Indices, nuisance: Matrix) -> RankTest:
        return RankTest.of_groups((self.outcomes.values == label).astype(np.intp), 2, subjects, nuisance)


def no_nuisance(samples: int) -> Matrix:
    return np.ones((samples, 1))


def _z_scores(values: Matrix, adjusted: RankTest, unadjusted: RankTest) -> Vector:
    """Allowing for the nuisance, unless it leaves nothing to compare."""
    z_scores = adjusted.z_scores(values)
    return z_scores if z_scores.any() else unadjusted.z_scores(values)


def _directions(signs: Vector, rise: str, fall: str) -> Vector:
    return np.select([signs > 0, signs < 0], [rise, fall], NO_DIRECTION)
