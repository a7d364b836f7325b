"""The designs of an analysis whose rows are joined from several files: that of each part, and that of the rows."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from vopo.errors import InputError
from vopo.features.rows import rows_of
from vopo.outcomes.levels import number_levels
from vopo.project.batches import with_named_batches
from vopo.project.config import Settings
from vopo.project.design import Design
from vopo.project.events import event_column
from vopo.project.joining import JoinedFiles, Joining, PartFiles, check_files_agree, join_files
from vopo.project.parts import Part
from vopo.project.problems import Problems
from vopo.project.sheet import Sheet
from vopo.project.tubes import panel_paths, tube_column

Level = TypeVar("Level")


def read_joining(sheet: Sheet, config: Settings, settings: Settings) -> Joining:
    problems = Problems()
    named = {"subject": [settings.get("subject")], "specimen": config["specimen"], "join": settings["join"]}
    columns = {}
    for key, names in named.items():
        with problems.caught(f"{key}: "):
            columns[key] = [sheet.column(name) for name in names if name]
    problems.raise_any()
    subject = next(iter(columns["subject"]), sheet.find("subject") or "sample")
    subject = "" if subject == "sample" else subject
    if not (subject or columns["specimen"]):
        raise InputError(
            f"Nothing in {sheet.path} says which files are one specimen, and so are joined.\n"
            "Add a column named subject, or name the columns that say so at the top of the config: `specimen: [donor]`."
        )
    tube = tube_column(config)
    joining = Joining(
        subject=subject,
        specimen=columns["specimen"] or [subject],
        tube=tube,
        tubes=list(panel_paths(config)),
        join=[column for column in columns["join"] if not tube or column != sheet.column(tube)],
        baseline=settings["baseline"],
    )
    for column in joining.join:
        if column in (sheet.find(settings["outcome"]), *joining.specimen):
            role = "tells specimens apart" if column in joining.specimen else "is the outcome"
            raise InputError(f"join: {column} {role}, so files that differ in it cannot form one row. Remove it.")
    return joining.for_cohort(sheet)


def join_for_analysis(sheet: Sheet, joining: Joining, settings: Settings) -> JoinedFiles:
    """A file with neither an outcome nor a specimen, such as a control's, is no part of any row."""
    telling = [sheet.columns[sheet.column(name)] for name in (settings["outcome"], *joining.specimen)]
    chosen = [sample for sample in sheet.matching(settings["where"], "where") if any(each[sample] for each in telling)]
    joined = join_files(sheet, joining, chosen)
    problems = Problems()
    for column in filter(None, [joining.subject, settings["outcome"], event_column(settings), *settings["covariates"]]):
        with problems.caught():
            check_files_agree(sheet, joined.members, column)
    problems.raise_any()
    return joined


def for_rows(settings: Settings) -> Settings:
    """The settings for a sheet whose files have been chosen, and matched to their baselines."""
    return settings | {"where": {}, "baseline": {}}


def design_part(label: str, files: PartFiles, rows: Design, sheet: Sheet, batch: Sequence[str]) -> Part:
    """The part's files in the place of the rows that have one, with their own batches."""
    row_of = {files.files[row]: row for row in rows.samples if row in files.files}
    samples = sorted(row_of)
    own = [row_of[sample] for sample in samples]
    design = replace(
        rows.take(rows_of(own, rows.samples).tolist()),
        samples=samples,
        baselines=[files.baselines[row] for row in own if files.baselines],
    )
    return Part(label, files.tube, with_named_batches(design, sheet, batch), own)


def with_rows(design: Design, kept: Collection[str], reason: str) -> Design:
    rows = [row for row, name in enumerate(design.samples) if name in kept]
    lost = {reason: len(design.samples) - len(rows)} if len(rows) < len(design.samples) else {}
    return replace(design.take(rows), left_out=design.left_out | lost)


def merge_parts(rows: Design, parts: Sequence[Part]) -> Design:
    """The rows' design, allowing for all that any part must."""
    batches = {part.label: _by_row(part, part.design.batch_columns) for part in parts}
    orders = {part.label: _by_row(part, part.design.orders) for part in parts}
    merged = replace(rows, batch_columns=_merge(batches, rows.samples), orders=_merge(orders, rows.samples))
    allowed_for = {name for part in parts for name in (*part.design.batch_columns, *part.design.orders)}
    baseline_of = {row: name for part in parts for row, name in zip(part.rows, part.design.baselines, strict=False)}
    return replace(
        merged,
        unrelated=sorted({name for part in parts for name in part.design.unrelated} - allowed_for - {*rows.covariates}),
        telling_columns=sorted({name for part in parts for name in part.design.telling_columns}),
        baselines=[baseline_of.get(row, row) for row in rows.samples if baseline_of],
    ).without_constants()


def _by_row(part: Part, columns: Mapping[str, Sequence[Level]]) -> dict[str, dict[str, Level]]:
    return {name: dict(zip(part.rows, levels, strict=True)) for name, levels in columns.items()}


def _merge(by_part: Mapping[str, Mapping[str, dict[str, Level]]], rows: list[str]) -> dict[str, list[Level]]:
    """One column where the parts divide the rows alike, as when a specimen's tubes share a run. Otherwise one each."""
    merged = {}
    for name in dict.fromkeys(name for columns in by_part.values() for name in columns):
        distinct: dict[str, dict[str, Level]] = {}
        own = {label: columns[name] for label, columns in by_part.items() if name in columns}
        for label, level_of in sorted(own.items(), key=lambda pair: -len(pair[1])):
            twin = next((each for each in distinct.values() if _divide_alike(each, level_of)), None)
            if twin is None:
                distinct[label] = dict(level_of)
            else:
                renamed = {level_of[row]: twin[row] for row in level_of.keys() & twin.keys()}
                twin |= {row: renamed.get(level, level) for row, level in level_of.items()}
        # a part that was run in one batch has nothing to allow for
        distinct = {label: level_of for label, level_of in distinct.items() if len(set(level_of.values())) > 1}
        for label, level_of in distinct.items():
            # A level of their own would mark the rows that lack a part, which gives them no batch effect anyway.
            ((commonest, _),) = Counter(level_of.values()).most_common(1)
            merged[f"{name} of {label}" if len(distinct) > 1 else name] = [level_of.get(row, commonest) for row in rows]
    return merged


def _divide_alike(first: Mapping[str, Level], second: Mapping[str, Level]) -> bool:
    shared = [row for row in first if row in second]
    if any(isinstance(level, int | float) for level in first.values()):
        return all(first[row] == second[row] for row in shared)
    return number_levels(map(first.get, shared)).tolist() == number_levels(map(second.get, shared)).tolist()
