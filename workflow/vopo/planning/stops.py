"""What an analysis must be told before it runs, because without it noise would pass for a signal."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from vopo.arrays import Matrix, Vector
from vopo.cells.events import read_header
from vopo.cells.load import load_cells
from vopo.cells.reading import Reading
from vopo.errors import InputError, listed
from vopo.evaluation.likeness import Profile, stems_of_subjects
from vopo.outcomes.quantity import Quantity
from vopo.project.config import Settings
from vopo.project.design import Design
from vopo.project.events import event_column, events_beside
from vopo.project.handling import Nature, SplittingColumn, names_handling, splitting_columns
from vopo.project.quoting import quoted, quoted_list
from vopo.project.sheet import Sheet, file_stem, without_suffix
from vopo.project.stems import common_parts, possible_stems
from vopo.project.summary import counted
from vopo.tables.matching import Matched

PROFILED_EVENTS = 2000
_SAMPLES_PER_KNOWN_BATCH = 6


@dataclass(frozen=True)
class Remedy:
    """What `vopo init` writes, where there is no doubt about it."""

    key: str
    column: str
    reason: str
    new_column: dict[str, str] = field(default_factory=dict)
    """By sample, if the sheet lacks the column."""

    def describe(self) -> str:
        if self.new_column:
            return f"A column {self.column} was drawn from the names, as {self.reason}. Check it in the sheet."
        undo = "write `event: none` if no time is censored" if self.key == "event" else "if it does not, use `harmless`"
        return f"Wrote `{self.key}: {quoted(self.column)}`, as {self.reason}; {undo}."


@dataclass(frozen=True)
class Stop:
    problem: str
    remedy: Remedy | None = None


@dataclass(frozen=True)
class Evidence:
    """What is known of an analysis's samples, beside its design."""

    sheet: Sheet
    profile: Profile
    codes: dict[str, dict[str, str]] = field(default_factory=dict)
    """A table's columns of a few numbers, which its sheet has only once a setting names them."""

    @classmethod
    def of_files(cls, sheet: Sheet, files: Mapping[str, Path], reading: Callable[[str], Reading] | None) -> Self:
        """Without a `reading`, as when the files have problems of their own, no two samples are alike."""
        if not reading:
            return cls(sheet, lambda sample: np.zeros(1))
        return cls(sheet, cache(lambda sample: _profile_of_file(files[sample], reading(sample))))

    @classmethod
    def of_table(cls, table: Matched) -> Self:
        samples = list(table.sheet.lines)
        rows = cache(lambda: dict(zip(samples, np.column_stack([*table.numbers.values()]), strict=True)))
        return cls(table.sheet, lambda sample: rows()[sample], table.codes)

    def sheet_with(self, wanted: Callable[[str], bool]) -> Sheet:
        """With the columns of codes whose names are wanted."""
        codes = {name: texts for name, texts in self.codes.items() if wanted(name)}
        return replace(self.sheet, columns=codes | self.sheet.columns)


def check_stops(evidence: Evidence, settings: Settings, design: Design) -> Design:
    """The design, with the columns that are worth a caution and not a stop."""
    columns = _unnamed_columns(evidence, settings, design)
    if stops := list(_stops(evidence, settings, design, columns)):
        raise InputError(*(stop.problem for stop in stops))
    telling = [column.name for column in columns if column.nature is Nature.TRAIT]
    return replace(design, telling_columns=telling)


def find_remedies(evidence: Evidence, settings: Settings, design: Design) -> list[Remedy]:
    stops = _stops(evidence, settings, design, _unnamed_columns(evidence, settings, design))
    return [stop.remedy for stop in stops if stop.remedy]


def _stops(evidence: Evidence, settings: Settings, design: Design, columns: list[SplittingColumn]) -> Iterator[Stop]:
    if "event" not in settings and isinstance(design.outcomes, Quantity):
        yield from _censoring(evidence.sheet_with(lambda name: True), design)
    if "subject" not in settings and not evidence.sheet.find("subject"):
        yield from _repeated_subjects(evidence, settings, design)
    for column in columns:
        if column.nature is not Nature.TRAIT:
            yield _handling(evidence.sheet, settings, design, column)


def _censoring(sheet: Sheet, design: Design) -> Iterator[Stop]:
    time = design.outcome
    events = events_beside(sheet, time, design.samples)
    if not events:
        return
    remedy = None
    if len(events) == 1:
        remedy = Remedy("event", events[0], f"{time} looks like a time, and {events[0]} like its event")
    yield Stop(
        f"{sheet.path}: {time} looks like a time to an event, and {' or '.join(events)} like whether the event was "
        "seen.\nAs a plain quantity, it would be predicted by whatever goes with the length of follow-up. Add "
        f"{' or '.join(f'`event: {quoted(event)}`' for event in events)} to the analysis; or, if no time is censored, "
        "`event: none`.",
        remedy,
    )


def _repeated_subjects(evidence: Evidence, settings: Settings, design: Design) -> Iterator[Stop]:
    """Holdout samples count too, since a subject must not be on both sides of that either."""
    sheet = evidence.sheet
    samples = [sample for sample in sheet.matching(settings["where"], "where") if sheet.columns[design.outcome][sample]]
    names = {sample: without_suffix(sample) for sample in sheet.samples}
    files = {sample: file_stem(sheet.columns.get("file", names)[sample]) or sample for sample in names}
    spellings = [names] if files == names else [files, names]
    readings = [stems for spelling in spellings for stems in possible_stems(spelling, samples)]
    if not readings:
        return
    stems = stems_of_subjects(readings, evidence.profile, _known_of_samples(sheet, design, files, samples))
    if not stems:
        return
    first = stems.groups[0]
    reason = (
        f"{len(stems.groups):,} sets of samples, such as {listed((stems.names[sample] for sample in first), 3)}, "
        "share a part of their names and are unusually alike"
    )
    yield Stop(
        f"{sheet.place(first)}: {reason}, but the analysis names no `subject`.\n"
        "One subject's samples would be used both to train and to test, which inflates the result. Add a column named "
        f"subject that says whose sample each is ({stems.stem(first[0])} for those); or, if these really are different "
        "subjects, add `subject: sample` to the analysis.",
        Remedy("subject", "subject", reason, {sample: stems.stem(sample) for sample in names}),
    )


def _known_of_samples(
    sheet: Sheet, design: Design, files: dict[str, str], samples: list[str]
) -> dict[str, tuple[str | None, ...]]:
    """What makes different subjects alike: their class, and their batches whether or not they are named."""
    columns = [dict(zip(design.samples, levels, strict=True)) for levels in design.batch_columns.values()]
    if design.outcomes.class_sizes():
        columns.append(sheet.labels(design.outcome))
    for labels in map(sheet.labels, filter(names_handling, sheet.columns)):
        if _SAMPLES_PER_KNOWN_BATCH * len({labels[sample] for sample in samples}) <= len(samples):
            columns.append(labels)
    columns += common_parts(files)
    return {sample: tuple(column.get(sample) for column in columns) for sample in samples}


def _unnamed_columns(evidence: Evidence, settings: Settings, design: Design) -> list[SplittingColumn]:
    sheet = evidence.sheet_with(names_handling)
    names = [settings["outcome"], event_column(settings), settings.get("subject", "subject"), "sample", "file"]
    names += [name for key in ("batch", "covariates", "harmless") for name in settings[key]]
    return list(splitting_columns(sheet, design, {sheet.find(name) or name for name in filter(None, names)}))


def _handling(sheet: Sheet, settings: Settings, design: Design, column: SplittingColumn) -> Stop:
    name = column.name
    what = "the classes" if design.outcomes.class_sizes() else "high from low values"
    but = f" but for {counted(column.exceptions, 'subject')}" if column.exceptions else ""
    reason = f"the column {name} splits {what} of {design.outcome}{but}"
    key = "covariates" if column.is_number else "batch"

    def with_it(key: str) -> str:
        return f"`{key}: {quoted_list([*settings[key], name])}`"

    return Stop(
        f"{sheet.path}: {reason}, and the analysis does not name it.\n"
        f"If it says how, when or where the samples were handled, the cells may show that and not {design.outcome}: "
        f"write {with_it(key)} in the analysis. If it cannot have changed what was measured, or only follows from "
        f"{design.outcome}, write {with_it('harmless')}.",
        Remedy(key, name, f"{reason}, and may describe handling") if column.nature is Nature.HANDLING else None,
    )


def _profile_of_file(path: Path, reading: Reading) -> Vector:
    first = np.arange(min(read_header(path).events, PROFILED_EVENTS))
    return profile_of_cells(load_cells(path, reading, first).values)


def profile_of_cells(cells: Matrix) -> Vector:
    """Each marker's mean and spread."""
    if not len(cells):
        return np.full(2 * cells.shape[1], np.nan)
    return np.concatenate([cells.mean(axis=0), cells.std(axis=0)])
