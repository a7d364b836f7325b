"""Which of a file's channels the clean-up reads, from its header, the panel and `cells.clean`."""

import re
from collections.abc import Iterator, Sequence

from vopo.cells.cleaning.steps import BEAD_MASSES, CleaningPlan, OwnGate, Role, Step
from vopo.cells.header import Channel, Header
from vopo.cells.kinds import Kind, Kinds, channel_kinds, kind_of
from vopo.cells.matching import find_marker
from vopo.cells.names import (
    antigens_in,
    detector,
    fold,
    is_compensated,
    is_mass_cytometry,
    marker_of,
    metal_of,
    without_pulse,
)
from vopo.cells.pulses import pulse
from vopo.errors import InputError, listed, nearest_hint
from vopo.project.panel import Marker

_FORWARD = re.compile(r"(?<![a-z])(?:[VBRY]|UV)?FSC|^FS(?![a-z])|forward", re.IGNORECASE)
_SIDE = re.compile(r"(?<![a-z])(?:[VBRY]|UV)?SSC|^SS(?![a-z])|BSC|side", re.IGNORECASE)
# Instruments name a detector for these dyes whatever it is used for.
_DETECTOR_DYES = {"7aad", "dapi", "pi"}
_USUAL_METALS = {"Rh103", "Pt194", "Pt195", "Pt198"}


def chosen_steps(setting: Sequence[str]) -> list[str]:
    """The steps that `cells.clean` asks for, in their own order."""
    if "none" in setting and len(setting) > 1:
        raise InputError("cells.clean lists none beside other steps. Write none alone, or only the steps to take.")
    return [step.value for step in Step if step in setting or "auto" in setting]


def plan_cleaning(header: Header, panel: list[Marker], steps: Sequence[str], own: dict) -> CleaningPlan | None:
    """`own` is `cells.clean_gates`: by step, the gates that take its place."""
    own = {step: gates for step, gates in own.items() if gates}
    if not steps and not own:
        return None
    kinds = channel_kinds(header)
    is_mass = is_mass_cytometry(header.channels)
    channels = _mass_channels(kinds) if is_mass else _scatter_channels(kinds)
    channels[Role.TIME] = _clock(kinds)
    if stain := _viability(header, kinds, panel):
        channels[Role.VITALITY if _stains_the_living(stain) else Role.VIABILITY] = stain
    return CleaningPlan(
        steps=[step for step in steps if step not in own],
        columns={role.value: header.channels.index(channel) for role, channel in channels.items() if channel},
        is_mass=is_mass,
        own_gates=[gate for step, gates in own.items() for gate in _own_gates(header, panel, step, gates)],
    )


def cleaning_notes(headers: Sequence[Header], plans: Sequence[CleaningPlan | None]) -> Iterator[str]:
    """What a user would otherwise take for granted: which files can lose their dead cells, and by which channel."""
    planned = [(header, plan) for header, plan in zip(headers, plans, strict=True) if plan and Step.DEAD in plan.steps]
    columns = [(header, plan.columns.get(Role.VIABILITY, plan.columns.get(Role.VITALITY))) for header, plan in planned]
    lacking = [header for header, column in columns if column is None]
    stained = [header.channels[column] for header, column in columns if column is not None]
    if stained:
        yield f"Dead cells are told by {listed(dict.fromkeys(channel.name for channel in stained), 3)}."
    if lacking and (stained or any({Role.FORWARD, Role.DNA} & set(plan.columns) for _, plan in planned)):
        where = listed((header.path.name for header in lacking), 3) if stained else "the files"
        suspects = [channel.name for channel in _unsure_viability(lacking[0])]
        yield (
            f"No viability stain is named in {where}, so any dead cells stay. If a channel holds one"
            + (f" (perhaps {listed(suspects)})" if suspects else "")
            + ", write viability as its marker in the panel."
        )


def _unsure_viability(header: Header) -> list[Channel]:
    """Channels that often hold a viability stain, but may hold a marker or what spills from one, or track a cell."""
    return [
        channel
        for channel in header.channels
        if (_is_bare_detector(channel) and fold(channel.label) in ("", fold(channel.name)))
        or (metal_of(channel) in _USUAL_METALS and not marker_of(channel))
        or (_stains_the_living(channel) and kind_of(channel) is Kind.STAIN and not antigens_in(channel.label))
    ]


def _stains_the_living(channel: Channel) -> bool:
    """A detector may be named for calcein and hold another dye, so a label has the last word."""
    return "calcein" in fold(channel.label or channel.name)


def _is_bare_detector(channel: Channel) -> bool:
    dye = fold(without_pulse(detector(channel.name)))
    return dye in _DETECTOR_DYES and fold(marker_of(channel)) == dye


def _of_kind(kinds: Kinds, kind: Kind) -> list[Channel]:
    return [channel for channel, its_kind in kinds.items() if its_kind is kind]


def _clock(kinds: Kinds) -> Channel | None:
    """Some instruments store the low and the high word of the clock beside the whole."""
    clocks = _of_kind(kinds, Kind.TIME)
    return min(clocks, key=lambda channel: fold(channel.name) != "time", default=None)


def _scatter_channels(kinds: Kinds) -> dict[Role, Channel | None]:
    scatter = _of_kind(kinds, Kind.SCATTER)
    forward = _measures([channel for channel in scatter if _FORWARD.search(" ".join(channel))])
    side = _measures([channel for channel in scatter if _SIDE.search(" ".join(channel))])
    shaped = forward if len(forward) > 1 or len(side) < 2 else side
    channels = {
        Role.FORWARD: forward.get("area") or forward.get("height"),
        Role.SIDE: side.get("area") or side.get("height"),
        Role.SIDE_HEIGHT: side.get("height") if shaped is forward else None,
    }
    if len(shaped) > 1:
        channels[Role.PULSE_AREA] = shaped.get("area")
        channels[Role.PULSE_HEIGHT] = shaped.get("height")
        channels[Role.PULSE_WIDTH] = None if "area" in shaped and "height" in shaped else shaped.get("width")
    return channels


def _measures(channels: list[Channel]) -> dict[str, Channel]:
    """The first detector's channels, by measure. One that states no measure is taken for the area."""
    measures: dict[str, Channel] = {}
    for channel in sorted(channels, key=lambda channel: pulse(channel.name).is_logarithmic):
        measured = pulse(channel.name)
        if measured.detector == pulse(channels[0].name).detector:
            measures.setdefault(measured.measure or "area", channel)
    return measures


def _mass_channels(kinds: Kinds) -> dict[Role, Channel | None]:
    channels: dict[Role, Channel | None] = {
        # by name, so that the order of a file's columns decides nothing
        Role.DNA: min(_of_kind(kinds, Kind.DNA), key=lambda channel: channel.name, default=None),
        Role.LENGTH: next(iter(_of_kind(kinds, Kind.EVENT_LENGTH)), None),
    }
    gaussian = {fold(channel.name): channel for channel in _of_kind(kinds, Kind.GAUSSIAN)}
    channels |= {role: gaussian.get(role) for role in (Role.CENTER, Role.OFFSET, Role.WIDTH, Role.RESIDUAL)}
    by_metal = {metal_of(channel): channel for channel in kinds}
    masses = {role: by_metal[role] for role in BEAD_MASSES if role in by_metal}
    if Role.CERIUM in masses and kinds[masses[Role.CERIUM]] is not Kind.STAIN:
        # The two masses that beads of four elements and of six have in common.
        channels |= {role: masses.get(role) for role in (Role.CERIUM, Role.LUTETIUM)}
    elif len(masses) == len(BEAD_MASSES) or any(kinds[channel] is Kind.BEADS for channel in masses.values()):
        channels |= masses
    return channels


def _viability(header: Header, kinds: Kinds, panel: list[Marker]) -> Channel | None:
    """The channel that the panel names so, or else one that the file names so and the panel does not rename."""
    named = []
    renamed = set(_unsure_viability(header))
    for row in panel:
        as_named = Channel(row.channel, row.marker)
        if kind_of(as_named) is Kind.VIABILITY and not _is_bare_detector(as_named):
            found = find_marker(header.channels, row) or _unlabelled_columns(header, row.channel)
            named += [header.channels[column] for column in found]
        elif marker_of(as_named) and kind_of(as_named) is not Kind.VIABILITY:
            renamed |= {channel for channel in header.channels if channel.name == row.channel}
    candidates = named or [channel for channel in _of_kind(kinds, Kind.VIABILITY) if channel not in renamed]

    def preference(channel: Channel) -> tuple[bool, ...]:
        measure = pulse(channel.name).measure
        is_commonest_platinum = metal_of(channel) == "Pt195"
        return (
            measure != "width",
            not _stains_the_living(channel),
            not _is_bare_detector(channel),
            is_compensated(channel.name),
            measure != "height",
            is_commonest_platinum,
        )

    return max(candidates, key=preference, default=None)


def _unlabelled_columns(header: Header, name: str) -> list[int]:
    return [
        column
        for column, channel in enumerate(header.channels)
        if channel.name == name
        and (not marker_of(channel) or kind_of(channel) is not Kind.STAIN or _stains_the_living(channel))
    ]


def _own_gates(header: Header, panel: list[Marker], step: str, gates: dict) -> Iterator[OwnGate]:
    for name, bounds in gates.items():
        if bounds.get("above", -float("inf")) >= bounds.get("below", float("inf")):
            raise InputError(
                f"the gate on {name} in cells.clean_gates keeps no cell. Make its `above` less than its `below`."
            )
        column = _column_of(header, panel, name)
        divisor = None
        if column is None:  # a name may hold a slash itself, so each is tried
            for slash in re.finditer("/", name):
                pair = [_column_of(header, panel, part) for part in (name[: slash.start()], name[slash.end() :])]
                if None not in pair:
                    column, divisor = pair
        if column is None:
            known = [*(row.marker for row in panel), *(channel.name for channel in header.channels)]
            raise InputError(
                f"cells.clean_gates has a gate on {name}, which is not a marker or a channel of this file, nor "
                f"the ratio of two, as in FSC-A/FSC-H.{nearest_hint(name, known)}"
            )
        yield OwnGate(step, column, divisor, bounds.get("above"), bounds.get("below"))


def _column_of(header: Header, panel: list[Marker], name: str) -> int | None:
    rows = [row for row in panel if fold(row.marker) == fold(name)]
    columns = [column for row in rows for column in find_marker(header.channels, row)]
    for text in (lambda channel: channel.name, lambda channel: channel.label):
        columns += [column for column, channel in enumerate(header.channels) if fold(text(channel)) == fold(name) != ""]
    return next(iter(columns), None)
