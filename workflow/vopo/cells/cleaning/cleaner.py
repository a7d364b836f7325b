"""The steps in turn: each finds its boundary in a sample of the events that are left, and applies it to them all."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from vopo.arrays import Indices, Mask, Matrix, Vector
from vopo.cells.cleaning import mass, scatter
from vopo.cells.cleaning.counting_beads import find_counting_beads
from vopo.cells.cleaning.density import quantile
from vopo.cells.cleaning.margins import Margins
from vopo.cells.cleaning.stability import judge_stability
from vopo.cells.cleaning.steps import (
    BEAD_MASSES,
    ION_COFACTOR,
    Axis,
    CleaningPlan,
    Cut,
    Events,
    OwnGate,
    Role,
    Step,
    axis_of,
    level,
    take,
)
from vopo.cells.cleaning.viability import find_dead, find_unlit
from vopo.cells.cleaning.views import POINTS, GateViews, View, collect_views
from vopo.cells.header import Channel, Header
from vopo.cells.names import marker_of
from vopo.cells.scales import TRANSFORMED_TOP

SAMPLE = 10_000
FEWEST_EVENTS = 100
_BLOCK = 2**14
_SIZES = (Role.FORWARD, Role.PULSE_AREA, Role.PULSE_HEIGHT)
_STAINS = (Role.VIABILITY, Role.VITALITY, Role.DNA, *BEAD_MASSES)


@dataclass(frozen=True)
class Cleaning:
    is_kept: Mask
    """For each event that was shown."""
    removed: Vector
    """How many, for each `Step`."""
    views: GateViews


def no_cleaning(events: int) -> Cleaning:
    return Cleaning(np.ones(events, bool), np.zeros(len(Step), np.int64), collect_views([], {}))


class Cleaner:
    """Is shown the events that passed the user's own gates, a block at a time, and then judges them."""

    def __init__(
        self, header: Header, plan: CleaningPlan, markers: list[int], capacity: int, *, may_be_transformed: bool
    ) -> None:
        """`markers` are the columns that are clustered."""
        self._header = header
        self._plan = plan
        self._markers = markers
        gated = [column for gate in plan.own_gates for column in (gate.column, gate.divisor) if column is not None]
        self.columns = sorted({*plan.columns.values(), *gated})
        self._measures = np.empty((len(self.columns), capacity), np.float32)
        self._count = 0
        self._is_spared = np.zeros(0, bool)
        self._may_be_transformed = may_be_transformed
        self._stains = [place for place, column in enumerate(markers) if column not in self.columns]
        sizes = [plan.columns[role] for role in _SIZES if role in plan.columns]
        side = [plan.columns[Role.SIDE]] if Role.SIDE in plan.columns else []
        watched = {*markers, *sizes, *side} - {plan.columns.get(Role.TIME)}
        self._margins = None
        if Step.MARGINS in plan.steps and watched:
            self._margins = Margins(header, sorted(watched), sizes, capacity, can_saturate=not plan.is_mass)

    def note(self, raw: Matrix, measures: Matrix) -> None:
        """The same events as stored, and as the compensated values of `columns`."""
        if self._margins and len(raw):
            self._margins.note(raw, self._count)
        self._measures[:, self._count : self._count + len(raw)] = measures.T
        self._count += len(raw)

    @np.errstate(all="ignore")
    def judge(self, cells: Matrix) -> Cleaning:
        """`cells` holds the transformed markers of the events that were shown."""
        events = self._events()
        is_kept = np.ones(self._count, bool)
        is_finite = np.ones(self._count, bool)
        self._is_spared = np.zeros(self._count, bool)
        for values in events.values():
            is_finite &= np.isfinite(values)
        removed = np.zeros(len(Step), np.int64)
        views = []
        for number, step in enumerate(Step):
            is_left = is_kept & is_finite
            if step in (Step.DEBRIS, Step.DOUBLETS):  # to which a pile at the top would be a peak of sizes
                is_left &= ~self._is_spared
            rows = _sample_for(step, is_left)
            if decision := self._decide(step, events, cells, rows, is_kept, is_finite):
                cut, is_removed = decision
                removed[number] = np.count_nonzero(is_removed & is_kept)
                is_kept &= ~is_removed
                views.append(View(step, cut, is_removed[rows]))
        names = {role: self._name(column) for role, column in self._plan.columns.items()}
        return Cleaning(is_kept, removed, collect_views(views, names))

    def _decide(
        self, step: Step, events: Events, cells: Matrix, rows: Indices, is_kept: Mask, is_finite: Mask
    ) -> tuple[Cut, Mask] | None:
        if gates := [gate for gate in self._plan.own_gates if gate.step == step]:
            return self._own(gates, rows)
        if step not in self._plan.steps or not len(rows):
            return None
        sample = take(events, rows)
        if step is Step.MARGINS:
            is_extreme = ~is_finite | _has_impossible_scatter(events, sample)
            if self._margins:
                is_off_scale, self._is_spared = self._margins.judge(is_kept)
                is_extreme |= is_off_scale
            return Cut(None, *self._plane(sample, cells, rows)), is_extreme
        if len(rows) < FEWEST_EVENTS:
            return None
        if step is Step.TIME:
            return self._unstable(sample, cells, rows) if Role.TIME in sample else None
        if step is Step.BEADS and not self._plan.is_mass:
            return self._counting_beads(sample, cells, rows)
        cut = self._find(step, sample, cells, rows)
        return (cut, self._in_blocks(cut.removes, events)) if cut else None

    def _find(self, step: Step, sample: Events, cells: Matrix, rows: Indices) -> Cut | None:
        if step is Step.DEAD:
            return find_unlit(sample) if Role.VITALITY in sample else find_dead(sample, is_mass=self._plan.is_mass)
        if step is Step.BEADS:
            return mass.find_beads(sample)
        if self._plan.is_mass:
            return mass.find_debris(sample) if step is Step.DEBRIS else mass.find_doublets(sample)
        if step is Step.DOUBLETS:
            return scatter.find_doublets(sample)
        return scatter.find_debris(sample, cells.take(rows, axis=0).take(self._stains, axis=1))

    def _counting_beads(self, sample: Events, cells: Matrix, rows: Indices) -> tuple[Cut, Mask] | None:
        """None without beads, so that most files get no figure of this step."""
        if Role.SIDE not in sample or self._may_be_transformed:  # on an unknown scale, cells could seem as alike
            return None
        stains = cells.take(rows, axis=0).take(self._stains, axis=1)
        if not (kinds := find_counting_beads(stains, sample[Role.SIDE])):
            return None
        blocks = (cells[start : start + _BLOCK, self._stains] for start in range(0, self._count, _BLOCK))
        is_bead = np.concatenate([np.any([beads.holds(block) for beads in kinds], axis=0) for block in blocks])
        x = axis_of(sample, Role.FORWARD if Role.FORWARD in sample else Role.SIDE)
        return Cut(None, x, Axis("Markers' mean*", np.abs(stains).mean(axis=1))), is_bead

    def _events(self) -> Events:
        """Without the channels that hold nothing."""
        events = {}
        for role, column in self._plan.columns.items():
            values = self._column(column)
            some = values[:: len(values) // SAMPLE + 1]
            finite = some[np.isfinite(some)]
            if len(finite) > len(some) / 2 and (np.ptp(finite) > 0 or role in BEAD_MASSES):
                is_transformed = self._may_be_transformed and role in _STAINS and finite.max() <= TRANSFORMED_TOP
                events[role] = ION_COFACTOR * np.sinh(values) if is_transformed else values
        return events

    def _column(self, column: int) -> Vector:
        return np.asarray(self._measures[self.columns.index(column), : self._count])

    def _in_blocks(self, removes: Callable[[Events], Mask] | None, events: Events) -> Mask:
        is_removed = np.zeros(self._count, bool)
        if removes:
            for start in range(0, self._count, _BLOCK):
                block = slice(start, start + _BLOCK)
                is_removed[block] = removes(take(events, block))
        return is_removed

    def _unstable(self, sample: Events, cells: Matrix, rows: Indices) -> tuple[Cut, Mask]:
        roles = [role for role in (Role.FORWARD, Role.SIDE, Role.DNA) if role in sample]
        sizes = [np.arcsinh(20 * sample[role] / (np.abs(sample[role][:1_000]).mean() or 1)) for role in roles]
        signals = np.column_stack([*sizes, cells.take(rows, axis=0)])
        if (clock := self._plan.columns[Role.TIME]) in self._markers:
            signals[:, len(roles) + self._markers.index(clock)] = 0
        stability = judge_stability(sample[Role.TIME], signals, is_mass=self._plan.is_mass)
        worst = stability.worst_signal
        if worst < len(roles):
            y = axis_of(sample, roles[worst], ION_COFACTOR if roles[worst] is Role.DNA else 0)
        else:
            y = Axis(f"{self._name(self._markers[worst - len(roles)])}*", cells[rows, worst - len(roles)])
        # Each sampled event stands for those up to the next.
        lengths = np.diff(rows[1:], prepend=0, append=self._count)
        return Cut(None, axis_of(sample, Role.TIME), y), np.repeat(stability.is_unstable, lengths)

    def _own(self, gates: list[OwnGate], rows: Indices) -> tuple[Cut, Mask]:
        is_inside = np.ones(self._count, bool)
        axes = []
        for gate in gates:
            values = self._column(gate.column)
            label = self._name(gate.column)
            if gate.divisor is not None:
                values = values / self._column(gate.divisor)
                label += f" / {self._name(gate.divisor)}"
            if gate.above is not None:
                is_inside &= values > gate.above
            if gate.below is not None:
                is_inside &= values < gate.below
            bound = abs(gate.below or gate.above or 0)
            is_stain = gate.divisor is None and gate.column in map(self._plan.columns.get, _STAINS)
            axes.append(Axis(label, values[rows], bound / 10 if is_stain else 0))
        bounds = [bound for bound in (gates[0].above, gates[0].below) if bound is not None]
        line = [corner for bound in bounds for corner in (*level(bound), (np.nan, np.nan))][:-1]
        return Cut(None, axes[1] if axes[1:] else Axis("Event", rows), axes[0], line), ~is_inside

    def _plane(self, sample: Events, cells: Matrix, rows: Indices) -> tuple[Axis, Axis]:
        x = axis_of(sample, Role.FORWARD) if Role.FORWARD in sample else Axis("Event", rows)
        return x, Axis("Brightest marker*", cells[rows].max(axis=1))

    def _name(self, column: int) -> str:
        channel: Channel = self._header.channels[column]
        return channel.name if marker_of(channel) in channel.name else f"{marker_of(channel)} ({channel.name})"


def _sample_for(step: Step, is_left: Mask) -> Indices:
    """Evenly spaced events. Intervals of time are compared, so for that step each spans equally many."""
    most = {Step.TIME: 2 * SAMPLE, Step.MARGINS: POINTS}.get(step, SAMPLE)
    times_over = int(np.count_nonzero(is_left)) // most
    stride = times_over + 1 if step is Step.TIME else max(times_over, 1)
    rows = stride * np.flatnonzero(is_left[::stride])
    return rows if step is Step.TIME or len(rows) <= most else rows[np.arange(most) * len(rows) // most]


def _has_impossible_scatter(events: Events, sample: Events) -> Mask | bool:
    """Light is never negative. Noise can make it seem slightly so, but not by as much as a cell scatters."""
    is_impossible: Mask | bool = False
    for role in (Role.FORWARD, Role.SIDE):
        if role in sample and quantile(sample[role], 0.25) > 0:
            is_impossible = is_impossible | (events[role] < -quantile(sample[role], 0.5))
    return is_impossible
