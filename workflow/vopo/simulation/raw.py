"""Simulated files as a cytometer writes them, in which it is known what each event is."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from vopo.arrays import Indices, Matrix, Vector, random_stream
from vopo.simulation.cohort import write_fcs

CELL = "cell"
TOP = 262_143.0
MARKERS = ["CD45", "CD3", "CD4", "CD8", "CD19", "CD14", "CD15", "CD34"]

_DETECTORS = ["FITC-A", "PE-A", "PerCP-A", "PE-Cy7-A", "APC-A", "APC-Cy7-A", "BV421-A", "BV605-A"]
_METALS = ["Y89Di", "Er170Di", "Nd145Di", "Eu151Di", "Ho165Di", "Lu175Di", "Eu153Di", "Sm149Di"]
_BEAD_METALS = ["Ce140Di", "Eu151Di", "Eu153Di", "Ho165Di", "Lu175Di"]


class _Type(NamedTuple):
    """Each measure is a multiple of a lymphocyte's."""

    markers: dict[str, float]
    forward: float = 1
    side: float = 1
    pulse: float = 1
    glow: float = 1
    """Autofluorescence, and the viability stain that a live cell binds."""
    dna: float = 1


_TYPES = {
    "CD4 T": _Type({"CD45": 1, "CD3": 1, "CD4": 1}),
    "CD8 T": _Type({"CD45": 1, "CD3": 1, "CD8": 1}),
    "B": _Type({"CD45": 0.8, "CD19": 1}, forward=0.95),
    "monocyte": _Type({"CD45": 0.7, "CD14": 1, "CD4": 0.15}, forward=1.5, side=2.4, pulse=1.13, glow=4, dna=1.2),
    "granulocyte": _Type({"CD45": 0.25, "CD15": 1}, forward=1.7, side=5, pulse=1.25, glow=6, dna=1.45),
    "blast": _Type({"CD45": 0.15, "CD34": 1}, forward=1.9, side=1.8, pulse=1.17, glow=3, dna=1.8),
}
TISSUES = {
    "PBMC": [0.42, 0.25, 0.13, 0.2, 0, 0],
    "whole blood": [0.15, 0.09, 0.04, 0.07, 0.65, 0],
    "leukaemia": [0.05, 0.03, 0.02, 0.05, 0.1, 0.75],
}


def _usual_faults() -> dict[str, float]:
    return {"time": 0.08, "margins": 0.01, "beads": 0.03, "debris": 0.12, "doublets": 0.06, "dead": 0.1}


@dataclass(frozen=True)
class RawScenario:
    instrument: Literal["flow", "mass"] = "flow"
    tissue: str = "PBMC"
    events: int = 20_000
    faults: dict[str, float] = field(default_factory=_usual_faults)
    """The share of the events that each step of the clean-up should remove. Only mass cytometry has beads."""
    disturbance: Literal["clog", "burst", "shift"] = "clog"
    """A clog slows the events and dims them, a burst only speeds them, and a shift only dims two markers."""


@dataclass(frozen=True)
class RawFile:
    channels: dict[str, Vector]
    labels: list[str]
    truth: Vector
    """For each event, `CELL` or the step that should remove it."""

    def write(self, path: Path) -> Path:
        write_fcs(path, np.column_stack(list(self.channels.values())), list(self.channels), self.labels)
        return path


def simulate_raw_file(scenario: RawScenario, seed: int) -> RawFile:
    """Gains, spreads and the brightness of dead cells differ with the seed, as they do between instruments."""
    random = random_stream(seed, "raw file")
    faults = {kind: share for kind, share in scenario.faults.items() if kind != "time"}
    if scenario.instrument == "flow":
        faults.pop("beads", None)
    truth = random.choice([CELL, *faults], scenario.events, p=[1 - sum(faults.values()), *faults.values()])
    truth = truth.astype(object)
    shares = np.array(TISSUES[scenario.tissue]) * random.lognormal(0, 0.2, len(_TYPES))
    types, partners = random.choice(len(_TYPES), (2, scenario.events), p=shares / shares.sum())
    simulate = _flow if scenario.instrument == "flow" else _mass
    channels, labels = simulate(random, truth, types, partners)
    stains = _DETECTORS if scenario.instrument == "flow" else _METALS
    channels["Time"] = _disturb(random, scenario, channels, stains, truth)
    if scenario.instrument == "flow":
        channels |= {name: np.minimum(values, TOP) for name, values in channels.items() if name != "Time"}
    _push_off_scale(random, channels, stains, truth, can_saturate=scenario.instrument == "flow")
    labels |= dict(zip(stains, MARKERS, strict=True))
    return RawFile(channels, [labels.get(name, "") for name in channels], truth)


def _of(types: Indices, measure: str) -> Vector:
    return np.array([getattr(each, measure) for each in _TYPES.values()], float)[types]


def _stains(random: np.random.Generator, truth: Vector, types: Indices, partners: Indices) -> Matrix:
    """As a share of a bright marker. Dead cells bind every antibody a little, and debris holds scraps of cells."""
    levels = np.array([[each.markers.get(marker, 0) for marker in MARKERS] for each in _TYPES.values()])
    stains = levels[types] + levels[partners] * (truth == "doublets")[:, None] + 0.04 * (truth == "dead")[:, None]
    stains[truth == "debris"] *= 0.03
    stains[truth == "beads"] = 0
    return np.asarray(stains * random.lognormal(0, 0.3, stains.shape))


def _flow(
    random: np.random.Generator, truth: Vector, types: Indices, partners: Indices
) -> tuple[dict[str, Vector], dict[str, str]]:
    count = len(truth)
    is_doublet = truth == "doublets"
    is_dead = truth == "dead"
    is_debris = truth == "debris"

    def scattered(measure: str, cells: Indices, deviation: float) -> Vector:
        return np.asarray(_of(cells, measure) * random.lognormal(0, deviation, count))

    spread = random.uniform(0.08, 0.14)
    forward, second = (scattered("forward", cells, spread) for cells in (types, partners))
    side, second_side = (scattered("side", cells, 0.18) for cells in (types, partners))
    forward[is_dead] *= 0.75
    side[is_dead] *= 1.4
    forward[is_debris] = 0.1 + random.exponential(0.08, is_debris.sum())  # above the instrument's threshold
    side[is_debris] = random.lognormal(-1, 0.7, is_debris.sum())
    pulse = scattered("pulse", np.where(is_debris, 0, types), random.uniform(0.02, 0.04))
    # The core stream puts two joined cells in a row, so their areas add and their heights hardly do.
    overlap = np.where(is_doublet, random.uniform(1, 1.1, count), 1)
    height = np.maximum(forward / pulse, is_doublet * second / _of(partners, "pulse")) * overlap
    side_height = np.maximum(side / pulse, is_doublet * second_side / _of(partners, "pulse")) * overlap

    forward_gain = random.uniform(35_000, 55_000)
    side_gain = random.uniform(12_000, 20_000)
    channels = {
        "FSC-A": forward_gain * (forward + is_doublet * second),
        "FSC-H": forward_gain * height * random.uniform(0.7, 1),
        "SSC-A": side_gain * (side + is_doublet * second_side),
        "SSC-H": side_gain * side_height,
    }
    glow = scattered("glow", types, 0.3) * np.where(is_debris, 0.2, 1 + is_doublet)
    stains = 8_000 * _stains(random, truth, types, partners) + 30 * glow[:, None]
    channels |= dict(zip(_DETECTORS, (stains + random.normal(0, 60, stains.shape)).T, strict=True))
    uptake = random.uniform(40, 120) * forward * random.lognormal(0, 0.45, count)
    channels["BV510-A"] = 120 * (glow + is_dead * uptake) + random.normal(0, 70, count)
    return channels, {"BV510-A": "Live/Dead"}


def _mass(
    random: np.random.Generator, truth: Vector, types: Indices, partners: Indices
) -> tuple[dict[str, Vector], dict[str, str]]:
    count = len(truth)
    is_doublet = truth == "doublets"
    is_bead = truth == "beads"
    is_debris = truth == "debris"

    def counted(ions: Vector) -> Vector:
        return np.asarray(random.poisson(ions) - random.random(ions.shape))  # as the instrument spreads whole counts

    def around(usual: float, deviation: float, if_doublet: float) -> Vector:
        return np.asarray(usual * random.lognormal(0, deviation, count) * np.where(is_doublet, if_doublet, 1))

    ions = dict(zip(_METALS, (200 * _stains(random, truth, types, partners) + 0.3).T, strict=True))
    ions["Ce140Di"] = random.exponential(1, count)
    for metal in _BEAD_METALS:
        ions[metal] = ions[metal] + is_bead * random.normal(1_500, 150, count)
    dna = (_of(types, "dna") + is_doublet * _of(partners, "dna")) * random.lognormal(
        0, random.uniform(0.1, 0.17), count
    )
    dna[is_debris] = random.lognormal(-3, 0.9, is_debris.sum())
    dna[is_bead] = 0.002
    dna *= random.uniform(200, 1_200)
    ions |= {"Ir191Di": dna, "Ir193Di": 1.7 * dna}
    uptake = (truth == "dead") * random.uniform(150, 600) * random.lognormal(0, 0.5, count)
    ions["Pt195Di"] = 4 * np.sqrt(_of(types, "glow")) * random.lognormal(0, 0.5, count) + uptake
    channels = {metal: counted(values) for metal, values in ions.items()}
    length = around(20, 0.15, 1.6) * _of(types, "dna") ** 0.2 * np.where(is_debris, 0.65, 1)
    channels |= {
        "Event_length": np.maximum(length.round(), 10),
        "Center": around(600, 0.15, 1.4),
        "Offset": around(100, 0.15, 0.6),
        "Width": around(50, 0.2, 0.9),
        "Residual": around(70, 0.3, 3),
    }
    return channels, {"Ir191Di": "DNA1", "Ir193Di": "DNA2", "Pt195Di": "Cisplatin"}


def _disturb(
    random: np.random.Generator, scenario: RawScenario, channels: dict[str, Vector], stains: list[str], truth: Vector
) -> Vector:
    """Spoil one stretch of the events, and give every event's time."""
    length = round(scenario.faults.get("time", 0) * len(truth))
    start = random.integers(len(truth) - length)
    stretch = slice(start, start + length)
    truth[stretch] = "time"
    waits = random.exponential(0.1, len(truth))
    waits[stretch] *= {"clog": 6, "burst": 0.2, "shift": 1}[scenario.disturbance]
    for name in {"clog": stains, "burst": [], "shift": stains[:2]}[scenario.disturbance]:
        channels[name][stretch] *= 0.4
    return np.floor(np.cumsum(waits))


def _push_off_scale(
    random: np.random.Generator, channels: dict[str, Vector], stains: list[str], truth: Vector, *, can_saturate: bool
) -> None:
    extremes = [TOP, TOP, TOP, -5e6, 1e9] if can_saturate else [-5e6, 1e9]
    for event in np.flatnonzero(truth == "margins"):
        channels[stains[random.integers(len(stains))]][event] = extremes[random.integers(len(extremes))]
