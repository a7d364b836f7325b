"""The check of one analysis, which adds its design to the project."""

from dataclasses import replace
from pathlib import Path

from vopo.errors import InputError, listed
from vopo.evaluation.acquisition import with_acquisition
from vopo.planning.checked import CheckedProject
from vopo.planning.joined import design_joined
from vopo.planning.minimum import check_enough_are_left, without_too_small
from vopo.planning.stops import Evidence, check_stops
from vopo.project.analysis import design_analysis, design_holdout, differentiation_samples
from vopo.project.config import Settings, typed_path
from vopo.project.correction import allowing_for_batch, check_outcome_survives, without_references
from vopo.project.design import Design
from vopo.project.joined_design import for_rows, read_joining
from vopo.project.joining import PartFiles
from vopo.project.panel import state_columns
from vopo.project.parts import CELLS, TABLE, Part
from vopo.project.problems import Problems
from vopo.project.sheet import Sheet
from vopo.project.summary import design_notes
from vopo.project.tubes import panel_paths, tube_column
from vopo.tables import table as gated
from vopo.tables.joined import JoinedTable, read_joined_tables
from vopo.tables.keys import BY_SAMPLE, choose_key, keyed_sheet
from vopo.tables.leaks import check_no_leak
from vopo.tables.matching import Matched, match_table


def add_analysis(project: CheckedProject, directory: Path, name: str) -> None:
    settings = project.config["analyses"][name]
    if "table" in settings and (project.sheet or "samples" not in project.config):
        _add_table_analysis(project, directory, name)
    elif "table" not in settings and project.sheet:
        _add_cell_analysis(project, directory, without_references(project.sheet, project.batch_layout), name)


def read_holdout(sheet: Sheet, conditions: dict[str, list[str]]) -> list[str]:
    holdout = sheet.matching(conditions, "holdout") if conditions else []
    if holdout == sheet.samples:
        raise InputError(f"holdout: every row of {sheet.path} is held out, so nothing is left to train on.")
    return holdout


def check_settings_apply(project: CheckedProject, name: str) -> None:
    settings = project.config["analyses"][name]
    if "table" in settings:
        if settings["join"]:
            raise InputError(
                "`join` is for FCS files. Give the table a row per specimen, or list more under `with_tables`."
            )
        return
    if "denominator" in settings and not settings["with_tables"]:
        raise InputError("`denominator` is for a table of counts. Add `table`, or remove it.")
    for key in ("exclude", "include"):
        if settings.get(key) and not settings["with_tables"]:
            raise InputError(
                f"`{key}` is for columns of a table. Choose samples with `where`, and markers in the panel."
            )
    used = project.panels.keys() & ({part.source for part in project.parts.get(name, [])} or project.panels.keys())
    stateless = sorted(tube for tube in used if not state_columns(project.panels[tube]))
    if "functional" not in settings["features"] or not stateless:
        return
    if len(stateless) == len(used):
        panels = listed(map(panel_paths(project.config).get, stateless))
        raise InputError(
            f"features: functional features are means of state markers, and {panels} has none.\n"
            "Set the role of those markers to state, or use `features: frequency`."
        )
    project.notes.append(
        f"Analysis {name}: the tube {listed(stateless)} has no state markers, so gives its frequencies."
    )


def _add_cell_analysis(project: CheckedProject, directory: Path, sheet: Sheet, name: str) -> None:
    settings = _with_project_settings(project, name, sheet)
    if tube_column(project.config) and len(project.tubes) < len(panel_paths(project.config)):
        return  # a tube has a problem of its own, which is reported
    chosen = set(sheet.matching(settings["where"], "where"))
    tubes = [tube for tube, own in project.tubes.items() if not chosen.isdisjoint(own.sheet.samples)]
    if len(tubes) > 1 or settings["join"]:
        _add_joined(project, sheet, name, settings)
    else:
        _add_files(project, sheet, name, settings, next(iter(tubes), CELLS))
    for part in project.parts[name]:
        _add_notes(project, sheet, part.design)
    project.differentiation_samples[name] = [
        sample
        for part in project.parts[name]
        for sample in differentiation_samples(sheet, settings["differentiation"], part.design)
    ]
    _add_joined_tables(project, directory, sheet, name)


def _add_files(project: CheckedProject, sheet: Sheet, name: str, settings: Settings, tube: str) -> None:
    """Each file of one tube is a row."""
    if tube in project.tubes:
        sheet = sheet.only(project.tubes[tube].sheet.samples)
    holdout = _whole_holdout(project)
    design = without_too_small(design_analysis(sheet, settings, holdout), project.too_small)
    check_enough_are_left(design)
    label = tube if len(project.tubes) > 1 else CELLS
    part = _complete(project, sheet, project.config["analyses"][name], Part(label, tube, design, design.samples))
    project.designs[name] = part.design
    project.parts[name] = [part]
    held = design_holdout(sheet, settings, holdout, design)
    if held and (held := without_too_small(held, project.too_small)).samples:
        project.holdout_designs[name] = held
    project.held_rows[name] = sorted(set(project.holdout).intersection(sheet.samples))
    project.part_files[name] = {label: _own_files(tube, [design, *([held] if held else [])], project.held_rows[name])}


def _add_joined(project: CheckedProject, sheet: Sheet, name: str, settings: Settings) -> None:
    def complete(part: Part) -> Part:
        own = sheet.only(part.design.used_samples)
        return _complete(project, own, for_rows(project.config["analyses"][name]), part)

    joining = read_joining(sheet, project.config, settings)
    joined = design_joined(sheet, joining, settings, _whole_holdout(project), project.too_small, complete)
    project.joinings[name] = joining
    project.designs[name] = joined.design
    project.parts[name] = joined.parts
    project.part_files[name] = joined.files
    project.held_rows[name] = joined.held_rows
    if joined.holdout:
        project.holdout_designs[name] = joined.holdout
    project.notes.extend(f"Analysis {name}: {note}" for note in joined.notes)


def _complete(project: CheckedProject, sheet: Sheet, settings: Settings, part: Part) -> Part:
    """With what its files say of their acquisition, once it has passed the stops."""
    check_outcome_survives(
        part.design, project.tubes[part.source].batch_layout if project.tubes else project.batch_layout
    )
    files = project.surveyed
    reading = (lambda sample: files[sample].reading) if files.keys() >= sheet.lines.keys() else None
    design = check_stops(
        Evidence.of_files(sheet, project.files, reading), settings, _with_what_counts(project, part.design)
    )
    return replace(part, design=design)


def _add_table_analysis(project: CheckedProject, directory: Path, name: str) -> None:
    settings = project.config["analyses"][name]
    path = typed_path(directory, settings["table"])
    whole = project.sheet
    key = BY_SAMPLE
    if whole and tube_column(project.config):  # its rows are likelier to be specimens than files
        key = choose_key(path, whole, settings.get("subject", "subject"), project.config["specimen"])
        whole = keyed_sheet(without_references(whole, project.batch_layout), key)
    matched = match_table(path, settings, whole, _naming_columns(project), directory, key=key)
    project.table_sheets[name] = matched.sheet
    holdout = read_holdout(whole or matched.sheet, project.config["holdout"])
    problems = Problems()
    with problems.caught():
        project.tables[name] = gated.interpret(path, matched, settings)
    with problems.caught():
        sheet = without_references(matched.sheet, project.batch_layout)
        allowing = _with_project_settings(project, name, sheet)
        design = _with_what_counts(project, design_analysis(sheet, allowing, holdout))
        project.designs[name] = check_stops(replace(Evidence.of_table(matched), sheet=sheet), settings, design)
        _add_notes(project, sheet, project.designs[name])
        check_no_leak(path, matched, project.designs[name])
        if held := design_holdout(sheet, allowing, holdout, design):
            project.holdout_designs[name] = held
        project.held_rows[name] = sorted(set(holdout).intersection(sheet.samples))
        project.part_files[name] = {TABLE: _own_files("", [design, *([held] if held else [])], project.held_rows[name])}
        _add_joined_tables(project, directory, sheet, name, matched)
    problems.raise_any()


def _add_joined_tables(
    project: CheckedProject, directory: Path, sheet: Sheet, name: str, own: Matched | None = None
) -> None:
    settings = project.config["analyses"][name]
    if not settings["with_tables"]:
        return
    tables = read_joined_tables(
        [typed_path(directory, text) for text in settings["with_tables"]],
        settings,
        _naming_columns(project),
        sheet,
        project.config["specimen"],
        project.part_files[name],
        project.designs[name],
        directory,
        own,
    )
    labelled: dict[str, JoinedTable] = {}
    for number, (path, table) in enumerate(tables.items(), start=1):
        taken = {*project.part_files[name], *labelled}
        labelled[next(each for each in (path.stem, path.name, f"{path.stem} {number}") if each not in taken)] = table
    project.joined_tables[name] = labelled


def _with_project_settings(project: CheckedProject, name: str, sheet: Sheet) -> Settings:
    """The analysis's own, with what the whole project says of batches and specimens."""
    settings = project.config["analyses"][name] | {"specimen": project.config["specimen"]}
    return allowing_for_batch(settings, sheet, project.batch_layout)


def _own_files(tube: str, designs: list[Design], held: list[str]) -> PartFiles:
    """Where each row is named for its sample."""
    baselines = {row: sample for each in designs for row, sample in zip(each.samples, each.baselines, strict=False)}
    rows = [*(row for each in designs for row in each.samples), *([] if baselines else held)]
    return PartFiles(tube, {row: row for row in rows}, baselines)


def _naming_columns(project: CheckedProject) -> list[Settings]:
    """All settings that name columns, which are then no table's variables."""
    return [*project.config["analyses"].values(), {"where": project.config["holdout"]}]


def _whole_holdout(project: CheckedProject) -> list[str]:
    """With any samples that are too small, which must not fall to the training side."""
    if project.too_small and project.sheet:
        return read_holdout(project.sheet, project.config["holdout"])
    return project.holdout


def _with_what_counts(project: CheckedProject, design: Design) -> Design:
    """Less its constant columns, and with what the files say of their acquisition."""
    design = design.without_constants()
    files = project.surveyed
    if not files.keys() >= {*design.samples, *design.baselines}:
        return design
    dates = {sample: file.date for sample, file in files.items()}
    return with_acquisition(design, dates, {sample: file.instrument for sample, file in files.items()})


def _add_notes(project: CheckedProject, sheet: Sheet, design: Design) -> None:
    project.notes.extend([note for note in design_notes(sheet, design) if note not in project.notes])
