"""Telling the rows that summarise a table, such as FlowJo's Mean and SD, from samples that have such a name."""

import statistics
from collections import Counter
from collections.abc import Callable

from vopo.project.grid import name_key
from vopo.project.numbers import is_number, parse_number

_WORDS = {"mean", "average", "median", "total", "sum", "stdev", "stddev", "standarddeviation", "%cv"}
_INITIALS = {"sd", "cv", "sem", "se"}
_NAMES = _WORDS | _INITIALS
_COLUMNS_TRIED = 20
_ROUNDING = 0.03


def is_summary_name(name: str) -> bool:
    return len(name) < 20 and name_key(name) in _NAMES


def summary_rows(lines: list[list[str]], place: int, is_in_sheet: Callable[[str], bool]) -> set[int]:
    """The positions of the summaries among these lines, each of which has its name at `place`."""
    keys = [name_key(line[place]) for line in lines]
    occurrences = Counter(keys)
    summaries: set[int] = set()
    for row, key in enumerate(keys):
        if key not in _NAMES:
            continue
        follows_summary = row - 1 in summaries
        in_sheet = is_in_sheet(lines[row][place])
        if key in _WORDS:
            is_summary = not in_sheet or (occurrences[key] > 1 and key not in keys[row + 1 :])
        elif follows_summary and (occurrences[key] > 1 or not in_sheet):
            is_summary = key not in _keys_of_block(keys, summaries, row)
        else:
            samples_above = [lines[above] for above in range(row) if above not in summaries]
            ends_table = all(later in _NAMES for later in keys[row + 1 :])
            could_be_sample = in_sheet and occurrences[key] == 1 and not follows_summary
            is_summary = ends_table and not could_be_sample and _is_spread(lines[row], samples_above, place)
        if is_summary:
            summaries.add(row)
    return summaries


def _keys_of_block(keys: list[str], summaries: set[int], row: int) -> set[str]:
    """The names of the summaries just above this row. A block has each only once."""
    top = row
    while top - 1 in summaries:
        top -= 1
    return set(keys[top:row])


def _is_spread(line: list[str], others: list[list[str]], place: int) -> bool:
    """Whether most of the line's numbers are the deviation, standard error or CV of their columns."""
    columns = [column for column, cell in enumerate(line) if column != place and is_number(cell)]
    agreements = []
    for column in columns[:_COLUMNS_TRIED]:
        values = [_number(other[column]) for other in others if is_number(other[column])]
        if len(set(values)) > 1:
            given = _number(line[column])
            agreements.append(any(abs(given - spread) <= _ROUNDING * spread for spread in _spreads(values)))
    return 2 * sum(agreements) > len(agreements)


def _spreads(values: list[float]) -> list[float]:
    deviation = statistics.stdev(values)
    spreads = [deviation, statistics.pstdev(values), deviation / len(values) ** 0.5]
    if mean := statistics.fmean(values):
        spreads += [deviation / mean, 100 * deviation / mean]
    return spreads


def _number(text: str) -> float:
    return parse_number(text, ".") or parse_number(text, ",") or 0.0
