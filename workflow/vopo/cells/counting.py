"""Which files hold too few cells, found without reading more than a little of the others."""

from pathlib import Path

from vopo.cells.events import read_header
from vopo.cells.load import load_cells, select_cells
from vopo.cells.reading import Reading

_GLANCE = 500  # events
_MARGIN = 2
_MARGIN_FOR_CLEANING = 20
_FEWEST_TO_TRUST_CLEANING = 5000


def count_if_few(path: Path, reading: Reading, events: int, minimum: int) -> int | None:
    """The cells that are left after the gates and the clean-up, if they are fewer than `minimum`."""
    if not minimum or _expected_cells(path, reading, events) >= _plenty(reading, minimum):
        return None
    cells = len(load_cells(path, reading).rows)
    return cells if cells < minimum else None


def _expected_cells(path: Path, reading: Reading, events: int) -> float:
    """Before the clean-up, and on the low side. It is 0 where nothing but reading the file can tell."""
    size = (reading.population.size or 0) if reading.population else events
    first = read_header(path).store.first(_GLANCE)
    kept = len(select_cells(first, reading)[0])
    return size * max(kept - 3 * kept**0.5, 0) / len(first)


def _plenty(reading: Reading, minimum: int) -> int:
    if reading.cleaning:
        return max(_MARGIN_FOR_CLEANING * minimum, _FEWEST_TO_TRUST_CLEANING)
    return _MARGIN * minimum
