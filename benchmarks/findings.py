"""Is the false discovery rate honest over cell types, populations, tubes and visits, and does the right level lead?

Counts and mean levels are simulated directly, with no clustering. `python -m benchmarks.findings [ROW ...]` prints each
row, or those with these numbers, as it ends.
"""

import sys
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any

import numpy as np

from vopo.arrays import Indices, Matrix, Vector, random_stream
from vopo.outcomes.base import Outcomes
from vopo.outcomes.classes import Classes
from vopo.outcomes.quantity import Quantity
from vopo.outcomes.survival import Survival
from vopo.populations.differences import compare_populations
from vopo.populations.findings import FDR, Difference, Findings
from vopo.populations.measures import Measures
from vopo.populations.profiles import FEWEST_CELLS
from vopo.populations.ranking import rank_findings
from vopo.project.design import Design
from vopo.project.visits import Visits

Row = dict[str, object]

LINEAGES = np.array([0, 0, 0, 1, 1, 2, 3, 4])
TYPES = np.array([0, 0, 0, 0, 1, 1, 1, 2, 2, 3, 3, 3, 4, 4, 5, 5, 6, 7])
"""Of the populations."""
SHARES = np.array([7, 5, 4, 1, 9, 5, 2, 4, 2, 8, 4, 2, 5, 3, 12, 8, 10, 9]) / 100
MARKERS = ["pS6", "pERK", "pSTAT3", "pSTAT5"]
RARE = 3
"""A population of the first type, which pS6 sets apart."""
CELLS = 10_000


@dataclass(frozen=True)
class Study:
    """Every effect is planted in the first type, and in the first tube."""

    name: str = ""
    outcome: str = "classes"
    subjects: int = 40
    visits: int = 1
    tubes: int = 1
    batches: bool = False
    """Two, which hold 75% and 25% of the cases."""
    dropout: bool = False
    """Cases miss half of their later visits, and controls a tenth."""
    cells_of_cases: int = CELLS
    rarity: float = 1
    """The rare population is so many times rarer than 1%."""
    staining: float = 0.1
    """The spread of a marker's level between samples that all types share. It makes the tests correlate."""
    effect: str = ""
    leader: tuple[int | None, str] | None = None
    """The population, or None for the whole type, and the marker that should come first."""
    cohorts: int = 200


STUDIES = [
    Study("Two classes"),
    Study("8 pairs", "pairs", subjects=8),
    Study("Staining that moves all types together", subjects=20, staining=0.5),
    Study("Three classes", "three classes", cohorts=100),
    Study("A quantity", "quantity"),
    Study("Batches that lean 75/25", batches=True),
    Study("Three tubes", tubes=3, cohorts=100),
    Study("3 visits, a shared course, and uneven dropout", visits=3, dropout=True),
    Study("Survival", "survival", cohorts=100),
    Study("A type doubles", effect="type grows", leader=(None, ""), cohorts=100),
    Study("A rare population triples", effect="population grows", leader=(RARE, ""), cohorts=100),
    Study("pS6 rises in all of a type", effect="type shifts", leader=(None, "pS6"), cohorts=100),
    Study("pERK rises in a rare population", effect="population shifts", leader=(RARE, "pERK"), cohorts=100),
    Study("Most of a type moves to its pS6hi population", effect="type switches", leader=(None, "pS6"), cohorts=100),
    Study("pS6 takes another course in a type", visits=3, effect="courses cross", leader=(None, "pS6"), cohorts=50),
    Study("Cases have 100 cells, and a population is 0.2%", cells_of_cases=100, rarity=5, cohorts=100),
]


def measure() -> list[list[Row]]:
    return [[measure_study(study) for study in STUDIES]]


def measure_study(study: Study) -> Row:
    """A finding is false unless it is about the planted type, and for a shift about the planted marker."""
    cohorts = [find(study, seed) for seed in range(study.cohorts)]

    def is_false(row: Difference) -> bool:
        is_a_shift = study.effect in ("type shifts", "population shifts", "courses cross")
        if not study.leader or row.cell_type or row.part != "tube 0":
            return True
        return is_a_shift and row.marker != study.leader[1]

    rates = [sum(map(is_false, each.ranked)) / max(len(each.ranked), 1) for each in cohorts]
    leads = [
        [(row.cell_type, row.population, row.marker) for row in each.ranked[:1]] == [(0, *study.leader)]
        for each in cohorts
        if study.leader
    ]
    rows = [row for each in cohorts for part in each.parts.values() for row in part.rows if is_false(row)]
    courses = [row.course.p_value <= FDR for row in rows if row.course and row.course.is_made]
    return {
        "Study": study.name,
        "Cohorts": study.cohorts,
        "False discovery rate": f"{np.mean(rates):.1%} ± {np.std(rates) / len(rates) ** 0.5:.1%}",
        "Null tests with p ≤ 0.05": f"{np.mean([row.test.p_value <= FDR for row in rows if row.test.is_made]):.1%}",
        "Of courses": f"{np.mean(courses):.1%}" if courses else "",
        "Findings a cohort": f"{np.mean([len(each.ranked) for each in cohorts]):.2f}",
        "The planted level leads": f"{np.mean(leads):.0%}" if leads else "",
    }


def find(study: Study, seed: int) -> Findings:
    design, visits, cases = enrol(study, seed)
    parts = []
    for tube in range(study.tubes):
        populations = simulate(
            replace(study, effect="") if tube else study, design, visits, cases, seed=1000 * tube + seed
        )
        importance = np.zeros(Measures.of(populations).applies.shape)
        parts.append(compare_populations(populations, design, importance, visits=visits, part=f"tube {tube}"))
    return rank_findings(parts)


def enrol(study: Study, seed: int) -> tuple[Design, Visits | None, Vector]:
    """The design, its visits, and which samples an effect would be planted in."""
    random = random_stream(seed, "enrolment")
    repeats = 2 if study.outcome == "pairs" else study.visits
    subjects, turns = np.divmod(np.arange(study.subjects * repeats), repeats)
    if study.dropout:
        came = (turns == 0) | (random.random(len(subjects)) > np.where(subjects % 2, 0.5, 0.1))
        subjects = subjects[came]
        turns = turns[came]
    cases = turns if study.outcome == "pairs" else subjects % 2
    times = random.lognormal(size=study.subjects)[subjects]
    outcomes: dict[str, Outcomes] = {
        "three classes": Classes("group", subjects % 3, subjects, ["a", "b", "c"]),
        "quantity": Quantity("age", times, subjects),
        "survival": Survival("days", np.column_stack([times, subjects % 3 > 0]), subjects, "died"),
    }
    batches = [f"run {run}" for run in cases ^ (subjects % 8 < 2)]
    design = Design(
        samples=[f"s{row:03}" for row in range(len(subjects))],
        subjects=[f"p{subject}" for subject in subjects],
        outcomes=outcomes.get(study.outcome) or Classes("group", cases, subjects, ["control", "case"]),
        batch_columns={"run": batches} if study.batches else {},
    )
    visits = Visits("visit", [f"day {day}" for day in range(study.visits)], turns.tolist())
    return design, visits if study.visits > 1 else None, cases


def simulate(study: Study, design: Design, visits: Visits | None, cases: Vector, *, seed: int) -> Any:
    """As much of a `Populations` as the tests read."""
    random = random_stream(seed, "nested populations")
    turns = np.array(visits.of_samples) if visits else np.zeros_like(cases)
    runs = np.unique(design.batches, return_inverse=True)[1] if design.batches else np.zeros_like(cases)

    def noise(spread: float, *shape: int) -> Matrix:
        """Subjects, samples, visits and batches all differ."""
        sources = {1: design.outcomes.subjects, 0.5: np.arange(len(cases)), 1.1: turns, 1.2: runs}
        drawn = [size * random.normal(size=(of.max() + 1, *shape))[of] * of.any() for size, of in sources.items()]
        return spread * np.sum(drawn, axis=0)

    sizes = SHARES * np.exp(noise(0.3, len(LINEAGES))[:, TYPES] + noise(0.25, len(TYPES)))
    sizes[:, RARE] /= study.rarity
    levels = 1 + noise(study.staining, 1, len(MARKERS)) + noise(0.1, len(LINEAGES), len(MARKERS))[:, TYPES]
    levels += noise(0.05, len(TYPES), len(MARKERS))
    levels[:, RARE, 0] += 3
    _plant(study.effect, sizes, levels, cases == 1, turns)

    cells = np.where(cases == 1, study.cells_of_cases, CELLS)
    counts = random.multinomial(cells, sizes / sizes.sum(axis=1, keepdims=True))
    levels += 0.8 * random.normal(size=levels.shape) / np.sqrt(np.maximum(counts, 1))[..., None]
    holds = np.arange(len(LINEAGES))[:, None] == TYPES
    type_counts = counts @ holds.T
    type_levels = holds @ (counts[..., None] * levels) / np.maximum(type_counts, 1)[..., None]
    is_kin = (LINEAGES[:, None] == LINEAGES) | (np.bincount(LINEAGES)[LINEAGES] == 1)[:, None]
    types = _subsets("C", type_counts, type_counts @ is_kin.T, type_levels) | {"is_kin": is_kin}
    return SimpleNamespace(
        **_subsets("P", counts, type_counts[:, TYPES], levels),
        types=SimpleNamespace(**types, lineages=[f"lineage {each}" for each in LINEAGES], is_named=LINEAGES >= 0),
        samples=design.samples,
        cells=cells,
        state_markers=MARKERS,
        population_types=TYPES,
        is_whole_type=np.bincount(TYPES)[TYPES] == 1,
    )


def _plant(effect: str, sizes: Matrix, levels: Matrix, cases: Indices, turns: Indices) -> None:
    first_type = np.s_[: RARE + 1]
    match effect:
        case "type grows":
            sizes[cases, first_type] *= 2
        case "population grows":
            sizes[cases, RARE] *= 3
        case "type shifts":
            levels[cases, first_type, 0] += 0.5
        case "population shifts":
            levels[cases, RARE, 1] += 1
        case "type switches":
            sizes[cases, RARE] += 0.7 * sizes[cases, :RARE].sum(axis=1)
            sizes[cases, :RARE] *= 0.3
        case "courses cross":
            levels[cases, first_type, 0] += 0.2 * (turns[cases, None] - 1)


def _subsets(letter: str, counts: Matrix, parent_counts: Matrix, levels: Matrix) -> dict[str, Any]:
    names = [f"{letter}{number + 1}" for number in range(counts.shape[1])]
    cells = counts.sum(axis=1, keepdims=True)
    return {
        "ids": names,
        "drafted_names": names,
        "recurrence": np.ones(len(names)),
        "frequency": counts / cells,
        "parent_frequency": parent_counts / cells,
        "is_unknown": np.zeros(counts.shape, bool),
        "state_means": np.where(counts[..., None] >= FEWEST_CELLS, levels, np.nan),
    }


if __name__ == "__main__":
    for number in map(int, sys.argv[1:] or range(len(STUDIES))):
        print(number, measure_study(STUDIES[number]), flush=True)
