"""Does a joined model keep what its best source knows, and is it deaf to which sources are missing?

`python -m benchmarks.joining TABLE [DATA]` prints one table: sources, missing, divided or time.
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from time import process_time

import numpy as np

from vopo import VoPo
from vopo.arrays import Mask, Matrix, random_stream
from vopo.cells.draft import draft_panel
from vopo.cells.events import read_header
from vopo.cells.load import load_cells
from vopo.cells.reading import plan_reading
from vopo.evaluation.permutation import permute
from vopo.evaluation.settings import CrossValidation
from vopo.evaluation.significance import conclude_tests
from vopo.evaluation.validation import cross_validate
from vopo.evaluation.verdict import LEVEL
from vopo.features.blocks import Block
from vopo.features.gaps import column_medians, fill_gaps
from vopo.features.joining import join_sources
from vopo.project.analysis import design_analysis
from vopo.project.config import with_analysis_defaults
from vopo.project.design import Design
from vopo.project.sheet import read_sheet
from vopo.simulation.features import Study
from vopo.simulation.frequencies import simulate_frequencies

Row = dict[str, object]

VALIDATION = CrossValidation("forest", trees=100, splits=20, stratify=True, seed=1)
PERMUTATIONS = 19
"""The fewest with which p can be 0.05."""
COHORTS = {"aml_flowcap": "diagnosis", "ball_relapse": "relapse", "bcrxl_paired": "condition", "covid_cd8": "condition"}
MOST_CELLS = 5000
MIXTURES = [
    ("table", "noise tube"),
    ("tube", "noise tube"),
    ("tube", "noise tube", "noise tube", "noise tube"),
    ("tube", "noise table"),
    ("tube", "table"),
    ("tube", "tube"),
]


def measure(data: Path | None) -> Iterator[list[Row]]:
    yield compare_sources()
    yield miss_sources()
    yield time_permutations()
    if data:
        yield divide_cohorts(data)


def compare_sources(cohorts: int = 20) -> list[Row]:
    rows: list[Row] = []
    for subjects in (30, 80):
        design, _ = Study("unpaired", effect=0, seed=0).simulate(subjects)
        for kinds in MIXTURES:
            scores = np.mean([_three_ways(design, _sources(design, kinds, seed)) for seed in range(cohorts)], axis=0)
            ways = dict(zip(("first alone", "one forest of all", "joined"), map("{:.3f}".format, scores), strict=True))
            rows.append({"subjects": subjects, "sources": " + ".join(kinds), **ways})
    return rows


def _sources(design: Design, kinds: tuple[str, ...], seed: int) -> dict[str, Block]:
    """A tube has 2,000 frequencies, and in cases one population is larger by half. A table has 20 variables, of
    which 3 are a deviation higher."""
    is_case = design.outcomes.values
    blocks = {}
    for number, kind in enumerate(kinds):
        own_seed = 10 * seed + number
        tells = not kind.startswith("noise")
        if kind.endswith("tube"):
            fold = 1.5 if tells else 1
            values = simulate_frequencies(is_case, share=0.05, fold=fold, solutions=40, seed=own_seed).frequency
        else:
            values = random_stream(own_seed, "simulated table").normal(size=(len(is_case), 20))
            values[:, :3] += tells * is_case[:, None]
        blocks[str(number)] = _block(values, design.samples)
    return blocks


def _three_ways(design: Design, blocks: dict[str, Block]) -> list[float]:
    joined = join_sources(blocks, design.samples)
    return [_score(design, each) for each in (blocks["0"], _block(joined.values, design.samples), joined)]


def miss_sources(cohorts: int = 400) -> list[Row]:
    """No source knows anything. `high` marks the cases, or the upper half of a quantity."""
    patterns: dict[str, Callable[[Mask, Matrix], tuple[Mask, Mask]]] = {
        "none": lambda high, luck: (luck < 0, luck < 0),
        "B in 80% of cases": lambda high, luck: (luck < 0, high & (luck < 0.8)),
        "A in 70% of controls, B in 70% of cases": lambda high, luck: (~high & (luck < 0.7), high & (luck < 0.7)),
        "B in 80% of controls": lambda high, luck: (luck < 0, ~high & (luck < 0.8)),
    }
    cases = [("unpaired", 50, pattern) for pattern in list(patterns)[:3]]
    cases += [("unbalanced", 60, "B in 80% of controls"), ("continuous", 25, "B in 80% of cases")]
    rows: list[Row] = []
    for kind, subjects, pattern in cases:
        trials = np.array([_missing_trial(kind, subjects, patterns[pattern], seed) for seed in range(cohorts)])
        naive, score, signals = trials.mean(axis=0)
        rows.append(
            {"design": kind, "missing": pattern, "cohorts": cohorts, "score with medians filled in": f"{naive:.2f}"}
            | {"joined score": f"{score:.3f}", "false signals, %": f"{100 * signals:.1f}"}
        )
    return rows


def _missing_trial(kind: str, subjects: int, pattern: Callable[..., tuple[Mask, Mask]], seed: int) -> list[float]:
    design, _ = Study(kind, effect=0, seed=seed).simulate(subjects)
    outcomes = design.outcomes
    lacking = pattern(outcomes.values > outcomes.values.mean(), random_stream(seed, "missing").random(len(outcomes)))
    blocks = {}
    for number, lacks in enumerate(lacking):
        _, whole = Study(kind, effect=0, seed=1000 * (number + 1) + seed).simulate(subjects)
        blocks[str(number)] = whole.rows(np.array(design.samples)[~lacks].tolist())
    joined = join_sources(blocks, design.samples)
    filled = _block(fill_gaps(joined.values, column_medians(joined.values)), design.samples)
    quick = replace(VALIDATION, trees=50, splits=8, seed=seed)
    significance = conclude_tests(design, [permute(joined, design, quick, range(PERMUTATIONS), enough=1)])
    is_signal = significance is not None and significance.test.p_value <= LEVEL
    return [_score(design, filled, quick), _score(design, joined, quick), is_signal]


def time_permutations(subjects: int = 60, permutations: int = 30) -> list[Row]:
    design, _ = Study("unpaired", effect=0, seed=0).simulate(subjects)
    rows: list[Row] = []
    for kinds in [("tube",), ("tube", "table"), ("tube", "tube"), ("tube",) * 6]:
        joined = join_sources(_sources(design, kinds, 0), design.samples)
        quick = VALIDATION.quick(subjects)
        permute(joined, design, quick, range(1))  # loads the kernels
        started = process_time()
        permute(joined, design, quick, range(permutations), enough=permutations)
        milliseconds = 1000 * (process_time() - started) / permutations
        rows.append({"sources": " + ".join(kinds), "processor ms per permutation": round(milliseconds)})
    return rows


def divide_cohorts(data: Path, divisions: int = 3) -> list[Row]:
    """Each tube gets a random half of the markers, and of every sample's cells."""
    rows: list[Row] = []
    for cohort, outcome in COHORTS.items():
        design, cells = _read_cohort(data / "cohorts" / cohort, outcome)
        for seed in range(divisions):
            random = random_stream(seed, "tubes")
            markers = random.permutation(cells[0].shape[1])
            shuffled = [random.permutation(each) for each in cells]
            blocks = {}
            for tube in range(2):
                own = [each[tube::2][:MOST_CELLS, markers[tube::2]] for each in shuffled]
                blocks[str(tube)] = _block(VoPo(solutions=20).fit_transform(own), design.samples)
            validation = replace(VALIDATION, trees=500, splits=200)
            first, second = (_score(design, block, validation) for block in blocks.values())
            joined = _score(design, join_sources(blocks, design.samples), validation)
            scores = {"A": first, "B": second, "joined": joined, "less the better": joined - max(first, second)}
            rows.append({"cohort": cohort, **{name: f"{score:.3f}" for name, score in scores.items()}})
    return rows


def _read_cohort(folder: Path, outcome: str) -> tuple[Design, list[Matrix]]:
    sheet = read_sheet(folder / "samples.tsv")
    design = design_analysis(sheet, with_analysis_defaults({"outcome": outcome}))
    paths = [folder / sheet.columns["file"][sample] for sample in design.samples]
    draft = draft_panel(paths)
    cells = []
    for path in paths:
        reading = plan_reading(read_header(path), draft.panel, transform=draft.transform, gates={}, spillover="none")
        cells.append(load_cells(path, reading).values)
    return design, cells


def _block(values: Matrix, samples: list[str]) -> Block:
    return Block.of(np.asarray(values), samples, list(map(str, range(values.shape[1]))), source="one")


def _score(design: Design, variables: Block, settings: CrossValidation = VALIDATION) -> float:
    return design.outcomes.score(cross_validate(variables, design.outcomes, settings).pooled())


if __name__ == "__main__":
    tables: dict[str, Callable[[], list[Row]]] = {
        "sources": compare_sources,
        "missing": miss_sources,
        "time": time_permutations,
    }
    for row in divide_cohorts(Path(sys.argv[2])) if sys.argv[1] == "divided" else tables[sys.argv[1]]():
        print(*(f"{key}: {value}" for key, value in row.items()), sep="; ", flush=True)
