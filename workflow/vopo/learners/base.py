"""What a learner is."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar, Protocol

from vopo.arrays import Mask, Matrix
from vopo.outcomes.base import Outcomes

SplitPredictor = Callable[[Mask, Outcomes, int], Matrix]
"""From which samples train, the outcomes of those alone, and a seed: the predictions for the other samples."""


class Predictor(Protocol):
    """What fitting gives. vopo's own are frozen dataclasses of arrays, which can be stored without pickle."""

    def predict(self, features: Matrix) -> Matrix:
        """From samples x features to samples x outputs."""


class Learner(ABC):
    """It classifies `Classes`, and for any other outcome it regresses the one column of `Outcomes.targets`."""

    needs_scaling: ClassVar[bool] = True
    """Whether it is given logits and standardised values. Gaps are filled for every learner."""

    @abstractmethod
    def fit(self, features: Matrix, outcomes: Outcomes, seed: int) -> Predictor: ...

    def shortcut(self, features: Matrix) -> SplitPredictor | None:
        """A quicker way to what the chain gives on many splits of these gapless features, if there is one."""
        return None
