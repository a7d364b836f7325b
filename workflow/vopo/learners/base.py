"""What a learner is."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar, Protocol

from vopo.arrays import Mask, Matrix
from vopo.outcomes.base import Outcomes

SplitPredictor = Callable[[Mask, Outcomes, int], Matrix]
"""From which samples train, the outcomes of those alone, and a seed: the predictions for the other samples."""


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

    @abstractmethod
    def fit(self, features: Matrix, outcomes: Outcomes, seed: int) -> Predictor: ...

    def describe(self) -> str:
        """For the report's Methods, where "was trained on" follows it."""
        return f"the learner {type(self).__name__}"

    def shortcut(self, features: Matrix) -> SplitPredictor | None:
        """A quicker way to what the chain gives on many splits of these gapless features, if there is one."""
        return None
