"""Why each type has its name. A type has several parts where the user merged drafted ones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vopo.arrays import Mask, Vector
from vopo.cell_types.drafts import DraftType, Sign
from vopo.cell_types.rules import NEGATIVE


class Signs(NamedTuple):
    wanted: Vector
    agreement: Vector


def word_evidence(parts: Sequence[DraftType], markers: Sequence[str]) -> str:
    if len(parts) == 1:
        return _worded(parts[0], markers)
    return "Merged by name. " + " ".join(f"{part.name}: {_worded(part, markers)}" for part in parts)


def shared_signs(parts: Sequence[DraftType], sizes: Vector, markers: int) -> Signs:
    """By marker, what all of the parts need."""
    wanted = np.zeros((len(parts), markers))
    agreement = np.zeros((len(parts), markers))
    for row, part in enumerate(parts):
        for each in part.signs:
            wanted[row, each.column] = -1 if each.sign == NEGATIVE else 1
            agreement[row, each.column] = each.agreement
    shared = np.trunc(wanted.mean(axis=0)).astype(np.int8)
    return Signs(shared, np.where(shared, np.average(agreement, axis=0, weights=sizes), np.nan))


def find_lineages(types: Sequence[Sequence[DraftType]], names: Sequence[str]) -> tuple[list[str], Mask]:
    """Each type's nearest ancestor that holds other types too, and which types that holds.

    A type that has none is its own lineage, and its parent is all cells.
    """
    ancestors = [[name for name in parts[0].ancestors if all(name in p.ancestors for p in parts)] for parts in types]
    lineages = list(names)
    is_kin = np.ones((len(types), len(types)), dtype=bool)
    for row, own in enumerate(ancestors):
        for ancestor in own:
            inside = [ancestor in each for each in ancestors]
            if sum(inside) > 1:
                lineages[row] = ancestor
                is_kin[row] = inside
    return lineages, is_kin


def _worded(draft: DraftType, markers: Sequence[str]) -> str:
    """Like `CD3+ (98% above 1.2), CD8- (95% below 2.7).`"""
    signs = sorted(draft.signs, key=lambda each: each.sign == NEGATIVE)
    sentences = [", ".join(_term(each, markers) for each in signs) + "." if signs else "", draft.remark]
    if unsure := [markers[each.column] for each in signs if not each.cut.is_in_valley]:
        sentences.append(f"Set beside a single peak, and so less sure: {', '.join(unsure)}.")
    return " ".join(filter(None, sentences))


def _term(sign: Sign, markers: Sequence[str]) -> str:
    side = "below" if sign.sign == NEGATIVE else "above"
    threshold = f"{sign.cut.threshold:z.{0 if abs(sign.cut.threshold) >= 100 else 2}f}"
    return f"{markers[sign.column]}{sign.sign} ({sign.agreement:.0%} {side} {threshold})"
