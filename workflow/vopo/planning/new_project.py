"""A new project, drafted in memory from FCS files, a gated table or a recipe, and then written all or nothing."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from vopo.cells.draft import Draft, draft_panel
from vopo.cells.events import read_header
from vopo.cells.reading import Reading, plan_reading
from vopo.errors import InputError, listed, nearest_hint
from vopo.files import write_text
from vopo.planning.new_config import CORRECTION_LINE, PANEL_LINE, SHEET_LINE, cell_lines, config_text, tube_lines
from vopo.planning.new_gates import draft_gates
from vopo.planning.new_tubes import (
    NewTubes,
    find_rows,
    find_tubes,
    samples_with,
    specimens_from_names,
    stimulation_columns,
)
from vopo.planning.recipes import recipe_folder
from vopo.planning.stops import Evidence, find_remedies
from vopo.project.analysis import design_analysis
from vopo.project.config import Settings, from_project, with_analysis_defaults
from vopo.project.events import event_column
from vopo.project.folder import cell_files, match_files, name_files
from vopo.project.grid import read_grid, write_records
from vopo.project.guesses import guess_batch, guess_outcome, guess_subject, outcome_candidates, times_to
from vopo.project.numbers import with_decimal_points
from vopo.project.outcome import is_mostly_numbers
from vopo.project.panel import write_panel
from vopo.project.parts import CELLS
from vopo.project.quoting import quoted
from vopo.project.sample_files import file_text, readable
from vopo.project.sheet import Sheet, read_sheet
from vopo.project.subjects import subject_like_columns
from vopo.project.summary import counted
from vopo.tables.matching import match_table
from vopo.tables.table import guess_denominator
from vopo.workspaces.workspace import is_workspace

_FILES = ("config.yaml", "samples.tsv", "panel.tsv", "downloads.tsv")


@dataclass(frozen=True)
class NewProject:
    writers: dict[str, Callable[[Path], None]] = field(default_factory=dict)
    """How to write each file of DIR/config/."""
    decisions: list[str] = field(default_factory=list)
    to_fill_in: list[str] = field(default_factory=list)
    """The sheet's columns that are left blank for the user."""


def refuse_to_overwrite(directory: Path) -> None:
    paths = [directory / "config" / name for name in _FILES] + sorted(directory.glob("config/panel_*.tsv"))
    if taken := [path for path in paths if path.exists() or path.is_symlink()]:
        raise InputError(f"{taken[0]} already exists, and vopo init never overwrites. Move it, or name a new folder.")


def write_project(directory: Path, project: NewProject) -> None:
    folder = directory / "config"
    try:
        with ExitStack() as undo:
            for parent in reversed([folder, *folder.parents]):
                if not parent.is_dir():
                    parent.mkdir()
                    undo.callback(parent.rmdir)
            for name, write in project.writers.items():
                write(folder / name)
                undo.callback((folder / name).unlink)
            undo.pop_all()
    except OSError as error:
        raise InputError(f"{folder} cannot be written ({error.strerror}). Name another folder.") from None


def from_recipe(name: str) -> NewProject:
    files = recipe_folder(name).iterdir()
    return NewProject(
        {path.name: partial(write_text, text=path.read_text(encoding="utf-8")) for path in files},
        ["The first run downloads the files, builds the sheet and drafts the panel."],
    )


def from_folder(
    directory: Path,
    folder: Path,
    samples: Path | None,
    named: dict[str, str],
    workspace: Path | None = None,
    population: str | None = None,
) -> NewProject:
    """`named` holds the outcome, event and subject columns, where the user named them."""
    project = NewProject()
    offered = cell_files(folder, samples)
    if samples:
        sheet = read_sheet(samples, [path.name for path in offered])
        files = _match(project, sheet, folder, offered)
        paths = {sample: files.get(sample) or folder / file_text(sheet, sample) for sample in sheet.lines}
    else:
        files = paths = name_files(offered)
        sheet = Sheet(folder, {"sample": {sample: sample for sample in files}}, dict.fromkeys(files, 0))
    subject = named.get("subject") or guess_subject(sheet, named.get("outcome", ""))
    tubes = find_tubes(sheet, files, subject if samples else None)
    if samples:
        others = {name: texts for name, texts in sheet.columns.items() if not tubes or name != tubes.column}
        analysis = _name_columns(project, replace(sheet, columns=others), named)
        columns = _clean_columns(sheet, analysis["outcome"])
    else:
        analysis = {"outcome": "outcome"} | named
        project.to_fill_in.extend([analysis.get("subject", "subject"), *_outcome_columns(analysis)])
        columns = {}
    gates = draft_gates(directory, workspace, population, tubes.files.values() if tubes else []) if workspace else None
    groups = tubes.files if tubes else {CELLS: list(files.values())}
    drafts = {tube: draft_panel(sorted(set(own))) for tube, own in groups.items()}
    if samples and len(files) == len(paths):
        largest = max(groups, key=lambda tube: len(groups[tube]))
        own = sheet.only(samples_with(groups[largest], files))
        evidence = Evidence.of_files(own, files, lambda sample: _plain_reading(files[sample], drafts[largest]))
        columns |= _settle(project, evidence, analysis, may_add_columns=not tubes)
    if tubes:
        specimen = _add_tubes(project, tubes, drafts, sheet, files, analysis, columns)
        panels = tube_lines(drafts, tubes.column, specimen)
    else:
        project.writers["panel.tsv"] = partial(write_panel, markers=drafts[CELLS].panel)
        project.decisions.extend([*drafts[CELLS].notes, *_suggest_join(sheet, analysis)])
        panels = [PANEL_LINE]
    columns["file"] = {sample: readable(".." / from_project(path, directory)) for sample, path in paths.items()}
    _add_sheet(project, list(paths), columns)
    project.decisions.extend(gates.decisions if gates else [])
    top = [SHEET_LINE, *panels, *cell_lines(drafts.values(), gates), CORRECTION_LINE]
    text = config_text(top, analysis, gates.workspace if gates and not tubes else None)
    project.writers["config.yaml"] = partial(write_text, text=text)
    return project


def _add_tubes(
    project: NewProject,
    tubes: NewTubes,
    drafts: dict[str, Draft],
    sheet: Sheet,
    files: dict[str, Path],
    analysis: Settings,
    columns: dict[str, dict[str, str]],
) -> list[str]:
    """Adds to the analysis and to the sheet's columns, and gives the columns of a specimen if any are known."""
    project.decisions.extend(tubes.decisions)
    for tube, draft in drafts.items():
        project.writers[f"panel_{tube}.tsv"] = partial(write_panel, markers=draft.panel)
        project.decisions.extend(f"Tube {tube}: {note}" for note in draft.notes)
    subject = sheet.find(analysis.get("subject", "subject"))
    stems = {} if subject else specimens_from_names(sheet, tubes, files)
    columns |= tubes.new_columns | stems
    if not (subject or stems):
        project.to_fill_in[:] = dict.fromkeys([analysis.get("subject", "subject"), *project.to_fill_in])
        return []
    whole = replace(sheet, columns=sheet.columns | tubes.new_columns | stems)
    rows = find_rows(whole, tubes.column, [subject] if subject else list(stems), analysis["outcome"])
    project.decisions.extend(f"A column {name} was drawn from the files' names. Check it." for name in stems)
    project.decisions.extend(rows.decisions)
    if rows.join:
        analysis["join"] = rows.join
    return rows.specimen


def _suggest_join(sheet: Sheet, analysis: Settings) -> list[str]:
    subject = sheet.find(analysis.get("subject", "subject"))
    return [
        f"To predict from all of a subject's files at once, add `join: {quoted(column)}` to the analysis."
        for column in (stimulation_columns(sheet, [subject]) if subject else [])
        if column != analysis["outcome"]
    ]


def from_table(directory: Path, table: Path, samples: Path | None, named: dict[str, str]) -> NewProject:
    project = NewProject()
    sheet = _read_sheet_of(table, samples) if samples else None
    matched = match_table(table, named, sheet)
    joined = matched.sheet
    added: dict[str, dict[str, str]] = {}
    if sheet or _holds_outcome(joined, named.get("outcome")):
        analysis = _name_columns(project, joined, named)
        is_whole_sheet = sheet is not None and sheet.samples == joined.samples
        added = _settle(project, Evidence.of_table(matched), analysis, may_add_columns=is_whole_sheet)
    else:
        analysis = {"outcome": "outcome"} | named
        subject = analysis.get("subject") or [*subject_like_columns(joined), "subject"][0]
        project.to_fill_in.extend(
            column for column in (subject, *_outcome_columns(analysis)) if not joined.find(column)
        )
        project.decisions.append(f"{table} has no column {analysis['outcome']}, so a sheet will hold it.")
        _add_sheet(project, joined.samples, {})
    if sheet:
        _add_sheet(project, list(sheet.lines), _clean_columns(sheet, analysis["outcome"]) | added)
    with suppress(InputError):  # the check that follows says what is wrong, once there is a config to mend it in
        if denominator := guess_denominator(table, analysis, sheet):
            analysis["denominator"] = denominator
            project.decisions.append(f"The table holds counts, which are taken to be out of {denominator}.")
    top = [SHEET_LINE] if "samples.tsv" in project.writers else []
    text = config_text(top, {"table": str(from_project(table, directory))} | analysis)
    project.writers["config.yaml"] = partial(write_text, text=text)
    return project


def _read_sheet_of(table: Path, path: Path) -> Sheet:
    """Its column of names may have any header, if it holds those that begin the table's rows or columns."""
    try:
        return read_sheet(path)
    except InputError:
        if is_workspace(table):
            raise
    rows = read_grid(table).rows
    sheet = read_sheet(path, [*rows[0], *(row[0] for row in rows)])
    return replace(sheet, columns={name: texts for name, texts in sheet.columns.items() if name != "file"})


def _holds_outcome(table: Sheet, outcome: str | None) -> bool:
    """A near miss counts, so that a slip in the name is reported."""
    candidates = outcome_candidates(table)
    return bool((table.find(outcome) or nearest_hint(outcome, candidates)) if outcome else candidates)


def _match(project: NewProject, sheet: Sheet, folder: Path, offered: list[Path]) -> dict[str, Path]:
    files = match_files(sheet, offered)
    elsewhere = sorted(set(files.values()) - set(offered))
    if len(elsewhere) == len(files):
        raise InputError(
            f"{sheet.path} names none of the files in {folder}. It has "
            f"{listed((file_text(sheet, sample) for sample in sheet.samples), 3)}, and the folder has "
            f"{listed((path.name for path in offered), 3)}.\nPut the files' names in a column named file."
        )
    sample = min(files)
    project.decisions.append(f"Found the files of {counted(len(files), 'sample')}; {sample} is {files[sample].name}.")
    if elsewhere:
        project.decisions.append(f"Not in that folder, but where the sheet says: {listed(elsewhere, 3)}.")
    if unused := sorted(set(offered) - set(files.values())):
        project.decisions.append(f"Not used, as the sheet doesn't list them: {listed(path.name for path in unused)}.")
    return files


def _name_columns(project: NewProject, sheet: Sheet, named: dict[str, str]) -> Settings:
    analysis = named | {key: sheet.column(name) for key, name in named.items() if key != "event" or event_column(named)}
    times = times_to(sheet, analysis["event"]) if event_column(analysis) else []
    outcome = analysis.get("outcome") or (times[0] if len(times) == 1 else guess_outcome(sheet))
    guesses = {"outcome": outcome, "subject": guess_subject(sheet, outcome), "batch": guess_batch(sheet, outcome)}
    guessed = {key: column for key, column in guesses.items() if column and key not in analysis}
    project.decisions.extend(f"The {key} is taken from the column {column}." for key, column in guessed.items())
    project.decisions.extend(
        "To predict how soon as well as whether, add an analysis with "
        f"`outcome: {quoted(time)}` and `event: {quoted(outcome)}`."
        for time in times_to(sheet, outcome)[:1]
    )
    return analysis | guessed


def _outcome_columns(analysis: Settings) -> list[str]:
    return list(filter(None, [analysis["outcome"], event_column(analysis)]))


def _settle(
    project: NewProject, evidence: Evidence, analysis: Settings, *, may_add_columns: bool
) -> dict[str, dict[str, str]]:
    """Add to the analysis what the check would stop for, where there is no doubt. Returns the sheet's new columns.

    One at a time, since each changes the design: a batch that explains the classes leaves no other to name.
    """
    added: dict[str, dict[str, str]] = {}
    if "batch" in analysis:
        analysis["batch"] = [analysis["batch"]]
    with suppress(InputError):  # the check that follows says what is wrong, once there is a config to mend it in
        while True:
            settings = with_analysis_defaults(analysis)
            named = {settings.get("event"), *settings["batch"], *settings["covariates"]}
            sheet = evidence.sheet_with(named.__contains__)
            sheet = replace(sheet, columns=sheet.columns | added)
            remedies = find_remedies(replace(evidence, sheet=sheet), settings, design_analysis(sheet, settings))
            remedy = next((each for each in remedies if may_add_columns or not each.new_column), None)
            if not remedy:
                break
            is_list = isinstance(settings.get(remedy.key), list)
            analysis[remedy.key] = [*settings[remedy.key], remedy.column] if is_list else remedy.column
            if remedy.new_column:
                added[remedy.column] = remedy.new_column
            project.decisions.append(remedy.describe())
    return added


def _plain_reading(path: Path, draft: Draft) -> Reading:
    """Enough to tell which files are alike."""
    return plan_reading(read_header(path), draft.panel, transform=draft.transform, gates={}, spillover="none")


def _clean_columns(sheet: Sheet, outcome: str) -> dict[str, dict[str, str]]:
    """The sheet's texts, with decimal points: as a TSV, it no longer shows which country saved it."""
    columns = dict(sheet.columns)
    for column, texts in sheet.columns.items():
        if column not in ("sample", "file") and is_mostly_numbers(list(texts.values())):
            try:
                plain = with_decimal_points(list(texts.values()), f"{sheet.path}, column {column}", sheet.separator)
                columns[column] = dict(zip(texts, plain, strict=True))
            except InputError:
                if column == outcome:  # any other column may never be used
                    raise
    return columns


def _add_sheet(project: NewProject, samples: list[str], columns: dict[str, dict[str, str]]) -> None:
    leading = ["sample", "file"] if "file" in columns else ["sample"]
    header = list(dict.fromkeys([*leading, *columns, *project.to_fill_in]))
    rows = [{name: texts[sample] for name, texts in columns.items()} | {"sample": sample} for sample in samples]
    project.writers["samples.tsv"] = partial(write_records, columns=header, rows=rows)
