"""The check that every run begins with: all of a project's problems at once, before any clustering."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from vopo.cells.survey import SurveyedFile, survey_cohort
from vopo.errors import InputError, listed
from vopo.evaluation.acquisition import with_acquisition
from vopo.figures.settings import HOUSE, FigureStyle
from vopo.planning.minimum import check_enough_are_left, find_too_small, without_too_small
from vopo.planning.stops import Evidence, check_stops
from vopo.planning.tubes import Tube
from vopo.project.analysis import design_analysis, design_holdout, differentiation_samples
from vopo.project.choices import check_classifier, check_installed
from vopo.project.config import CONFIG, Settings, from_project, load_config, typed_path
from vopo.project.correction import (
    BatchLayout,
    allowing_for_batch,
    check_outcome_survives,
    read_layout,
    without_references,
)
from vopo.project.design import Design, describe_too_small
from vopo.project.figure_style import read_figure_style
from vopo.project.panel import Marker, read_panel
from vopo.project.parts import CELLS, Part
from vopo.project.population_names import read_population_names
from vopo.project.problems import Problems
from vopo.project.sample_files import locate_files
from vopo.project.sheet import Sheet, read_sheet
from vopo.project.summary import counted, describe_design, describe_size, design_notes, spread
from vopo.tables import table as gated
from vopo.tables.annotations import match_table
from vopo.tables.leaks import check_no_leak


@dataclass(frozen=True)
class CheckedProject:
    config: Settings
    sheet: Sheet | None
    tubes: dict[str, Tube]
    """There is one for a single panel, and none where every analysis is of a table."""
    files: dict[str, Path]
    """Every sample to cluster, whether or not an analysis uses it, so that mending a label reclusters nothing."""
    holdout: list[str]
    population_names: dict[str, str]
    batch_layout: BatchLayout | None = None
    """Of all tubes together. None without a correction."""
    too_small: dict[str, int] = field(default_factory=dict)
    """The cells of each sample that has too few. Those samples are in the sheet and the survey, but not in `files`."""
    designs: dict[str, Design] = field(default_factory=dict)
    parts: dict[str, list[Part]] = field(default_factory=dict)
    """Of each analysis of cells."""
    holdout_designs: dict[str, Design] = field(default_factory=dict)
    differentiation_samples: dict[str, list[str]] = field(default_factory=dict)
    tables: dict[str, gated.GatedTable] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    style: FigureStyle = HOUSE

    @property
    def surveyed(self) -> dict[str, SurveyedFile]:
        """By sample, in all tubes."""
        return {sample: file for tube in self.tubes.values() for sample, file in tube.survey.files.items()}


def check_project(directory: Path, overrides: Settings | None = None) -> CheckedProject:
    """Read headers and first events, and the whole of a file only if it may have too few cells. Write nothing."""
    config = load_config(directory, overrides)
    problems = Problems()
    if "cohort" in config and not typed_path(directory, config.get("samples", "")).exists():
        raise InputError(
            f"The cohort {config['cohort']} is not in {directory / 'data'} yet, so there is nothing to check.\n"
            "`vopo run` fetches it, checks it and then analyses it."
        )
    project = _read_inputs(directory, config, problems)
    with problems.caught():
        project = _with_minimum(project, directory)
    with problems.caught():
        project = _with_correction(project)
    for name, settings in config["analyses"].items():
        in_analysis = f"Analysis {name}: "
        with problems.caught(in_analysis):
            if "table" not in settings and project.sheet:
                _add_cell_analysis(project, without_references(project.sheet, project.batch_layout), name)
            elif "table" in settings and (project.sheet or "samples" not in config):
                _add_table_analysis(project, directory, name)
        with problems.caught(in_analysis):
            check_classifier(settings["classifier"], project.designs.get(name))
        with problems.caught(in_analysis):
            _check_settings_apply(
                settings, [marker for tube in project.tubes.values() for marker in tube.panel], config["panel"]
            )
    with problems.caught():
        # an analysis with a problem has no design, so its classes would seem unknown
        figures = config["figures"] | {"classes": {}} if problems else config["figures"]
        project = replace(project, style=read_figure_style(figures, project.designs.values(), directory))
    problems.raise_any()
    return project


def describe(project: CheckedProject) -> list[str]:
    """The summary of the design. Headings are flush left, and their details are indented."""
    lines = []
    for tube in project.tubes.values():
        roles = [marker.role for marker in tube.panel]
        lines += [
            f"Files: {len(tube.files):,}",
            f"  Cells per sample, before any gates: {spread([file.events for file in tube.survey.files.values()])}",
            f"  Markers: {roles.count('type')} type, {roles.count('state')} state, {roles.count('ignore')} ignored",
        ]
    if project.batch_layout:
        lines.append(project.batch_layout.describe())
    if project.holdout:
        lines.append(f"Holdout: {counted(len(project.holdout), 'sample')} ({listed(project.holdout)})")
    for name, design in project.designs.items():
        details = describe_design(design)
        if name in project.holdout_designs:
            details.append(f"Holdout with an outcome: {describe_size(project.holdout_designs[name])}")
        if name in project.tables:
            details += gated.describe(project.tables[name])
        lines += [f"Analysis {name}", *(f"  {detail}" for detail in details)]
    return lines


def _read_inputs(directory: Path, config: Settings, problems: Problems) -> CheckedProject:
    """All that the analyses share. What has a problem is left empty, so that the rest is still checked."""
    sheet: Sheet | None = None
    tubes: dict[str, Tube] = {}
    files: dict[str, Path] = {}
    holdout: list[str] = []
    names: dict[str, str] = {}
    if "samples" in config:
        with problems.caught():
            sheet = read_sheet(typed_path(directory, config["samples"]))
            holdout = _holdout(sheet, config["holdout"])
    if any("table" not in settings for settings in config["analyses"].values()):
        if "samples" not in config:
            problems.append(f"{directory / CONFIG} names no sample sheet. Add `samples: config/samples.tsv`.")
        located = locate_files(sheet, problems) if sheet else {}
        files = {sample: directory / from_project(path, directory) for sample, path in located.items()}
        with problems.caught():
            panel = read_panel(typed_path(directory, config["panel"]))
            if sheet and files:
                survey = survey_cohort(files, panel, config["cells"], config["atlas"]["gates"], directory)
                tubes[CELLS] = Tube(sheet, survey, files)
        with problems.caught():
            names = read_population_names(typed_path(directory, config["populations"]["names"]))
        for stage in ("clustering", "metaclustering", "atlas"):
            with problems.caught(f"{stage}.method is {config[stage]['method']}. "):
                check_installed(config[stage]["method"])
    notes = [note for tube in tubes.values() for note in tube.survey.notes]
    return CheckedProject(config, sheet, tubes, files, holdout, names, notes=notes)


def _with_minimum(project: CheckedProject, directory: Path) -> CheckedProject:
    minimum = project.config["cells"]["minimum"]
    too_small: dict[str, int] = {}
    for tube in project.tubes.values():
        too_small |= find_too_small(tube.files, tube.survey, minimum, directory)
    if not too_small:
        return project

    def large_enough(files: dict[str, Path]) -> dict[str, Path]:
        return {sample: path for sample, path in files.items() if sample not in too_small}

    return replace(
        project,
        too_small=too_small,
        tubes={name: replace(tube, files=large_enough(tube.files)) for name, tube in project.tubes.items()},
        files=large_enough(project.files),
        holdout=[sample for sample in project.holdout if sample not in too_small],
        notes=[describe_too_small(too_small), *project.notes],
    )


def _whole_holdout(project: CheckedProject, sheet: Sheet) -> list[str]:
    """With any samples that are too small, which must not fall to the training side."""
    return _holdout(sheet, project.config["holdout"]) if project.too_small else project.holdout


def _with_correction(project: CheckedProject) -> CheckedProject:
    """References are not subjects, so none is among the holdout samples to be scored."""
    settings = project.config.get("correction")
    if settings and all("table" in analysis for analysis in project.config["analyses"].values()):
        raise InputError("`correction` aligns the cells of FCS files, and every analysis is of a table. Remove it.")
    if not settings or not project.sheet:
        return project
    try:
        layout = read_layout(project.sheet.without(project.too_small), settings, project.holdout)
    except InputError as error:
        # a batch may lack its reference, or enough samples, only for that reason
        left_out = [describe_too_small(project.too_small)] if project.too_small else []
        raise InputError(*error.problems, *left_out) from None
    holdout = [sample for sample in project.holdout if sample not in layout.references]
    tubes = {name: replace(tube, batch_layout=layout) for name, tube in project.tubes.items()}
    return replace(project, tubes=tubes, batch_layout=layout, holdout=holdout, notes=project.notes + layout.notes())


def _holdout(sheet: Sheet, conditions: dict[str, list[str]]) -> list[str]:
    holdout = sheet.matching(conditions, "holdout") if conditions else []
    if holdout == sheet.samples:
        raise InputError(f"holdout: every row of {sheet.path} is held out, so nothing is left to train on.")
    return holdout


def _add_cell_analysis(project: CheckedProject, sheet: Sheet, name: str) -> None:
    settings = allowing_for_batch(project.config["analyses"][name], sheet, project.batch_layout)
    holdout = _whole_holdout(project, sheet)
    design = without_too_small(design_analysis(sheet, settings, holdout), project.too_small)
    check_enough_are_left(design)
    check_outcome_survives(design, project.batch_layout)
    files = project.surveyed
    reading = (lambda sample: files[sample].reading) if files.keys() >= sheet.lines.keys() else None
    _add_design(project, Evidence.of_files(sheet, project.files, reading), name, design)
    project.parts[name] = [Part(CELLS, CELLS, project.designs[name], design.samples)]
    project.differentiation_samples[name] = differentiation_samples(sheet, settings["differentiation"], design)
    held = design_holdout(sheet, settings, holdout, design)
    if held and (held := without_too_small(held, project.too_small)).samples:
        project.holdout_designs[name] = held


def _add_table_analysis(project: CheckedProject, directory: Path, name: str) -> None:
    analyses = project.config["analyses"]
    path = typed_path(directory, analyses[name]["table"])
    conditions = project.config["holdout"]
    matched = match_table(path, analyses[name], project.sheet, [*analyses.values(), {"where": conditions}], directory)
    holdout = _whole_holdout(project, project.sheet) if project.sheet else _holdout(matched.sheet, conditions)
    problems = Problems()
    with problems.caught():
        project.tables[name] = gated.interpret(path, matched, analyses[name])
    with problems.caught():
        sheet = without_references(matched.sheet, project.batch_layout)
        settings = allowing_for_batch(analyses[name], sheet, project.batch_layout)
        evidence = replace(Evidence.of_table(matched), sheet=sheet)
        _add_design(project, evidence, name, design_analysis(sheet, settings, holdout))
        check_no_leak(path, matched, project.designs[name])
    problems.raise_any()


def _add_design(project: CheckedProject, evidence: Evidence, name: str, design: Design) -> None:
    files = project.surveyed
    if files.keys() >= {*design.samples, *design.baselines}:
        dates = {sample: file.date for sample, file in files.items()}
        instruments = {sample: file.instrument for sample, file in files.items()}
        design = with_acquisition(design, dates, instruments)
    design = check_stops(evidence, project.config["analyses"][name], design)
    project.designs[name] = design
    project.notes.extend([note for note in design_notes(evidence.sheet, design) if note not in project.notes])


def _check_settings_apply(settings: Settings, panel: list[Marker], panel_path: str) -> None:
    if "table" in settings:
        return
    if "denominator" in settings:
        raise InputError("`denominator` is for a table of counts. Add `table`, or remove it.")
    for key in ("exclude", "include"):
        if settings.get(key):
            raise InputError(
                f"`{key}` is for columns of a table. Choose samples with `where`, and markers in the panel."
            )
    if "functional" in settings["features"] and panel and all(marker.role != "state" for marker in panel):
        raise InputError(
            f"features: functional features are means of state markers, and {panel_path} has none.\n"
            "Set the role of those markers to state, or use `features: frequency`."
        )
