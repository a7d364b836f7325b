"""Which files hold too few cells, found without reading more than a little of the others."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from vopo.arrays import Matrix
from vopo.cells.events import read_header
from vopo.cells.header import Header
from vopo.cells.load import load_cells, select_cells
from vopo.cells.population import Population
from vopo.cells.reading import Reading

_GLANCE_AT_POPULATION = 10_000  # events
_MARGIN = 2
_MARGIN_FOR_CLEANING = 20
_FEWEST_TO_TRUST_CLEANING = 5000


def share_passing(events: Matrix, reading: Reading) -> float:
    return _low_share(len(select_cells(events, reading)[0]), len(events))


def count_if_few(path: Path, reading: Reading, events: int, passing: float, minimum: int) -> int | None:
    """The cells that are left after the gates and the clean-up, if they are fewer than `minimum`."""
    if not minimum:
        return None
    size = _expected_members(read_header(path), reading.population) if reading.population else events
    expected = size * passing
    if expected >= _plenty(reading, minimum):
        return None
    if reading.population and expected < minimum and not reading.population.members(read_header(path)).any():
        return 0
    cells = len(load_cells(path, replace(reading, numpy_arcsinh=True)).rows)
    return cells if cells < minimum else None


def _expected_members(header: Header, population: Population) -> float:
    if population.size is not None:
        return population.size
    is_member = population.members(header, np.arange(min(header.events // 2, _GLANCE_AT_POPULATION)))
    return header.events * _low_share(int(is_member.sum()), max(len(is_member), 1))


def _low_share(kept: int, seen: int) -> float:
    return float(max(kept - 3 * kept**0.5, 0) / seen)


def _plenty(reading: Reading, minimum: int) -> int:
    if reading.cleaning:
        return max(_MARGIN_FOR_CLEANING * minimum, _FEWEST_TO_TRUST_CLEANING)
    return _MARGIN * minimum
