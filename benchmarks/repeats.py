"""How often the check finds repeated subjects from names and likeness, and how often it sees them where none are."""

from collections.abc import Callable
from typing import Any

import numpy as np

from vopo.arrays import Vector
from vopo.evaluation.likeness import stems_of_subjects
from vopo.planning.stops import PROFILED_EVENTS, profile_of_cells
from vopo.project.stems import possible_stems
from vopo.simulation.blood import Scenario, simulate_sample

POOL = 300
VISITS = ("pre", "6h")
CLASSES = ("HD", "SLE")
Namer = Callable[[int, int], str]
"""From the number of a pair and the place in it."""

NAMERS: dict[str, Namer] = {
    "P07_pre": lambda pair, place: f"P{pair:02}_{VISITS[place]}",
    "6h-SLE3": lambda pair, place: f"{VISITS[place]}-{CLASSES[pair % 2]}{pair // 2}",
}


def stop_rate(profiles: list[list[Vector]], namer: Namer, pairs: int, repeated: bool, cohorts: int) -> float:
    """Each cohort is drawn from one pool of simulated subjects, whose odd ones are cases."""
    stops = 0
    for seed in range(cohorts):
        drawn = 2 * np.random.default_rng(seed).permutation(POOL // 2)
        by_name = {}
        classes = {}
        for pair in range(pairs):
            for place in range(len(VISITS)):
                subject = drawn[pair if repeated else 2 * pair + place] + pair % 2
                by_name[namer(pair, place)] = profiles[subject][place]
                classes[namer(pair, place)] = pair % 2
        readings = possible_stems({name: name for name in by_name}, sorted(by_name))
        stops += stems_of_subjects(readings, by_name.__getitem__, classes) is not None
    return stops / cohorts


def measure(cohorts: int = 200) -> list[dict[str, Any]]:
    scenario = Scenario(cells=PROFILED_EVENTS, shift=0.3)
    profiles = [
        [profile_of_cells(simulate_sample(scenario, subject, visit)[0]) for visit in range(len(VISITS))]
        for subject in range(POOL)
    ]
    return [
        {
            "names": example,
            "pairs": pairs,
            "cohorts": cohorts,
            "found": f"{stop_rate(profiles, namer, pairs, True, cohorts):.1%}",
            "false alarms": f"{stop_rate(profiles, namer, pairs, False, cohorts):.1%}",
        }
        for example, namer in NAMERS.items()
        for pairs in (6, 10, 20)
    ]
