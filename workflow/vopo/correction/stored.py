"""A correction as one flat record, which is how both the workflow and the saved model keep it."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

import numpy as np

from vopo.arrays import Mask, Matrix, Vector
from vopo.correction.alignment import QUANTILES, Alignment, Correction, Goal
from vopo.correction.broad_types import BroadTypes
from vopo.files import load


@dataclass(frozen=True)
class StoredCorrection:
    """These names are part of the saved model's format."""

    from_references: Mask
    type_centers: Matrix
    type_shares: Vector
    type_mean: Vector
    type_deviation: Vector
    type_relevance: Vector
    quantiles: Matrix
    batches: Vector
    """The names. The fields below have a row for each."""
    centers: Matrix
    relevance: Matrix
    low: Matrix
    high: Matrix
    shifts: Matrix

    @classmethod
    def of(cls, correction: Correction) -> Self:
        goal = correction.goal
        alignments = correction.alignments.values()
        return cls(
            from_references=np.array(goal.from_references),
            quantiles=goal.quantiles,
            batches=np.array(list(correction.alignments)),
            **{f"type_{name}": array for name, array in vars(goal.types).items()},
            **{each.name: np.stack([vars(one)[each.name] for one in alignments]) for each in fields(Alignment)},
        )

    def unpacked(self) -> Correction:
        types = BroadTypes(**{each.name: getattr(self, f"type_{each.name}") for each in fields(BroadTypes)})
        alignments = {
            batch: Alignment(**{each.name: getattr(self, each.name)[row] for each in fields(Alignment)})
            for row, batch in enumerate(self.batches.tolist())
        }
        return Correction(Goal(types, self.quantiles, bool(self.from_references)), alignments)

    def is_sound(self, markers: int) -> bool:
        """The kernel checks no bounds, so everything must fit together before it sees it."""
        types = len(self.type_shares)
        batches = len(self.batches)
        per_marker = (self.type_mean, self.type_deviation, self.type_relevance)
        numbers = [array for name, array in vars(self).items() if name not in ("batches", "quantiles")]
        return bool(
            types > 0
            and self.batches.dtype.kind == "U"
            and self.batches.ndim == self.type_shares.ndim == 1
            and self.type_centers.shape == (types, markers)
            and all(array.shape == (markers,) for array in per_marker)
            and self.quantiles.shape == (types, markers, QUANTILES)
            and self.quantiles.dtype.kind == "f"
            and self.centers.shape == (batches, types, markers)
            and self.relevance.shape == self.low.shape == self.high.shape == (batches, markers)
            and self.shifts.shape[:-1] == (batches, types, markers)
            and 1 < self.shifts.shape[-1] <= 1000
            and all(np.isfinite(array).all() for array in numbers)
            and (self.low < self.high).all()
        )


def load_correction(path: Path) -> Correction:
    return load(path, StoredCorrection).unpacked()


def load_alignments(path: Path | None) -> dict[str, Alignment]:
    """By batch; none where the project has no correction."""
    return load_correction(path).alignments if path else {}
