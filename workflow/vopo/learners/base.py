"""What a learner is."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar, NamedTuple, Protocol

import numpy as np

from vopo.arrays import Mask, Matrix, random_stream
from vopo.outcomes.base import Outcomes

SplitPredictor = Callable[[Mask, Outcomes, int], Matrix]
"""From which samples train, the outcomes of those alone, and a seed: the predictions for the other samples."""


INNER_FOLDS = 3


class Trial(NamedTuple):
    """What a learner says in one split."""

    tested: Matrix
    """For the samples that did not train."""
    unseen: Matrix
    """For each training sample, from a fit that saw nothing of its subject."""


SplitTrial = Callable[[Mask, Outcomes, int], Trial]


class Predictor(Protocol):
    """What fitting gives."""

    def predict(self, features: Matrix) -> Matrix:
        """From samples x features to samples x outputs."""


class StorablePredictor(ABC):
    """A dataclass whose fields are all arrays of numbers, which a saved model holds without pickle."""

    kind: ClassVar[str]
    """Its name in a saved model. That and the names of its fields stay for good."""

    @abstractmethod
    def predict(self, features: Matrix) -> Matrix: ...

    @abstractmethod
    def is_sound(self, n_features: int) -> bool:
        """Whether arrays from an untrusted file can safely predict from this many features."""

    @property
    @abstractmethod
    def outputs(self) -> int: ...


class Learner(ABC):
    """It classifies `Classes`, and for any other outcome it regresses the one column of `Outcomes.targets`.

    The planner asks it for its traits, so its module imports kernels and slow libraries only where it uses them.
    """

    storable: ClassVar[tuple[type[StorablePredictor], ...]] = ()
    """Every type that `fit` may give, if all can be stored. Otherwise none, and an analysis has no model or holdout."""

    needs_scaling: ClassVar[bool] = True
    """Whether it is given logits and standardised values. Gaps are filled for every learner."""

    is_timid: ClassVar[bool] = False
    """Whether its probabilities usually lie too near the classes' shares, as a mean of many votes does."""

    @abstractmethod
    def fit(self, features: Matrix, outcomes: Outcomes, seed: int) -> Predictor: ...

    def fit_with_unseen(self, features: Matrix, outcomes: Outcomes, seed: int) -> tuple[Predictor, Matrix]:
        """With a prediction for each of the samples from a fit that saw nothing of its subject."""
        folds = outcomes.deal(INNER_FOLDS, random_stream(seed, "inner folds"))
        unseen = np.tile(outcomes.targets().mean(axis=0), (len(outcomes), 1))
        for fold in np.unique(folds):
            known = outcomes.take(folds != fold)
            if known.can_be_scored():
                predicted = self.fit(features[folds != fold], known, seed).predict(features[folds == fold])
                unseen[folds == fold] += predicted - known.targets().mean(axis=0)
        return self.fit(features, outcomes, seed), unseen

    def describe(self) -> str:
        """For the report's Methods, where "was trained on" follows it."""
        return f"the learner {type(self).__name__}"

    def shortcut(self, features: Matrix) -> SplitPredictor | None:
        """A quicker way to what the chain gives on many splits of these gapless features, if there is one."""
        return None

    def trial_shortcut(self, features: Matrix) -> SplitTrial | None:
        """The same, for `fit_with_unseen`."""
        return None
