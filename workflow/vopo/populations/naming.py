"""Names drafted from the markers that tell a population from the others."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from vopo.arrays import Indices, Mask, Matrix, Vector
from vopo.cells.names import fold

# Where the panel has these, a name leads with them, as a gating scheme would. Any other marker works too.
_T_CELLS = "cd3 tcrgd cd4 cd8 cd8a"
_LINEAGES = "cd235 cd235a cd235ab cd61 cd66 cd66b cd15 cd34 cd19 cd20 cd56 cd14 cd16 cd11c cd123 cd33"
_SUBSETS = "hladr cd45ra cd45ro ccr7 cd27 cd25 foxp3 igd igm cd38"
_FAMILIAR = f"{_T_CELLS} {_LINEAGES} {_SUBSETS}".split()

_MOST_TERMS = 5
_MOST_NESTED_TERMS = 3
_LEADING_TERMS = 2
_GRADES = [0.25, 0.5]
_ON_OR_OFF = np.array(["-", "lo", "+"])
_GRADED = np.array(["lo", "int", "hi"])
_CLEAR_GAP = 0.25
_SMALLEST_RIVAL = 0.15


def draft_names(
    profiles: Matrix, sizes: Vector, spans: Vector, markers: Sequence[str], state: Sequence[int]
) -> list[str]:
    """A unique name for each row of `profiles`, like `CD3+ CD8+ CD45RA- pSTAT5hi`."""
    is_state = np.isin(np.arange(len(markers)), state)
    folded = [fold(marker) for marker in markers]
    familiarity = np.array([[*_FAMILIAR, marker].index(marker) for marker in folded])
    merit = np.where(is_state, 0.6, np.where(familiarity < len(_FAMILIAR), 1.5, 1))
    levels, calls = _grade(profiles, spans, is_state)
    usual = np.average(levels, axis=0, weights=sizes)

    names = []
    for row, own in enumerate(calls):
        # a far smaller population is told apart by its own name, as a subset is in a gating scheme
        rivals = (sizes >= _SMALLEST_RIVAL * sizes[row]) & (np.arange(len(sizes)) != row)
        gaps = (np.abs(levels - levels[row]) * np.where(calls != own, 1, 0.4))[rivals]
        present = [column for column in np.lexsort((usual - levels[row], familiarity)) if own[column] == "+"]
        active = np.where(is_state & (own == "hi"), levels[row] - usual, 0)
        start = _lineage(present, folded)
        if active.max() > 2 * _CLEAR_GAP:
            start.append(int(active.argmax()))
        preference = merit * np.where(np.isin(own, ["+", "hi"]), 1, 0.7)
        chosen = _distinguishing(gaps, preference, start)
        chosen.sort(key=lambda column: (is_state[column], own[column] != "+", familiarity[column]))
        names.append(" ".join(f"{markers[column]}{own[column]}" for column in chosen) or "Unmarked cells")
    return _told_apart(names, np.maximum(profiles, 0) / spans, markers)


def draft_nested_names(
    profiles: Matrix,
    sizes: Vector,
    spans: Vector,
    markers: Sequence[str],
    state: Sequence[int],
    parents: Indices,
    parent_names: Sequence[str],
) -> list[str]:
    """Its type's name, and what tells each population from the others of that type: `B cells, pS6hi`."""
    is_state = np.isin(np.arange(len(markers)), state)
    levels, calls = _grade(profiles, spans, is_state)
    names = []
    for row, parent in enumerate(parents):
        others = (parents == parent) & (np.arange(len(parents)) != row)
        rivals = others & (sizes >= _SMALLEST_RIVAL * sizes[row])
        if not rivals.any():
            names.append(parent_names[parent] + (", the rest" if others.any() else ""))
            continue
        rise = (profiles[row] - np.average(profiles[rivals], axis=0, weights=sizes[rivals])) / np.median(spans)
        is_raised = rise > 0
        merit = np.abs(rise) * np.where(is_raised, 1, 0.7)
        marked = np.argsort(-merit, kind="stable")[:_LEADING_TERMS]
        marked = marked[merit[marked] >= min(2 * _CLEAR_GAP, merit.max())]
        gaps = np.abs(levels - levels[row])[rivals]
        chosen = _distinguishing(gaps, np.where(is_raised, 1, 0.7), marked.tolist(), most=_MOST_NESTED_TERMS)
        chosen.sort(key=lambda column: (is_state[column], not is_raised[column], column))
        # where the usual words would not tell it from the largest of the others, they compare it with them
        is_same = calls[row] == calls[np.flatnonzero(rivals)[sizes[rivals].argmax()]]
        words = np.where(is_same & (np.abs(rise) >= _CLEAR_GAP / 2), np.where(is_raised, "hi", "lo"), calls[row])
        names.append(f"{parent_names[parent]}, " + " ".join(f"{markers[column]}{words[column]}" for column in chosen))
    return _told_apart(names, np.maximum(profiles, 0) / spans, markers)


def _grade(profiles: Matrix, spans: Vector, is_state: Mask) -> tuple[Matrix, Matrix]:
    """Levels from 0 to about 1, and their words. A type marker that is off somewhere is -, lo or +."""
    floor = profiles.min(axis=0)
    has_background = floor < _GRADES[0] * spans
    origin = np.maximum(floor, 0)
    least_range = np.where(is_state, 0.75, 0.5) * spans
    ranges = np.clip(profiles.max(axis=0) - origin, least_range, spans)
    levels = np.clip((profiles - origin) / ranges, 0, 1.25)
    grades = np.digitize(levels, _GRADES)
    return levels, np.where(has_background & ~is_state, _ON_OR_OFF[grades], _GRADED[grades])


def _lineage(present: Sequence[int], folded: Sequence[str]) -> list[int]:
    """The two markers to lead with, or failing those any one. CD4 is on monocytes too, so it leads only after CD3."""
    is_t_cell = "cd3" not in folded or folded.index("cd3") in present
    leading = f"{_LINEAGES} {_T_CELLS if is_t_cell else 'hladr'}".split()
    return [column for column in present if folded[column] in leading][:2] or list(present[:1])


def _distinguishing(gaps: Matrix, preference: Vector, start: Sequence[int], most: int = _MOST_TERMS) -> list[int]:
    """Add the marker that rules out most rivals (the rows of `gaps`) until none can, or the name is long."""
    chosen = list(start)
    while len(chosen) < most:
        rivals = gaps[(gaps[:, chosen] < _CLEAR_GAP).all(axis=1)]
        gain = np.where(rivals < _CLEAR_GAP, 0, np.minimum(rivals, 2 * _CLEAR_GAP)).sum(axis=0) * preference
        if not gain.any():
            break
        chosen.append(int(gain.argmax()))
    return chosen


def _told_apart(names: list[str], profiles: Matrix, markers: Sequence[str]) -> list[str]:
    """Namesakes are ranked, from the dimmest, by the marker in which they differ most."""
    for name in [name for name, count in Counter(names).items() if count > 1]:
        rows = np.flatnonzero([each == name for each in names])
        column = int(np.ptp(profiles[rows], axis=0).argmax())
        for rank, row in enumerate(rows[np.argsort(profiles[rows, column])], start=1):
            names[row] = f"{name} ({markers[column]} level {rank})"
    return names
