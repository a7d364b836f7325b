"""The settings of the jobs that train an analysis's model, and score its holdout."""

import numpy as np

from vopo.features.joining import is_present
from vopo.features.rows import rows_of
from vopo.model.protocol import Excerpt, Holdout, SheetColumns, TablePlan
from vopo.planning.checked import CheckedProject
from vopo.project.grid import name_key
from vopo.project.joining import Joining
from vopo.project.parts import CELLS, TABLE
from vopo.tables.frozen import FrozenTable
from vopo.tables.joined import Placing
from vopo.tables.keys import BY_SAMPLE
from vopo.tables.table import table_block


def plan_sheet(project: CheckedProject, name: str) -> SheetColumns:
    chosen = project.config["analyses"][name]
    correction = project.config.get("correction", {}) if name in project.parts else {}
    plain = Joining(chosen.get("subject", "subject"), BY_SAMPLE, "", [CELLS], [], chosen["baseline"])
    # the outcome must not decide who is predicted, and a model holds no one's name
    personal = {name_key(column) for column in (chosen["outcome"], plain.subject, "sample", "file")}
    return SheetColumns(
        joining=project.joinings.get(name, plain),
        where={column: values for column, values in chosen["where"].items() if name_key(column) not in personal},
        batch=correction.get("batch", ""),
        reference={
            column: values
            for column, values in correction.get("reference", {}).items()
            if name_key(column) not in ("sample", "file")
        },
    )


def plan_tables(project: CheckedProject, name: str) -> dict[str, TablePlan]:
    """By label, in the order of their variables."""
    plans = {}
    trained_on = project.designs[name].samples
    if table := project.tables.get(name):
        whole = Excerpt("", _reading(_own_placing(project, name)), list(range(len(table.variables))))
        plans[TABLE] = TablePlan(FrozenTable.of(table, rows_of(trained_on, table.samples)), BY_SAMPLE, [whole])
    for label, joined in project.joined_tables.get(name, {}).items():
        table = joined.table
        names = {each.names[row] for each in joined.placings.values() for row in trained_on if row in each.names}
        excerpts = [
            Excerpt(part, _reading(each), np.flatnonzero(is_present(each.take(table_block(table)).values.T)).tolist())
            for part, each in joined.placings.items()
        ]
        plans[label] = TablePlan(FrozenTable.of(table, rows_of(sorted(names), table.samples)), joined.key, excerpts)
    return plans


def plan_holdout(project: CheckedProject, name: str) -> Holdout | None:
    chosen = project.config["analyses"][name]
    design = project.holdout_designs.get(name) or project.designs[name].take([])
    # without a filter or baselines, the model applies to every sample that lacks only its outcome
    applies_to_all = not (chosen["where"] or chosen["baseline"])
    unlabelled = sorted(set(project.held_rows[name]) - set(design.samples)) if applies_to_all else []
    rows = {*design.samples, *unlabelled}
    if not rows:
        return None
    parts = {part.label: project.part_files[name][part.label].of_rows(rows) for part in project.parts.get(name, [])}
    blocks = {label: joined.block() for label, joined in project.joined_tables.get(name, {}).items()}
    if table := project.tables.get(name):
        blocks[TABLE] = _own_placing(project, name).take(table_block(table))
    tables = {label: block.rows(sorted(rows.intersection(block.samples))) for label, block in blocks.items()}
    return Holdout(design, unlabelled, parts, tables)


def _own_placing(project: CheckedProject, name: str) -> Placing:
    files = project.part_files[name][TABLE]
    return Placing(files.files, files.baselines)


def _reading(placing: Placing) -> str:
    return "change" if placing.baselines else "baseline" if placing.is_of_baselines else "own"
