"""One file's events in a lab's gates, held to the counts that FlowJo stored."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import sqrt

import numpy as np

from vopo.arrays import Indices, Mask
from vopo.cells.header import Header
from vopo.cells.problems import about
from vopo.errors import InputError
from vopo.workspaces.columns import Mixture
from vopo.workspaces.gating import Gating

Counts = dict[str, int]


@dataclass(frozen=True)
class GatedPopulation:
    """The last of the gates. It holds all that decides the members and no names, so only a change to them reruns."""

    gating: Gating
    mixtures: dict[str, Mixture]
    stored: Counts
    """By gate, where FlowJo has counted it."""

    @property
    def last(self) -> str:
        return list(self.gating["gates"])[-1]

    @property
    def size(self) -> int | None:
        return self.stored.get(self.last)

    def members(self, header: Header, rows: Indices | None = None) -> Mask:
        counts = dict.fromkeys(self.gating["gates"], 0)
        pieces = [np.zeros(0, bool)]
        for members in self._gate(header, rows):
            pieces.append(members[self.last])
            _tally(counts, members)
        if rows is None:
            with about(header.path):
                self.check(counts, {})
        return np.concatenate(pieces)

    def count(self, header: Header) -> Counts:
        """The events in each gate, and under the empty name all of them."""
        counts = dict.fromkeys(["", *self.gating["gates"]], 0)
        for members in self._gate(header, None):
            counts[""] += len(members[self.last])
            _tally(counts, members)
        return counts

    def check(self, counts: Counts, names: dict[str, str]) -> None:
        """Stop at the first gate whose count is not FlowJo's. One without a name is known by its channels."""
        for key, stored in self.stored.items():
            parent = self.stored.get(self.gating["gates"][key]["parent"] or "", 0)
            if abs(counts[key] - stored) > allowed_difference(stored, parent):
                gate = f'"{names[key]}"' if key in names else self._by_channels(key)
                raise InputError(
                    f"the gate {gate} holds {counts[key]:,} events, where FlowJo counted {stored:,}.\n"
                    "Is it the file that was gated? If so, open the workspace in FlowJo, let it count again, and save "
                    "it. If they still differ, export the populations from FlowJo and use those in its place."
                )

    def _by_channels(self, key: str) -> str:
        shape = self.gating["gates"][key]["shape"]
        if not shape:
            return "that combines others"
        return "on " + " and ".join(dimension["channel"] for dimension in shape["dimensions"].values())

    def _gate(self, header: Header, rows: Indices | None) -> Iterator[dict[str, Mask]]:
        from vopo.workspaces.engine import apply_gates  # FlowKit takes seconds to import

        return apply_gates(header.path, self.gating, self.mixtures, header.store.blocks(rows))


def allowed_difference(count: int, parent: int) -> float:
    """FlowJo gates on a grid, so events along an edge fall either way, and an edge may pass by a far larger crowd."""
    return 3 + sqrt(count) + 0.02 * count + 0.0005 * parent


def _tally(counts: Counts, members: dict[str, Mask]) -> None:
    for key, mask in members.items():
        counts[key] += int(mask.sum())
