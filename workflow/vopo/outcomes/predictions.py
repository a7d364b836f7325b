"""What one or many fitted models say of some samples."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from vopo.arrays import Mask, Matrix
from vopo.outcomes.linear import orthonormal, unexplained


@dataclass(frozen=True)
class Predictions:
    """A fit is one split of a cross-validation, or the saved model. An output is a column of `Outcomes.targets`."""

    values: Matrix
    """Fits x samples x outputs, with NaN where the sample trained that fit."""
    priors: Matrix
    """Fits x outputs: the mean target of the fit's training samples, such as each class's share of them."""

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """The fits of all parts, in turn."""
        return cls(np.concatenate([part.values for part in parts]), np.concatenate([part.priors for part in parts]))

    @property
    def training(self) -> Mask:
        """Fits x samples."""
        return np.isnan(self.values[..., 0])

    def pooled(self) -> Matrix:
        """Samples x outputs: the median over the fits that tested each sample."""
        return np.nanmedian(self.values, axis=0)

    def beyond(self, nuisance: Matrix) -> Matrix:
        """Samples x outputs: the mean of what the nuisance leaves of each fit's predictions.

        It is removed fit by fit, because each fit learns the nuisance's part a little differently.
        """
        total = np.zeros(self.values.shape[1:])
        unit = np.nanstd(self.values) or 1
        for values, training in zip(self.values, self.training, strict=True):
            total[~training] += unit * unexplained(values[~training] / unit, orthonormal(nuisance[~training]))
        return total / np.maximum((~self.training).sum(axis=0), 1)[:, None]
