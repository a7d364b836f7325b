"""The sample sheet: one row per sample, and whatever is known of each."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import zip_longest
from pathlib import Path

from vopo.errors import InputError, listed, nearest_hint
from vopo.project.grid import Records, name_key, read_records
from vopo.project.numbers import is_missing, is_number
from vopo.project.problems import Problems
from vopo.project.quoting import quoted_list

MOST_SAMPLES = 100_000
CELL_SUFFIXES = (".fcs", ".lmd", ".csv", ".tsv", ".txt")
_SPELLINGS = {
    "sample": ["sample", "sample id", "sample-id", "sample name", "samples"],
    "file": ["file", "file name", "fcs file", "fcs file name", "fcs", "file path", "files"],
}

Filter = dict[str, list[str]]


@dataclass(frozen=True)
class Sheet:
    path: Path
    columns: dict[str, dict[str, str]]
    """Each column's text by sample. There is always a column `sample`."""
    lines: dict[str, int]
    separator: str = ""

    @property
    def samples(self) -> list[str]:
        return sorted(self.lines)

    def without(self, samples: Collection[str]) -> "Sheet":
        lines = {sample: line for sample, line in self.lines.items() if sample not in samples}
        columns = {name: {sample: texts[sample] for sample in lines} for name, texts in self.columns.items()}
        return replace(self, columns=columns, lines=lines)

    def only(self, samples: Iterable[str]) -> "Sheet":
        return self.without(self.lines.keys() - samples)

    def find(self, name: str) -> str | None:
        """The sheet's spelling of a column's name."""
        if name in self.columns:
            return name
        spellings = {name_key(other): role for role in _SPELLINGS.keys() & self.columns for other in _SPELLINGS[role]}
        return (spellings | {name_key(column): column for column in self.columns}).get(name_key(name))

    def column(self, name: str) -> str:
        if column := self.find(name):
            return column
        hint = _list_hint(name, self.find) or nearest_hint(name, self.columns)
        hint = hint or f" Its columns are {listed(self.columns, 20)}."
        remedy = "" if name.isascii() else "\nIf its letters are garbled here, save it as CSV UTF-8 or xlsx."
        raise InputError(f'{self.path} has no column named "{name}".{hint}{remedy}')

    def labels(self, name: str) -> dict[str, str]:
        """A column by sample, with each label in its commonest spelling."""
        texts = self.columns[self.column(name)]
        counts = Counter(texts.values())
        spelling: dict[str, str] = {}
        for text in sorted(counts, key=lambda text: (-counts[text], len(text), text)):
            spelling.setdefault(label_key(text), " ".join(text.split()))
        return {sample: spelling[label_key(texts[sample])] for sample in self.samples}

    def matching(self, conditions: Filter, setting: str) -> list[str]:
        """The samples with one of the listed values in every column. `setting` is the config's key, for errors."""
        samples = self.samples
        problems = Problems()
        for name, values in conditions.items():
            with problems.caught(f"{setting}: "):
                labels = self.labels(name)
                wanted = set(map(label_key, values))
                samples = [sample for sample in samples if label_key(labels[sample]) in wanted]
                self._check_occur(values, name, sorted(set(labels.values())))
        problems.raise_any()
        if not samples:
            raise InputError(f"{setting}: no row of {self.path} meets all of its conditions at once. Drop one.")
        return samples

    def place(self, samples: Iterable[str]) -> str:
        """The file and rows, to begin a message with."""
        lines = sorted(self.lines[sample] for sample in samples)
        noun = "rows" if len(lines) > 1 else "row"
        return f"{self.path}, {noun} {listed(lines)}"

    def _check_occur(self, values: list[str], name: str, present: list[str]) -> None:
        keys = set(map(label_key, present))
        if absent := [value for value in values if label_key(value) not in keys]:
            hint = _list_hint(absent[0], lambda part: label_key(part) in keys) or nearest_hint(absent[0], present)
            raise InputError(
                f'no row of {self.path} has "{listed(absent)}" as its {name}. '
                f"The values there are {listed(filter(None, present), 12)}.{hint}"
            )


def _list_hint(text: str, is_known: Callable[[str], object]) -> str:
    """Without brackets, YAML takes `age, sex` for one name."""
    for separator in ("[,;]", r"\s"):
        parts = list(filter(None, map(str.strip, re.split(separator, text))))
        if len(parts) > 1 and all(map(is_known, parts)):
            return f" A list needs brackets and commas: {quoted_list(parts)}."
    return ""


@lru_cache(MOST_SAMPLES)
def label_key(label: str) -> str:
    """What a label has in common with its other spellings: `Non responder` and `nonresponder`, `1.0` and `1`."""
    key = "".join(unicodedata.normalize("NFKC", label).casefold().split())
    return re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", key)


def without_suffix(file: str) -> str:
    stem, dot, suffix = file.rpartition(".")
    return stem if dot + suffix.lower() in CELL_SUFFIXES else file


def file_stem(file: str) -> str:
    return without_suffix(re.split(r"[/\\]", file)[-1])


def file_folders(file: str) -> list[str]:
    """The folders in a path as it was typed, the nearest first."""
    return [part.rstrip(":") for part in reversed(re.split(r"[/\\]", file)[:-1]) if part.strip(".")]


def names_of_files(files: list[str]) -> list[str]:
    """A sample name for each file: its stem, after just those folders that tell it from its namesakes."""
    names = [file_stem(file) for file in files]
    namesakes = defaultdict(list)
    for row, name in enumerate(names):
        namesakes[label_key(name)].append(row)
    for rows in namesakes.values():
        for folders in zip_longest(*(file_folders(files[row]) for row in rows), fillvalue=""):
            shorter = [names[row] for row in rows]
            longer = [f"{folder}/{name}" if folder else name for folder, name in zip(folders, shorter, strict=True)]
            if len(set(map(str.casefold, longer))) > len(set(map(str.casefold, shorter))):
                for row, name in zip(rows, longer, strict=True):
                    names[row] = name
    return names


def read_sheet(path: Path, names: Iterable[str] = ()) -> Sheet:
    """Given the files' `names`, the column that holds them may have any header."""
    records = read_records(path, [*_SPELLINGS["sample"], *_SPELLINGS["file"], "subject"])
    records = _without_totals(records)
    if not records.rows:
        raise InputError(f"{path} has a header but no samples. Add a row for each.")
    if len(records.rows) > MOST_SAMPLES:
        raise InputError(f"{path} has {len(records.rows)} rows, and the limit is {MOST_SAMPLES}. Is it a sample sheet?")
    columns = {column: [row[column] for row in records.rows] for column in records.columns}
    for role, spellings in _SPELLINGS.items():
        if found := next((spelling for spelling in spellings if spelling in columns), None):
            columns[role] = columns.pop(found)
    if "file" not in columns and (files := _column_of_files(columns, names)):
        columns["file"] = files
    if "sample" not in columns and "file" not in columns:
        if len(columns) == 1 and " " in records.columns[0]:
            raise InputError(f'{path} has one column, "{records.columns[0]}". Put tabs or commas between its columns.')
        raise InputError(
            f"{path} has no column named sample or file; its columns are {listed(columns, 12)}.\n"
            "Give one of those names to the column that identifies each sample."
        )
    samples = _sample_names(columns, len(records.rows))
    _check_names(path, samples, records.lines)
    by_sample = {
        name: dict(zip(samples, texts, strict=True)) for name, texts in (columns | {"sample": samples}).items()
    }
    return Sheet(path, by_sample, dict(zip(samples, records.lines, strict=True)), records.separator)


def _without_totals(records: Records) -> Records:
    """A spreadsheet may end with rows that hold only a word such as Total, and numbers."""
    first_cells = [row[records.columns[0]] for row in records.rows]
    if len(set(first_cells)) < len(first_cells) and records.columns[0] != "subject":
        return records  # the word may be a label, as in total against sorted cells
    end = len(records.rows)
    while end and _is_totals_row(*records.rows[end - 1].values()):
        end -= 1
    return replace(records, rows=records.rows[:end], lines=records.lines[:end])


def _is_totals_row(first: str, *others: str) -> bool:
    is_labelled = name_key(first).rstrip(":") in ("total", "sum", "mean", "average")
    return is_labelled and all(is_number(cell) or is_missing(cell) for cell in others)


def _column_of_files(columns: dict[str, list[str]], names: Iterable[str]) -> list[str]:
    """The one column that mostly holds these names. Row numbers would fit 1.fcs and 2.fcs by chance."""
    keys = {label_key(file_stem(name)) for name in names}
    fitting = {
        tuple(texts)
        for texts in columns.values()
        if 2 * len(keys.intersection(label_key(file_stem(text)) for text in texts)) > len(texts)
        and (texts is columns.get("sample") or texts != [str(row + 1) for row in range(len(texts))])
    }
    return list(fitting.pop()) if len(fitting) == 1 else []


def _sample_names(columns: dict[str, list[str]], count: int) -> list[str]:
    """A sample with no name takes its file's."""
    blanks = [""] * count
    typed = columns.get("sample", blanks)
    by_file = names_of_files(columns.get("file", blanks))
    return [" ".join(name.split()) or fallback for name, fallback in zip(typed, by_file, strict=True)]


def _check_names(path: Path, samples: list[str], lines: list[int]) -> None:
    rows = defaultdict(list)
    for sample, line in zip(samples, lines, strict=True):
        rows[sample.casefold()].append(line)
    problems = Problems()
    if unnamed := rows.pop("", None):
        problems.append(f"{path}, row {listed(unnamed)}: there is no sample name. Add one, or delete the row.")
    repeated = {sample.casefold(): sample for sample in samples if len(rows.get(sample.casefold(), [])) > 1}
    if repeated:
        places = listed(f'"{sample}" (rows {listed(rows[key])})' for key, sample in repeated.items())
        problems.append(
            f"{path}: a sample name is repeated: {places}.\n"
            "Give each row its own name. Samples from one person share a value in a column named subject."
        )
    problems.raise_any()
