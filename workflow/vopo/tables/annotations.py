"""Matching a table's rows to the sheet, and telling what is known of a sample from what was measured in it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from vopo.errors import InputError, listed, nearest_hint
from vopo.project.config import Settings
from vopo.project.grid import name_key
from vopo.project.numbers import is_missing, is_number
from vopo.project.sheet import Sheet, file_stem, label_key, without_suffix
from vopo.project.subjects import subject_like_columns
from vopo.tables.layout import Layout, read_layout

_DESCRIPTIVE = re.compile(
    r"(sample|specimen|file|tube|well|plate|batch|run|visit|group|replicate|row)(id|no|number|name)?"
    r"|index|#|no|nr|number|code|barcode|id|age(\(?years\)?)?|sex|gender|bmi|weight|height|dose|cohort|site|date|year|week|day|time(point)?"
)
_ID = re.compile(r"[\s_.-](?i:id)$|[a-z]I[Dd]$")  # but not Myeloid


@dataclass(frozen=True)
class Matched:
    """The samples that have values, in order of name."""

    sheet: Sheet
    """The sheet's rows for them, completed with the table's descriptive columns."""
    measured: dict[str, list[str]]
    separator: str
    notes: list[str]


def match_table(path: Path, settings: Settings, sheet: Sheet | None, others: Iterable[Settings] = ()) -> Matched:
    """`others` are the project's other analyses, whose outcomes are no variables of this one either."""
    sample_of = _sample_finder(sheet) if sheet else None
    layout = read_layout(path, sample_of, settings.get("outcome", ""))
    reserved = {name_key(name) for each in [settings, *others] for name in _named_columns(each)}
    reserved |= set(map(name_key, sheet.columns if sheet else []))
    descriptive = _descriptive_columns(path, layout.columns, reserved)
    measured = {name: cells for name, cells in layout.columns.items() if name not in descriptive}
    filled = [row for row in range(len(layout.names)) if not all(is_missing(c[row]) for c in measured.values())]
    if not filled:
        raise InputError(f"{path} has no numbers to analyse. Is it the table of gated populations?")
    samples = [(sample_of or without_suffix)(name) for name in layout.names]
    rows = _rows_by_sample(path, samples, filled)
    strangers = [layout.names[row] for row in filled if not samples[row]]
    joined = _join(path, sheet, rows, layout, descriptive)
    measured = {name: [cells[row] for row in rows.values()] for name, cells in measured.items()}
    echoes = _echoes_of_outcome(joined, settings, measured)
    left_out = {
        "as they hold no values": [name for row, name in enumerate(layout.names) if row not in filled],
        "as the sheet doesn't have them": strangers,
        "as only the sheet has them": _absent(path, sheet, settings, samples, strangers) if sheet else [],
    }
    notes = [f"Samples are its {'columns' if layout.turned else 'rows'}."]
    notes += [f"Left out, {reason}: {listed(names)}." for reason, names in left_out.items() if names]
    notes += [f"Not variables, as they describe the samples: {listed(descriptive, 12)}."] * bool(descriptive)
    notes += [f"Not variables, as they repeat the outcome: {listed(echoes)}."] * bool(echoes)
    return Matched(joined, {name: measured[name] for name in measured if name not in echoes}, layout.separator, notes)


def _sample_finder(sheet: Sheet) -> Callable[[str], str | None]:
    """A table may name a sample by its name or its file, with or without the extension."""
    spellings = [sheet.columns["sample"], sheet.columns.get("file", {})]
    exact = {name: sample for column in reversed(spellings) for sample, name in column.items() if name}
    pairs = {(label_key(file_stem(name)), sample) for name, sample in exact.items()}
    owners = Counter(key for key, _ in pairs)
    loose = {key: sample for key, sample in pairs if owners[key] == 1}
    return lambda name: exact.get(name) or exact.get(without_suffix(name)) or loose.get(label_key(file_stem(name)))


def _named_columns(settings: Settings) -> list[str]:
    single = [settings[key] for key in ("outcome", "subject", "batch") if key in settings]
    return [*single, *(name for key in ("covariates", "where", "baseline") for name in settings.get(key, []))]


def _descriptive_columns(path: Path, columns: dict[str, list[str]], reserved: set[str]) -> list[str]:
    first_values = {name: {"": cells[0]} for name, cells in columns.items()}
    reserved = reserved | set(map(name_key, subject_like_columns(Sheet(path, first_values, {}))))
    return [
        name
        for name, cells in columns.items()
        if name_key(name) in reserved
        or _DESCRIPTIVE.fullmatch(name_key(name))
        or _ID.search(name)
        or _is_mostly_words(cells)
    ]


def _is_mostly_words(cells: list[str]) -> bool:
    kinds = [is_number(cell) or cell[0] in "<>" for cell in cells if not is_missing(cell)]
    return 2 * sum(kinds) < len(kinds)


def _rows_by_sample(path: Path, samples: list[str | None], filled: list[int]) -> dict[str, int]:
    named = sorted((sample, row) for row in filled if (sample := samples[row]))
    if repeated := [sample for sample, count in Counter(sample for sample, _ in named).items() if count > 1]:
        raise InputError(f"{path} has the sample {listed(repeated)} more than once. Rename or delete all but one.")
    if not named:
        raise InputError(f"{path} has no values for any of the sheet's samples. Is it the table you meant?")
    return dict(named)


def _join(path: Path, sheet: Sheet | None, rows: dict[str, int], layout: Layout, descriptive: list[str]) -> Sheet:
    extra = {name: layout.columns[name] for name in descriptive}
    if layout.name_header:
        extra[layout.name_header] = layout.names
    own = {name: {sample: cells[row] for sample, row in rows.items()} for name, cells in extra.items()}
    if not sheet:
        lines = {sample: layout.places[row] for sample, row in rows.items()}
        return Sheet(path, own | {"sample": {sample: sample for sample in rows}}, lines, layout.separator)
    columns = {name: {sample: texts[sample] for sample in rows} for name, texts in sheet.columns.items()}
    columns |= {name: texts for name, texts in own.items() if not sheet.find(name)}
    return Sheet(sheet.path, columns, {sample: sheet.lines[sample] for sample in rows}, sheet.separator)


def _echoes_of_outcome(sheet: Sheet, settings: Settings, measured: dict[str, list[str]]) -> list[str]:
    """Columns that are the outcome under another name: the same numbers, or a code for each class."""
    if not sheet.find(settings.get("outcome", "")):
        return []
    labels = list(map(label_key, sheet.labels(settings["outcome"]).values()))

    def echoes(cells: list[str]) -> bool:
        pairs = {(cell, label) for cell, label in zip(cells, labels, strict=True) if label}
        codes = len({cell for cell, _ in pairs}) == len(set(labels) - {""}) == len(pairs) <= len(labels) / 2
        return codes or all(label_key(cell) == label for cell, label in pairs)

    return [name for name, cells in measured.items() if any(labels) and echoes(cells)]


def _absent(path: Path, sheet: Sheet, settings: Settings, found: list[str | None], strangers: list[str]) -> list[str]:
    """The sheet's samples that the analysis wants and the table lacks. Beside strangers, they suggest a slip."""
    conditions = {name: values for name, values in settings.get("where", {}).items() if sheet.find(name)}
    outcomes = sheet.columns[sheet.find(settings.get("outcome", "")) or "sample"]
    present = set(found)
    absent = [sample for sample in sheet.matching(conditions, "where") if outcomes[sample] and sample not in present]
    if absent and strangers:
        raise InputError(
            f"{sheet.place(absent)}: {listed(absent)} is not in {path}, which has {listed(strangers)} that the sheet "
            f"lacks.{nearest_hint(absent[0], strangers)}\n"
            "Spell each name alike in both, or blank the outcome of a sample that was not gated."
        )
    return absent
