"""The optional jobs of gated tables: the five-method comparison, and gates against clusters."""

from dataclasses import asdict, replace
from typing import Any

from vopo.planning.check import CheckedProject
from vopo.planning.plan import in_chunks
from vopo.planning.settings import set_json
from vopo.project.analysis import FEWEST_FOR_QUANTITY, FEWEST_PER_CLASS
from vopo.project.design import Design

RESAMPLES_PER_CHUNK = 125
TWO_CLASSES_ONLY = "The five-method comparison is for two classes, so it was not run for this outcome."


def plan_bootstrap(project: CheckedProject, name: str) -> tuple[int, list[str]]:
    """How many chunks of resamples the analysis has, and the reason if it asked for some and has none."""
    chosen, design = project.config["analyses"][name], project.designs[name]
    most = chosen["bootstraps"] if name in project.tables or chosen["stability"] else 0
    if most and len(design.classes) != 2:
        return 0, [TWO_CLASSES_ONLY]
    chunks = in_chunks(most, RESAMPLES_PER_CHUNK)
    settings = {"design": asdict(design), "seed": project.config["seed"]}
    if chunks:
        set_json(f"analyses/{name}/bootstrap", settings | {"chunks": chunks})
    return len(chunks), []


def plan_rivals(project: CheckedProject, name: str) -> list[str]:
    """The analyses of FCS files that ask the question of this analysis of a table."""
    of_cells = {other: design for other, design in project.designs.items() if other not in project.tables}
    shared = {
        other: asdict(common)
        for other, design in of_cells.items()
        if name in project.tables and (common := shared_question(design, project.designs[name]))
    }
    if shared:
        set_json(f"analyses/{name}/rivals", {"designs": shared})
    return list(shared)


def shared_question(first: Design, second: Design) -> Design | None:
    """The design of the samples that both have, if the two agree on those and they are enough to split."""
    samples = sorted(set(first.samples) & set(second.samples))
    one, other = _restricted(first, samples), _restricted(second, samples)
    same_answers = (one.outcome, one.labels, one.baselines) == (other.outcome, other.labels, other.baselines)
    pairings = set(zip(one.subjects, other.subjects, strict=True))
    same_subjects = len(pairings) == len(set(one.subjects)) == len(set(other.subjects))
    labelled = [label for _, label in set(zip(one.subjects, one.labels, strict=True))]
    enough = (
        min(map(labelled.count, one.classes)) >= FEWEST_PER_CLASS
        if one.classes
        else len(pairings) >= FEWEST_FOR_QUANTITY
    )
    return one if same_answers and same_subjects and set(one.classes) == set(other.classes) and enough else None


def _restricted(design: Design, samples: list[str]) -> Design:
    rows = list(map(design.samples.index, samples))
    lists = {name: getattr(design, name) for name in ("samples", "subjects", "values", "batches", "baselines")}
    kept: dict[str, Any] = {name: [entries[row] for row in rows] for name, entries in lists.items() if entries}
    return replace(design, covariates={}, left_out={}, **kept)
