"""A gate's dimensions among the columns of one file."""

from dataclasses import dataclass

import numpy as np

from vopo.arrays import Matrix
from vopo.cells.header import Header
from vopo.cells.spillover import SpilloverPlan, can_be_inverted, compensation_status, plan_compensation
from vopo.errors import InputError
from vopo.workspaces.gating import Gating, shapes_of
from vopo.workspaces.records import OWN_MATRIX, Dimension, Spectra

_NEGLIGIBLE = 1e-12
_ROUNDING = 1e-5  # of the coefficients that FlowJo copies from a file


@dataclass(frozen=True)
class Mixture:
    """A dimension as a weighted sum of the file's columns."""

    columns: list[int]
    weights: list[float]


class Columns:
    def __init__(self, header: Header) -> None:
        self.header = header
        self._by_spelling: dict[str, int] = {}
        for spelling in (
            [channel.label for channel in header.channels],
            [channel.name.replace("/", "_") for channel in header.channels],  # as FlowJo spells them
            [channel.name for channel in header.channels],
        ):
            self._by_spelling |= {name: column for column, name in enumerate(spelling) if name}

    def find(self, channel: str) -> int:
        if channel.strip() not in self._by_spelling:
            raise InputError(
                f"it has no channel {channel}, which the workspace's gates or their compensation need.\n"
                "Use the file that was gated. If this is a parameter that FlowJo derived, export the population."
            )
        return self._by_spelling[channel.strip()]

    def mixtures(self, gating: Gating) -> dict[str, Mixture]:
        dimensions = {name: each for shape in shapes_of(gating) for name, each in shape["dimensions"].items()}
        plans = {key: self.compensation(spectra) for key, spectra in gating["matrices"].items()}
        if any(dimension["matrix"] == OWN_MATRIX for dimension in dimensions.values()):
            plans[OWN_MATRIX] = plan_compensation(self.header, "auto")
        inverses = {key: np.linalg.inv(plan.matrix) for key, plan in plans.items() if plan.columns}
        mixtures = {}
        for name, dimension in dimensions.items():
            column = self.find(dimension["channel"])
            key = dimension["matrix"]
            if key in inverses and column in plans[key].columns:
                mixtures[name] = _unmixed(column, plans[key].columns, inverses[key])
            else:
                mixtures[name] = Mixture([column], [self._unit(column, dimension)])
        return mixtures

    def compensation(self, spectra: Spectra) -> SpilloverPlan:
        """A square matrix, whose inverse gives each dye in its own detector's column."""
        matrix = np.array(spectra["matrix"])
        if not can_be_inverted(matrix):
            raise InputError("its compensation matrix in the workspace cannot be inverted. Correct it there.")
        if len(matrix) < matrix.shape[1]:
            # With rows at right angles to the spectra added, the inverse is the least-squares unmixing.
            matrix = np.vstack([matrix, np.linalg.svd(matrix)[2][len(matrix) :].round(12)])
        return SpilloverPlan([self.find(detector) for detector in spectra["detectors"]], matrix.tolist())

    def is_own(self, spectra: Spectra) -> bool:
        """Whether this is the matrix in the file's keywords."""
        if compensation_status(self.header) == "unknown":
            return False
        own = self._over_all_channels(plan_compensation(self.header, "auto"))
        return bool(np.allclose(self._over_all_channels(self.compensation(spectra)), own, atol=_ROUNDING))

    def _over_all_channels(self, plan: SpilloverPlan) -> Matrix:
        matrix = np.eye(len(self.header.channels))
        if plan.columns:
            matrix[np.ix_(plan.columns, plan.columns)] = plan.matrix
        return matrix

    def _unit(self, column: int, dimension: Dimension) -> float:
        if self.header.channels[column].name.casefold() != "time":
            return 1.0
        return dimension["per_tick"] or self.header.number("timestep") or 1.0


def _unmixed(column: int, columns: list[int], inverse: Matrix) -> Mixture:
    """Rounded, so that another processor's last bits rerun nothing."""
    weights = inverse[:, columns.index(column)]
    used = np.flatnonzero(np.abs(weights) > _NEGLIGIBLE)
    return Mixture([columns[place] for place in used], [float(f"{weight:.10g}") for weight in weights[used]])
