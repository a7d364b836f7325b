"""The check that every run begins with: all of a project's problems at once, before any clustering."""

from dataclasses import replace
from pathlib import Path

from vopo.cell_types.rules import Rule, read_rules
from vopo.errors import InputError, listed
from vopo.planning.check_analysis import add_analysis, check_settings_apply, read_holdout
from vopo.planning.checked import CheckedProject
from vopo.planning.minimum import find_too_small
from vopo.planning.recipes import check_has_recipe
from vopo.planning.tubes import Tube, in_tube, joined_layout, read_layouts, read_panels, survey_tubes, tube_notes
from vopo.project.choices import check_classifier, check_installed
from vopo.project.config import CONFIG, Settings, from_project, load_config, typed_path
from vopo.project.correction import read_layout
from vopo.project.design import describe_too_small
from vopo.project.figure_style import read_figure_style
from vopo.project.panel import Marker
from vopo.project.population_names import note_on_absent_names, read_population_names
from vopo.project.problems import Problems
from vopo.project.sample_files import locate_files
from vopo.project.sheet import Sheet, read_sheet
from vopo.project.summary import counted, describe_design, describe_size, spread
from vopo.project.tubes import check_tube_settings
from vopo.tables import table as gated


def check_project(directory: Path, overrides: Settings | None = None) -> CheckedProject:
    """Read headers and first events, and the whole of a file only if it may have too few cells. Write nothing."""
    config = load_config(directory, overrides)
    check_tube_settings(config)
    problems = Problems()
    if "cohort" in config:
        _check_cohort(directory, config)
    project = _read_inputs(directory, config, problems)
    with problems.caught():
        project = _with_minimum(project, directory)
    with problems.caught():
        project = _with_correction(project)
    for name, tube in project.tubes.items():
        if len(project.tubes) > 1 and tube.files.keys() <= set(project.holdout):
            problems.append(f"holdout: every file of the tube {name} is held out, so none is left to train on.")
    for name, settings in config["analyses"].items():
        in_analysis = f"Analysis {name}: "
        with problems.caught(in_analysis):
            add_analysis(project, directory, name)
        with problems.caught(in_analysis):
            check_classifier(settings["classifier"], project.designs.get(name))
        with problems.caught(in_analysis):
            check_settings_apply(project, name)
    with problems.caught():
        # an analysis with a problem has no design, so its classes would seem unknown
        figures = config["figures"] | {"classes": {}} if problems else config["figures"]
        project = replace(project, style=read_figure_style(figures, project.designs.values(), directory))
    problems.raise_any()
    return project


def describe(project: CheckedProject) -> list[str]:
    """The summary of the design. Headings are flush left, and their details are indented."""
    lines = []
    for name, tube in project.tubes.items():
        roles = [marker.role for marker in tube.panel]
        lines += [
            f"Tube {name}: {counted(len(tube.files), 'file')}"
            if len(project.tubes) > 1
            else f"Files: {len(tube.files):,}",
            f"  Cells per sample, before any gates: {spread([file.events for file in tube.survey.files.values()])}",
            f"  Markers: {roles.count('type')} type, {roles.count('state')} state, {roles.count('ignore')} ignored",
        ]
    if project.batch_layout:
        lines.append(project.batch_layout.describe())
    if project.holdout:
        lines.append(f"Holdout: {counted(len(project.holdout), 'sample')} ({listed(project.holdout)})")
    for name, design in project.designs.items():
        details = describe_design(design) + _describe_sources(project, name)
        if name in project.holdout_designs:
            details.append(f"Holdout with an outcome: {describe_size(project.holdout_designs[name])}")
        if name in project.tables:
            details += gated.describe(project.tables[name])
        lines += [f"Analysis {name}", *(f"  {detail}" for detail in details)]
    return lines


def _describe_sources(project: CheckedProject, name: str) -> list[str]:
    design = project.designs[name]
    lines = []
    if joining := project.joinings.get(name):
        sizes = (f"{part.label} ({len(part.rows):,})" for part in project.parts[name])
        lines.append(f"A row for each {' and '.join(joining.specimen)}, joined from {listed(sizes, 20)}")
        lines += [f"No baseline is subtracted in the tube {tube}" for tube in joining.as_measured]
    for label, joined in project.joined_tables.get(name, {}).items():
        rows = len(joined.rows.intersection(design.samples))
        lines.append(
            f"With the table {label}, by {' and '.join(joined.key)}, for {rows:,} of {len(design.samples):,} rows"
        )
        lines += [f"  {line}" for line in gated.describe(joined.table)]
    return lines


def _check_cohort(directory: Path, config: Settings) -> None:
    if config["cohort"] != "simulated":
        check_has_recipe(config["cohort"])
    if not typed_path(directory, config.get("samples", "")).exists():
        raise InputError(
            f"The cohort {config['cohort']} is not in {directory / 'data'} yet, so there is nothing to check.\n"
            "`vopo run` fetches it, checks it and then analyses it."
        )


def _read_inputs(directory: Path, config: Settings, problems: Problems) -> CheckedProject:
    """All that the analyses share. What has a problem is left empty, so that the rest is still checked."""
    sheet: Sheet | None = None
    panels: dict[str, list[Marker]] = {}
    tubes: dict[str, Tube] = {}
    files: dict[str, Path] = {}
    holdout: list[str] = []
    names: dict[str, str] = {}
    rules: list[Rule] = []
    if "samples" in config:
        with problems.caught():
            sheet = read_sheet(typed_path(directory, config["samples"]))
            holdout = read_holdout(sheet, config["holdout"])
    if sheet:
        for column in config["specimen"]:
            with problems.caught("specimen: "):
                sheet.column(column)
    if any("table" not in settings for settings in config["analyses"].values()):
        if "samples" not in config:
            problems.append(f"{directory / CONFIG} names no sample sheet. Add `samples: config/samples.tsv`.")
        located = locate_files(sheet, problems) if sheet else {}
        files = {sample: directory / from_project(path, directory) for sample, path in located.items()}
        panels = read_panels(config, directory, problems)
        with problems.caught():
            if sheet and files:
                tubes = survey_tubes(sheet, files, panels, config, directory, problems)
        with problems.caught():
            names = read_population_names(typed_path(directory, config["populations"]["names"]), tubes)
        with problems.caught():
            own_rules = config["populations"].get("rules")
            rules = read_rules(typed_path(directory, own_rules)) if own_rules else read_rules()
        for stage in ("clustering", "metaclustering", "atlas"):
            with problems.caught(f"{stage}.method is {config[stage]['method']}. "):
                check_installed(config[stage]["method"])
    notes = tube_notes(tubes, config) + note_on_absent_names(directory, config)
    return CheckedProject(config, sheet, panels, tubes, files, holdout, names, rules, notes=notes)


def _with_minimum(project: CheckedProject, directory: Path) -> CheckedProject:
    minimum = project.config["cells"]["minimum"]
    too_small: dict[str, int] = {}
    problems = Problems()
    for name, tube in project.tubes.items():
        with problems.caught(in_tube(project.config, name)):
            too_small |= find_too_small(tube.files, tube.survey, minimum, directory)
    problems.raise_any()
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


def _with_correction(project: CheckedProject) -> CheckedProject:
    """References are not subjects, so none is among the holdout samples to be scored."""
    settings = project.config.get("correction")
    if settings and all("table" in analysis for analysis in project.config["analyses"].values()):
        raise InputError("`correction` aligns the cells of FCS files, and every analysis is of a table. Remove it.")
    if not settings or not project.sheet:
        return project
    try:
        tubes = read_layouts(project.tubes, project.config, project.holdout, project.too_small)
        layouts = [tube.batch_layout for tube in tubes.values() if tube.batch_layout]
        sheet = project.sheet.without(project.too_small)
        layout = joined_layout(layouts, sheet, settings) if layouts else read_layout(sheet, settings, project.holdout)
    except InputError as error:
        # a batch may lack its reference, or enough samples, only for that reason
        left_out = [describe_too_small(project.too_small)] if project.too_small else []
        raise InputError(*error.problems, *left_out) from None
    holdout = [sample for sample in project.holdout if sample not in layout.references]
    return replace(project, tubes=tubes, batch_layout=layout, holdout=holdout, notes=project.notes + layout.notes())
