"""How one measure, such as a population's frequency, is tested against each type of outcome."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd

from vopo.arrays import Indices, Matrix, Vector
from vopo.labels import class_label, shorten
from vopo.outcomes.base import Outcomes
from vopo.outcomes.classes import POSITIVE, Classes
from vopo.outcomes.levels import number_levels
from vopo.outcomes.linear import slopes
from vopo.outcomes.ranks import RankTest, Shifts, spearman

ERROR = 0.05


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
    signs: Vector
    """1 or -1; and 0 where the effect is 0, or the test points the other way."""
    groups: Vector
    """The class that each sign is about. Empty texts where the outcome has no classes."""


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
    def effects(self, values: Matrix, nuisance: Matrix, error: float = ERROR) -> Effects:
        """Each interval misses with the chance `error`."""

    @abstractmethod
    def describe_test(self) -> str:
        """Such as "rank-sum test between subjects"."""

    @abstractmethod
    def describe_effect(self) -> str:
        """What an effect compares, short enough for an axis."""

    def direction(self, sign: float, group: str = "") -> str:
        """For a table, such as "falls with age"."""
        return f"{'rises' if sign > 0 else 'falls'} with {self.outcomes.name}"

    def wording(self, sign: float, group: str = "") -> str:
        """The direction for a sentence, where it must stand alone."""
        return self.direction(sign, group)

    def describe_rise(self) -> str:
        """What a positive signed statistic means."""
        return self.wording(1)

    def rises(self, values: Matrix, nuisance: Matrix) -> Vector:
        """The effects, as what `describe_rise` says where they are above 0. A ratio is given as its log₂."""
        estimates = self.effects(values, nuisance).shifts.estimate
        return np.log2(estimates) if self.level_effect.is_ratio else estimates

    def usual_statistic(self) -> str:
        return "correlation"

    def statistics(self, values: Matrix, statistic: str, nuisance: Matrix) -> Statistics:
        correlations = spearman(self.outcomes.targets()[:, 0], values, nuisance)
        return Statistics(np.abs(correlations), correlations)

    def group_medians(self, values: Matrix) -> dict[str, Vector]:
        """By group, if the outcome puts samples into groups. Here the values may have gaps."""
        return {}

    def varies_within_subjects(self) -> list[bool]:
        levels = self.outcomes.levels()
        return [np.ptp(levels[samples]) > 0 for samples in self.outcomes.samples_by_subject()]

    def _medians_by(self, groups: Indices, names: list[str], values: Matrix) -> dict[str, Vector]:
        """Over subjects, each counted once per group. Groups past the end of `names` are left out."""
        by_subject = pd.DataFrame(values).groupby([groups, self.outcomes.subjects]).mean()
        medians = by_subject.groupby(level=0).median()
        return {name: medians.loc[group].to_numpy() for group, name in enumerate(names) if group in medians.index}


class QuantityContrast(Contrast):
    def p_values(self, values: Matrix, nuisance: Matrix) -> Vector:
        return self._test(nuisance).p_values(values)

    def effects(self, values: Matrix, nuisance: Matrix, error: float = ERROR) -> Effects:
        test = self._test(nuisance)
        standardised = self.outcomes.values / self.outcomes.values.std(ddof=1)
        shifts = test.shifts(values, standardised - standardised.min(), error=error)
        z_scores = _z_scores(values, test, self._test(no_nuisance(len(values))))
        return Effects(shifts, agreed_signs(z_scores, shifts.estimate), np.full(values.shape[1], ""))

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

    def effects(self, values: Matrix, nuisance: Matrix, error: float = ERROR) -> Effects:
        """Of more than two classes, the one that stands out most is set against the rest."""
        candidates = np.array([POSITIVE]) if self.outcomes.is_binary else np.unique(self.outcomes.values)
        subjects = self.outcomes.subjects
        tests = [self._against_the_rest(label, subjects, nuisance) for label in candidates]
        plain_tests = [self._against_the_rest(label, subjects, no_nuisance(len(values))) for label in candidates]
        z_scores = np.array([_z_scores(values, *pair) for pair in zip(tests, plain_tests, strict=True)])
        picked = np.abs(z_scores).argmax(axis=0)
        # the class is picked after looking, so its interval is widened for the number of candidates
        error /= len(candidates)

        shifts = np.empty((len(Shifts._fields), values.shape[1]))
        for place in np.unique(picked):
            columns = picked == place
            members = self.outcomes.values == candidates[place]
            shifts[:, columns] = tests[place].shifts(values[:, columns], members.astype(np.float64), error=error)
        signs = agreed_signs(z_scores[picked, np.arange(len(picked))], shifts[0])
        return Effects(Shifts(*shifts), signs, np.array(self.outcomes.classes)[candidates[picked]])

    def rises(self, values: Matrix, nuisance: Matrix) -> Vector:
        last = len(self.outcomes.classes) - 1
        test = self._against_the_rest(last, self.outcomes.subjects, nuisance)
        return test.shifts(values, (self.outcomes.values == last).astype(np.float64), error=ERROR).estimate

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
        return f"{class_label(shorten(self.outcomes.name, 18), shorten(positive, 18))} against {shorten(negative, 18)}"

    def direction(self, sign: float, group: str = "") -> str:
        return f"{'higher' if sign > 0 else 'lower'} in {group}"

    def wording(self, sign: float, group: str = "") -> str:
        return self.direction(sign, class_label(self.outcomes.name, group))

    def describe_rise(self) -> str:
        return self.wording(1, self.outcomes.classes[-1])

    def usual_statistic(self) -> str:
        return "signed_rank" if sum(self.varies_within_subjects()) > 1 else "rank_sum"

    def statistics(self, values: Matrix, statistic: str, nuisance: Matrix) -> Statistics:
        labels = self.outcomes.values
        if statistic == "correlation":
            correlations = spearman(labels, values, nuisance)
            return Statistics(np.abs(correlations), correlations)
        if statistic == "fold_change":
            changes = slopes((labels == POSITIVE)[:, None], values, nuisance)[0]
            return Statistics(np.abs(changes), changes)
        subjects = self.outcomes.subjects
        if statistic == "rank_sum":  # which ignores pairing
            subjects = number_levels(zip(subjects, labels, strict=True))
        last = self._against_the_rest(len(self.outcomes.classes) - 1, subjects, nuisance)
        of_last = last.p_values(values)
        of_all = of_last if self.outcomes.is_binary else self._among_all(subjects, nuisance).p_values(values)
        return Statistics(of_all, -np.log10(of_last) * np.sign(last.z_scores(values)))

    def group_medians(self, values: Matrix) -> dict[str, Vector]:
        return self._medians_by(self.outcomes.values, self.outcomes.classes, values)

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


def agreed_signs(statistics: Vector, effects: Vector) -> Vector:
    """The test's signs, where the effect has the same one or could not be estimated."""
    signs = np.sign(statistics)
    return np.where(np.isnan(effects) | (np.sign(np.round(effects, 3)) == signs), signs, 0)
