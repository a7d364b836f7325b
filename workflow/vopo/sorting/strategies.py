"""For each cell type or population, the gates that would sort it, and how well they do."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from vopo.arrays import Indices, Mask, Matrix, Vector, random_stream
from vopo.cells.load import transform, untransform
from vopo.cells.reading import Reading
from vopo.clustering.centers import DROPPED
from vopo.errors import listed
from vopo.populations.census import DrawnEvents
from vopo.sorting.records import Axis, Bound, Catch, SortingGate, Strategies, Strategy
from vopo.sorting.search import BinnedCells, Box, Span, f_score, find_box, in_sequence, without
from vopo.sorting.surface import is_on_surface

_LEVELS = 80
_TAIL = 0.0005
_INNER_GAIN = 0.15  # in F score, from which intracellular markers are said to be what sets cells apart
_INNER_PART = 0.03  # what one of them must add to be named
_FEW_CELLS = 30
_LOW_PURITY = 0.5
_DOTS = 4000
_FEWEST_WANTED_DOTS = 400
_TICK_GAP = 0.11  # of an axis
_ROUND_VALUES = [0.0, *(sign * 10.0**power for power in range(7, -3, -1) for sign in (1, -1))]


@dataclass(frozen=True)
class Target:
    subset: str
    label: str
    is_wanted: Mask
    """Of the drawn events."""


def find_strategies(
    events: DrawnEvents,
    targets: Sequence[Target],
    *,
    markers: Sequence[str],
    state: Indices,
    reading: Reading,
    subjects: Sequence[str],
    seed: int,
) -> Strategies:
    """`subjects` has that of each of the events' owners. `reading` is any file's, for the transform that all share."""
    surface = [column for column, name in enumerate(markers) if is_on_surface(name, is_state=column in state)]
    bench = _Bench(events, markers, surface, reading, _half_of_subjects(events.owners, subjects, seed), seed)
    left_out = [name for column, name in enumerate(markers) if column not in surface]
    return Strategies([bench.strategy(target) for target in targets], left_out)


def _half_of_subjects(owners: Indices, subjects: Sequence[str], seed: int) -> Mask:
    half = random_stream(seed, "sorted subjects").permutation(sorted(set(subjects)))[::2]
    return np.isin(subjects, half)[owners]


class _Bench:
    """The drawn events, in the halves that choose gates and that measure them."""

    def __init__(
        self,
        events: DrawnEvents,
        markers: Sequence[str],
        surface: list[int],
        reading: Reading,
        in_first_subjects: Mask,
        seed: int,
    ) -> None:
        self.events = events
        self.markers = markers
        self.surface = surface
        self.reading = reading
        self.in_first_subjects = in_first_subjects
        self.random_numbers = random_stream(seed, "gate dots").random(len(events.weights))
        self.is_cell = events.populations != DROPPED
        self.chooses = self.is_cell & events.chooses
        self.measures = self.is_cell & ~events.chooses
        self.limits = transform(np.quantile(events.values[self.is_cell], [_TAIL, 1 - _TAIL], axis=0), reading)
        self.levels = _rounded(untransform(np.linspace(self.limits[0], self.limits[1], _LEVELS), reading)).T
        self.binned = BinnedCells.of(events.values, self.levels, events.weights)

    def strategy(self, target: Target) -> Strategy:
        is_wanted = target.is_wanted
        choosing = self.binned.take(self.chooses)
        box = find_box(choosing, is_wanted[self.chooses], self.surface)
        gates = []
        passed: Box = {}
        for gate in in_sequence(box, choosing, is_wanted[self.chooses]):
            gates.append(self._gate(gate, passed, box, is_wanted))
            passed = passed | gate
        catch = self._catch(box, is_wanted)
        inner, with_inner = self._inner_markers(choosing, is_wanted, catch)
        cells = int(np.count_nonzero(is_wanted & self.measures))
        return Strategy(
            subset=target.subset,
            label=target.label,
            share=self._catch({}, is_wanted).purity,
            measured_cells=cells,
            gates=gates,
            without_clean_up=self._catch(box, is_wanted, among=~self.events.chooses),
            in_other_subjects=self._in_other_subjects(is_wanted),
            inner_markers=inner,
            caution=_caution(catch if box else None, inner, with_inner, cells),
        )

    def _catch(self, box: Box, is_wanted: Mask, among: Mask | None = None) -> Catch:
        among = self.measures if among is None else among
        return self.binned.catch(self.binned.inside(box) & among, is_wanted & among)

    def _in_other_subjects(self, is_wanted: Mask) -> Catch:
        is_gated = np.zeros_like(is_wanted)
        for half in (self.in_first_subjects, ~self.in_first_subjects):
            box = find_box(self.binned.take(self.is_cell & half), is_wanted[self.is_cell & half], self.surface)
            if box:
                is_gated |= self.binned.inside(box) & self.is_cell & ~half
        return self.binned.catch(is_gated, is_wanted)

    def _inner_markers(self, choosing: BinnedCells, is_wanted: Mask, on_surface: Catch) -> tuple[list[str], Catch]:
        """Those that do much better than surface markers alone, the most telling first; and how well."""
        if len(self.surface) == len(self.markers):
            return [], on_surface
        box = find_box(choosing, is_wanted[self.chooses], range(len(self.markers)))
        catch = self._catch(box, is_wanted)
        if f_score(catch) < f_score(on_surface) + _INNER_GAIN:
            return [], catch
        parts = {
            self.markers[marker]: f_score(catch) - f_score(self._catch(without(box, marker), is_wanted))
            for marker in box
            if marker not in self.surface
        }
        ranked = sorted(parts, key=lambda marker: -parts[marker])
        return ranked[:1] + [marker for marker in ranked[1:] if parts[marker] >= _INNER_PART], catch

    def _gate(self, gate: Box, passed: Box, box: Box, is_wanted: Mask) -> SortingGate:
        # a gate on one marker is drawn against another of the strategy
        x, y, *_ = [*dict.fromkeys([*gate, *box, *self.surface]), *gate]
        reaches = self.binned.inside(passed) & self.measures
        dots = _DOTS * self.events.weights / (self.events.weights[reaches].sum() or 1)
        dots[is_wanted] *= max(1, _FEWEST_WANTED_DOTS / (dots[reaches & is_wanted].sum() or 1))
        is_shown = reaches & (self.random_numbers < dots)
        places = transform(self.events.values[is_shown], self.reading)[:, [x, y]].astype(np.float32)
        return SortingGate(
            bounds=[self._bound(marker, span) for marker, span in gate.items()],
            catch=self._catch(passed | gate, is_wanted),
            x=self._axis(x, gate),
            y=self._axis(y, gate),
            wanted=places[is_wanted[is_shown]],
            others=places[~is_wanted[is_shown]],
        )

    def _bound(self, marker: int, span: Span) -> Bound:
        edges = [-np.inf, *self.levels[marker].tolist(), np.inf]
        return Bound(self.markers[marker], edges[span.start], edges[span.stop])

    def _axis(self, marker: int, gate: Box) -> Axis:
        scale = replace(self.reading, cofactors=self.reading.cofactors[marker : marker + 1])
        low, high = self.limits[:, marker]
        margin = 0.06 * (high - low or 1)
        limits = np.array([low - margin, high + margin])
        bound = self._bound(marker, gate.get(marker, Span(0, self.binned.bins)))
        ends = transform(np.array([[bound.low], [bound.high]]), scale).ravel()
        ticks = _ticks(limits, scale) if scale.cofactors else {}
        return Axis(self.markers[marker], limits, np.clip(ends, low - margin / 2, high + margin / 2), ticks)


def _rounded(values: Matrix) -> Matrix:
    """To three digits, so that the bounds that people read are the very ones that were measured."""
    return np.reshape([float(f"{value:.3g}") for value in values.ravel()], values.shape)


def _ticks(limits: Vector, scale: Reading) -> dict[float, float]:
    """Zero, and the powers of ten that have room."""
    ticks: dict[float, float] = {}
    places = transform(np.array(_ROUND_VALUES)[:, None], scale).ravel().tolist()
    for value, place in zip(_ROUND_VALUES, places, strict=True):
        has_room = all(abs(place - other) > _TICK_GAP * np.ptp(limits) for other in ticks.values())
        if limits[0] <= place <= limits[1] and has_room:
            ticks[value] = place
    return ticks


def _caution(catch: Catch | None, inner: list[str], with_inner: Catch, cells: int) -> str:
    sentences = []
    if catch is None:
        sentences.append("No surface marker in the panel enriches these cells.")
    if inner:
        sentences.append(
            f"What sets these cells apart is inside them ({listed(inner)}), so they cannot be sorted pure while alive. "
            f"Fixed and stained for that, they could be gated {with_inner.purity:.0%} pure."
        )
    elif catch and not catch.purity >= _LOW_PURITY:
        sentences.append("These cells have no sharp border on the surface markers, so the gates only enrich them.")
    if cells < _FEW_CELLS:
        sentences.append(f"The measures are rough: they rest on {cells} of these cells.")
    return " ".join(sentences)
