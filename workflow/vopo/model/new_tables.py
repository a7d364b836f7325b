"""New tables, from their paths to their part of each row."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from vopo.errors import InputError, listed
from vopo.features.blocks import Block
from vopo.model.protocol import Excerpt
from vopo.model.request import Request
from vopo.model.sources import Measured, TableSource
from vopo.project.joining import PartFiles, combined_labels
from vopo.project.sheet import Sheet, label_key
from vopo.tables.keys import BY_SAMPLE, keyed_sheet


def assign_tables(sources: Mapping[str, TableSource], paths: Sequence[Path], request: Request) -> dict[str, Path]:
    """Each goes to the source whose columns it has. Between equals its name decides, and then the order."""
    assigned: dict[str, Path] = {}
    for path in paths:
        free = [label for label in sources if label not in assigned]
        if not free:
            takes = f"no further table than {listed(sources)}" if sources else "nothing further"
            raise InputError(
                f"{request.model} takes {takes} after {request.files[0]}.\n"
                f"Leave out {path}, or put it first if it is a sheet."
            )
        grid = request.grids.get(path)
        names = {label_key(path.stem), label_key(path.name)}
        best = max(free, key=lambda label: (sources[label].table.named_in(path, grid), label_key(label) in names))
        assigned[best] = path
    return assigned


def measure_table(
    source: TableSource, path: Path, sheet: Sheet, parts: Mapping[str, PartFiles], request: Request
) -> dict[str, Measured]:
    """By row, for those that the table has."""
    grid = request.grids.get(path)
    key = BY_SAMPLE
    if path == sheet.path:
        matched = source.table.find(path, grid=grid)
    else:
        key = source.key if all(map(sheet.find, source.key)) else BY_SAMPLE
        key = list(map(sheet.column, key))
        matched = source.table.find(path, keyed_sheet(sheet, key), key, grid)
        request.notes.extend(matched.notes)
    whole = source.table.read(matched)
    if blank := whole.names[np.isnan(whole.values).any(axis=0)].tolist():
        request.notes.append(f"Blanks in {path} count as the training median: {listed(blank)}.")
    names = sheet.columns["sample"] if key == BY_SAMPLE else combined_labels(sheet, key)
    name_of = {sample: name for sample, name in names.items() if name in matched.sheet.lines}
    return source.measure(Block.joined([_excerpt(whole, each, parts, name_of) for each in source.excerpts]))


def _excerpt(whole: Block, excerpt: Excerpt, parts: Mapping[str, PartFiles], name_of: Mapping[str, str]) -> Block:
    own: dict[str, str] = {}
    before: dict[str, str] = {}
    for label, files in parts.items():
        if excerpt.part in ("", label):
            own |= {row: name_of[sample] for row, sample in files.files.items() if sample in name_of}
            before |= {row: name_of[sample] for row, sample in files.baselines.items() if sample in name_of}
    if excerpt.reads == "change":
        rows = [row for row in own if before.get(row, own[row]) != own[row]]
        block = whole.rows([own[row] for row in rows]).change_since(whole.rows([before[row] for row in rows]))
    else:
        names = before if excerpt.reads == "baseline" else own
        rows = list(names)
        block = whole.rows(list(names.values()))
    return replace(block, samples=rows).columns(np.array(excerpt.columns, dtype=np.intp))
