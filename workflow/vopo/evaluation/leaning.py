"""Whether something that is known of the samples, such as their date, goes with the outcome."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from vopo.arrays import Matrix, Vector, random_stream
from vopo.evaluation.exchanges import find_exchanges
from vopo.evaluation.nuisance import Term
from vopo.outcomes.base import Outcomes
from vopo.outcomes.linear import TINY, orthonormal, unexplained

PERMUTATIONS = 199
SLIGHT_LEAN = 0.1
"""A p-value. It is lax, because a needless allowance costs a little power, and a missed one costs honesty."""


@dataclass(frozen=True)
class Leaning:
    targets: Matrix
    """Samples x arrangements x outputs: the true outcomes, and then permuted ones."""

    @classmethod
    def of(cls, outcomes: Outcomes) -> Self:
        """The permutations are the same under every seed, since they decide which test is made."""
        ranked = outcomes.ranked()
        exchanges = find_exchanges(ranked)
        random = random_stream(0, "leaning")
        donors = [np.arange(len(ranked)), *(exchanges.draw_donors(random) for _ in range(PERMUTATIONS))]
        return cls(ranked.targets()[np.column_stack(donors)])

    def p_value(self, columns: Matrix, given: Matrix | None = None) -> float:
        shares = self.shares(columns, given)
        return float(np.mean(shares >= shares[0] - TINY))

    def shares(self, columns: Matrix, given: Matrix | None = None) -> Vector:
        """For each arrangement, how much of the outcome's variance the columns explain, beyond what is `given`."""
        samples, arrangements, _ = self.targets.shape
        known = orthonormal(np.ones((samples, 1)) if given is None else given)
        left = unexplained(self.targets.reshape(samples, -1), known)
        explained = orthonormal(unexplained(columns, known)).T @ left

        def squares(values: Matrix) -> Vector:
            return (values**2).sum(axis=0).reshape(arrangements, -1).sum(axis=1)

        return squares(explained) / np.maximum(squares(left), TINY)

    def of_term(self, term: Term, given: Matrix | None = None) -> float:
        """A number may go with the outcome in a straight line, which is easier to see, or in any other way."""
        whole = self.p_value(term.columns, given)
        return whole if term.levels is not None else min(whole, self.p_value(term.columns[:, :1], given))
