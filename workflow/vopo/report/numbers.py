"""Numbers as the page holds them: as text for the reader, or packed for its scripts."""

from base64 import b64encode
from math import isfinite
from numbers import Integral

from vopo.arrays import Matrix


def format_number(value: float) -> str:
    """Counts in full, and other numbers to about three figures."""
    if not isfinite(value):
        return "–"
    if isinstance(value, Integral) or value == 0 or abs(value) >= 99.95:
        return f"{value:z,.0f}"
    return f"{value:.1e}" if abs(value) < 1e-3 else f"{value:#.3g}"


def pack(numbers: Matrix, kind: str) -> str:
    return b64encode(numbers.astype(kind).tobytes()).decode()
