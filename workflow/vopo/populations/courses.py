"""Where subjects are followed over time: whether their change since the first visit goes with the outcome."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from vopo.arrays import Indices, Mask, Matrix
from vopo.features.gaps import column_medians
from vopo.outcomes.base import Outcomes
from vopo.outcomes.charts import Levels, Scale
from vopo.outcomes.contrasts import ERROR
from vopo.outcomes.levels import number_levels
from vopo.populations.comparisons import Comparisons, Inquiry
from vopo.populations.findings import Courses
from vopo.populations.measures import Measures
from vopo.project.visits import NO_VISIT, Visits


@dataclass(frozen=True)
class FollowUp:
    """A series is a subject's samples that share an outcome. Each gives one change, so subjects are the unit."""

    visits: Visits
    outcomes: Outcomes
    """Of the samples."""
    nuisance: Matrix
    series: Indices
    """Each sample's."""

    @classmethod
    def of(cls, visits: Visits, outcomes: Outcomes, nuisance: Matrix) -> Self:
        return cls(visits, outcomes, nuisance, number_levels(zip(outcomes.subjects, outcomes.levels(), strict=True)))

    @property
    def starts_at_baseline(self) -> bool:
        """Then the values are changes already, and no sample is of the first visit."""
        return 0 not in self.visits.of_samples

    @property
    def spans(self) -> list[str]:
        """The changes that are tested: to each later visit, and to their mean."""
        first, *later = self.visits.names
        if not self.starts_at_baseline:
            return [f"from {first} to {name}" for name in later + ["later visits"] * (len(later) > 1)]
        # the change since the baseline is what the other test is about, so here it is since the next visit
        return FollowUp(self._after_baseline(), self.outcomes, self.nuisance, self.series).spans

    @property
    def attendance(self) -> Matrix | None:
        """Samples x visits, to allow for where subjects missed some: a mean over late visits is a late mean.

        None if all came alike; or if a class lacks a visit, as controls who are sampled once do.
        """
        dummies = self._dummies
        came = pd.DataFrame(dummies).groupby(self.series).mean().to_numpy()
        if np.allclose(came, came[0]):
            return None
        lacking = self.outcomes.class_sizes() and not (self.outcomes.targets().T @ dummies).all()
        return None if lacking else dummies

    @property
    def groups_at_visits(self) -> Matrix:
        """Samples x terms that span any course that the outcome could have."""
        targets = np.column_stack([np.ones(len(self.series)), self.outcomes.targets()])
        return (targets[:, :, None] * self._dummies[:, None, :]).reshape(len(targets), -1)

    def compare(self, values: Matrix, measures: Measures) -> tuple[Comparisons, Indices]:
        """Simes's test over the `spans`. The effect is that of the clearest, which is returned too."""
        changes = self._changes(values)
        each = [inquiry.compare(change, measures, ERROR / len(changes)) for inquiry, change in changes]
        p_values = np.array([found.p_value for found in each])
        clearest = np.nan_to_num(p_values, nan=2).argmin(axis=0)
        joined = Comparisons.blank(clearest.shape)
        for span, found in enumerate(each):
            joined.put(clearest == span, found, clearest == span)
        unadjusted = simes(np.array([found.unadjusted_p_value for found in each]))
        return replace(joined, p_value=simes(p_values), unadjusted_p_value=unadjusted), clearest

    def trends(self, values: Matrix) -> Matrix:
        """Those of all changes, side by side."""
        asked = [inquiry.trends(change) for inquiry, change in self._changes(values) if inquiry.can_be_asked]
        return np.dstack(asked or [np.zeros((*values.shape[1:], 1))])

    def summarise(self, shown: Matrix, subjects: Sequence[str]) -> Courses:
        """From samples x columns, and each sample's subject."""
        groups = _groups(self.outcomes)
        of_series = groups.codes[self._first_samples]
        values = self._by_visit(shown)
        if self.starts_at_baseline:
            values[:, 0] = 0
        flat = pd.DataFrame(values.reshape(len(values), -1)).groupby(of_series)
        every_group = range(len(groups.levels))
        low, median, high = (
            flat.quantile(share).reindex(every_group).to_numpy().reshape(-1, *values.shape[1:])
            for share in (0.25, 0.5, 0.75)
        )
        return Courses(
            column=self.visits.column,
            visits=self.visits.names,
            groups=replace(groups, codes=of_series),
            subjects=[subjects[sample] for sample in self._first_samples],
            values=values.astype(np.float32),
            low=low,
            median=median,
            high=high,
        )

    @property
    def _dummies(self) -> Matrix:
        codes = np.array(self.visits.of_samples)
        return (codes[:, None] == np.unique(codes)).astype(np.float64)

    @property
    def _first_samples(self) -> Indices:
        return np.unique(self.series, return_index=True)[1]

    def _after_baseline(self) -> Visits:
        codes = [max(visit - 1, NO_VISIT) for visit in self.visits.of_samples]
        return Visits(self.visits.column, self.visits.names[1:], codes)

    def _by_visit(self, values: Matrix) -> Matrix:
        """Series x visits x the other axes. Repeats are averaged, and a missed visit is NaN."""
        means = pd.DataFrame(values.reshape(len(values), -1)).groupby([self.series, self.visits.of_samples]).mean()
        shape = (self.series.max() + 1, len(self.visits.names))
        every = pd.MultiIndex.from_product(map(range, shape))
        return means.reindex(every).to_numpy(copy=True).reshape(*shape, *values.shape[1:])

    def _changes(self, values: Matrix) -> list[tuple[Inquiry, Matrix]]:
        """For each of the `spans`, of the series that have both of its ends."""
        skipped = int(self.starts_at_baseline)
        by_visit = self._by_visit(values)[:, skipped:]
        known = self._by_visit(self.nuisance)[:, skipped:]
        changes = by_visit[:, 1:] - by_visit[:, :1]
        ends = list(zip(np.moveaxis(changes, 1, 0), np.moveaxis(known[:, 1:], 1, 0), strict=True))
        if len(ends) > 1:
            # less each visit's usual change, or the mean would say which visits a subject missed
            usual = column_medians(changes.reshape(len(changes), -1)).reshape(changes.shape[1:])
            ends.append((_mean_of_visits(changes - usual), _mean_of_visits(known[:, 1:])))

        outcomes = self.outcomes.take(self._first_samples)
        asked = []
        for change, at_end in ends:
            # a change carries the batches of both its visits
            nuisance = np.hstack([known[:, 0], at_end[:, 1:]])
            has_both: Mask = ~np.isnan(known[:, 0, 0] + at_end[:, 0])
            asked.append((Inquiry(outcomes, nuisance).take(has_both), change[has_both]))
        return asked


def simes(p_values: Matrix) -> Matrix:
    """One p-value from those along the first axis, for the hypothesis that all are null. NaN is skipped."""
    counts = np.count_nonzero(~np.isnan(p_values), axis=0)
    ranks = np.arange(1, len(p_values) + 1).reshape(-1, *[1] * counts.ndim)
    return np.fmin.reduce(np.sort(p_values, axis=0) * counts / ranks, axis=0)


def _mean_of_visits(values: Matrix) -> Matrix:
    """Of those that are not NaN, without a warning where there is none."""
    counts = np.count_nonzero(~np.isnan(values), axis=1)
    return np.nansum(values, axis=1) / np.where(counts, counts, np.nan)


def _groups(outcomes: Outcomes) -> Levels:
    """To draw by. A quantity is cut at its median."""
    match outcomes.portrayal().colouring():
        case Levels() as levels:
            return levels
        case Scale(name, values):
            middle = min(np.median(values), np.unique(values)[-2])
            return Levels(name, [f"up to {middle:.3g}", f"over {middle:.3g}"], (values > middle).astype(np.intp))
