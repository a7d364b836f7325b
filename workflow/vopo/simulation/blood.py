"""Simulated mass cytometry of blood, with effects that can be planted in it."""

from dataclasses import dataclass

import numpy as np

from vopo.arrays import Indices, Matrix, Vector, random_stream

COFACTOR = 5
TYPE_MARKERS = ["CD45", "CD3", "CD4", "CD8", "CD45RA", "CCR7", "CD25", "CD19", "CD27", "CD56", "CD16", "CD14"]
TYPE_MARKERS += ["CD11c", "CD123", "HLA-DR"]
STATE_MARKERS = ["pSTAT1", "pSTAT3", "pSTAT5", "pS6", "pERK"]
MARKERS = TYPE_MARKERS + STATE_MARKERS

PLANTED = "Activated memory CD8 T"
# Each population's usual share of cells, and its markers above background on the arcsinh scale.
POPULATIONS: dict[str, tuple[float, dict[str, float]]] = {
    "Naive CD4 T": (0.17, {"CD3": 4, "CD4": 3.5, "CD45RA": 3.6, "CCR7": 3, "CD27": 3.2}),
    "Memory CD4 T": (0.19, {"CD3": 4, "CD4": 3.6, "CCR7": 1.6, "CD27": 2.6, "CD25": 0.9, "pSTAT3": 1.1}),
    "Regulatory T": (0.02, {"CD3": 3.7, "CD4": 3.2, "CD25": 3.2, "CD27": 3, "pSTAT5": 1.3}),
    "Naive CD8 T": (0.09, {"CD3": 3.9, "CD8": 4.2, "CD45RA": 3.8, "CCR7": 2.9, "CD27": 3.3}),
    "Memory CD8 T": (0.10, {"CD3": 3.8, "CD8": 3.9, "CD27": 1.8}),
    "Naive B": (0.07, {"CD19": 3.6, "CD45RA": 4.2, "CCR7": 2, "HLA-DR": 4, "pS6": 1.2}),
    "Memory B": (0.03, {"CD19": 3.7, "CD45RA": 3.8, "CD27": 2.8, "HLA-DR": 3.8, "pS6": 1.5}),
    "NK": (0.09, {"CD56": 2.7, "CD16": 3.9, "CD45RA": 3.9, "CD11c": 0.9}),
    "CD56-bright NK": (0.01, {"CD56": 4.4, "CD45RA": 2.8, "CD11c": 1.2}),
    "Classical monocytes": (0.17, {"CD14": 3.9, "CD11c": 3.8, "HLA-DR": 3.2, "CD4": 1.4, "pERK": 1.5, "pSTAT1": 1.3}),
    "Non-classical monocytes": (0.03, {"CD14": 1.2, "CD16": 3.6, "CD11c": 4.2, "HLA-DR": 3.3, "pERK": 1.2}),
    "Dendritic cells": (0.02, {"CD11c": 4.1, "HLA-DR": 4.7, "CD4": 1.5, "CD123": 1}),
    "Plasmacytoid dendritic cells": (0.005, {"CD123": 4.3, "HLA-DR": 3.8, "CD45RA": 3.7, "CD4": 2.2}),
    PLANTED: (0.005, {"CD3": 3.8, "CD8": 3.9, "CD27": 1.8, "HLA-DR": 2.6, "pSTAT5": 3.4}),
}


@dataclass(frozen=True)
class Scenario:
    seed: int = 1
    subjects: int = 40
    visits: int = 1
    cells: int = 15_000
    extra_markers: int = 0
    planted_share: float = 0.005
    fold: float = 2.5
    """How many times larger the planted population is in cases."""
    shift: float = 0.0
    """Added to pS6 in every cell of cases."""
    drift: float = 0.04
    """The scatter of each marker's staining between samples."""

    @property
    def markers(self) -> list[str]:
        return MARKERS + [f"CD{200 + number}" for number in range(self.extra_markers)]

    def is_case(self, subject: int) -> bool:
        return subject % 2 == 1


def simulate_sample(scenario: Scenario, subject: int, visit: int = 0) -> tuple[Matrix, Indices]:
    """Cells x markers on the arcsinh scale, and each cell's true population."""
    random = random_stream(scenario.seed, "simulated sample", subject, visit)
    shares = _shares(scenario, subject) * random.lognormal(0, 0.1, len(POPULATIONS))
    count = round(scenario.cells * random.uniform(0.8, 1.2))
    populations = random.choice(len(shares), count, p=shares / shares.sum())

    levels = profiles(scenario)[populations]
    cells = random.standard_normal(levels.shape, dtype=np.float32)
    cells *= 0.4
    # larger cells are brighter in every marker that they have
    cells += levels * (1 + 0.06 * random.standard_normal((count, 1), dtype=np.float32))
    np.maximum(cells, 0, out=cells)
    cells *= random.lognormal(0, scenario.drift, len(scenario.markers)).astype(np.float32)
    cells += np.abs(random.normal(0, scenario.drift, cells.shape[1])).astype(np.float32)
    cells[:, MARKERS.index("pS6")] += scenario.shift * scenario.is_case(subject)
    return cells, populations


def _shares(scenario: Scenario, subject: int) -> Vector:
    shares = np.array([share for share, _ in POPULATIONS.values()])
    shares[-1] = scenario.planted_share * (scenario.fold if scenario.is_case(subject) else 1)
    return shares * random_stream(scenario.seed, "simulated subject", subject).lognormal(0, 0.35, len(shares))


def profiles(scenario: Scenario) -> Matrix:
    background = dict.fromkeys(MARKERS, 0.1) | dict.fromkeys(STATE_MARKERS, 0.5) | {"CD45": 4.5}
    named = [list((background | bright).values()) for _, bright in POPULATIONS.values()]
    extra = random_stream(0, "simulated markers").choice([0.1, 0.1, 1.5, 3], (len(named), scenario.extra_markers))
    return np.hstack([named, extra]).astype(np.float32)
