"""Knowing a training sample when it is given as a new one, though a model holds neither its name nor its values."""

from collections.abc import Iterable
from zlib import crc32

import numpy as np

from vopo.arrays import Indices, Vector

_FEWEST_VALUES = 6  # a row of fewer could be another sample's too, or be found by trying them all


def fingerprints_of(rows: Iterable[Vector]) -> Indices:
    """A 32-bit checksum of each row that is varied enough, in no order of the rows'."""
    rounded = (row.astype("<f4") for row in rows)
    varied = (row for row in rounded if len(np.unique(row[~np.isnan(row)])) >= _FEWEST_VALUES)
    return np.unique(np.array([crc32(np.nan_to_num(row).tobytes()) for row in varied], dtype=np.int64))
