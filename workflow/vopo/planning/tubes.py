"""The files that share a panel, as the check found them. A project with one panel has one such tube."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from vopo.cells.names import fold
from vopo.cells.survey import Survey, survey_cohort
from vopo.errors import InputError, listed
from vopo.project.config import Settings, typed_path
from vopo.project.correction import BatchLayout, read_layout
from vopo.project.joining import group_by
from vopo.project.panel import Marker, read_panel
from vopo.project.problems import Problems
from vopo.project.sheet import Sheet
from vopo.project.tubes import cell_settings, panel_paths, read_tubes, tube_column


@dataclass(frozen=True)
class Tube:
    sheet: Sheet
    """Its own rows."""
    survey: Survey
    files: dict[str, Path]
    """Every sample to cluster."""
    batch_layout: BatchLayout | None = None
    """None without a correction."""

    @property
    def panel(self) -> list[Marker]:
        return self.survey.panel


def in_tube(config: Settings, name: str) -> str:
    """What a message about one tube begins with."""
    return f"Tube {name}: " if len(panel_paths(config)) > 1 else ""


def read_panels(config: Settings, directory: Path, problems: Problems) -> dict[str, list[Marker]]:
    panels = {}
    for name, path in panel_paths(config).items():
        with problems.caught():
            panels[name] = read_panel(typed_path(directory, path))
    return panels


def survey_tubes(
    sheet: Sheet,
    files: Mapping[str, Path],
    panels: Mapping[str, list[Marker]],
    config: Settings,
    directory: Path,
    problems: Problems,
) -> dict[str, Tube]:
    """A tube that has a problem is left out, so that the others are still checked."""
    members = samples_by_tube(sheet, config)
    tubes = {}
    for name, panel in panels.items():
        others = [marker for other in panels.keys() - {name} for marker in panels[other]]
        own = {sample: files[sample] for sample in members[name] if sample in files}
        with problems.caught(in_tube(config, name)):
            if own:
                survey = _survey(own, panel, others, cell_settings(config, name), config["atlas"]["gates"], directory)
                tubes[name] = Tube(sheet.only(members[name]), survey, own)
    return tubes


def samples_by_tube(sheet: Sheet, config: Settings) -> dict[str, list[str]]:
    column = tube_column(config)
    if column and not sheet.find(column):
        raise InputError(
            f"{sheet.path} has no column named {column}, and the config has a panel for each of "
            f"{listed(panel_paths(config))}.\nAdd it, or name the column of tubes with `tube: COLUMN`."
        )
    members = group_by(sheet.samples, read_tubes(sheet, column, panel_paths(config)))
    if empty := [name for name in panel_paths(config) if name not in members]:
        raise InputError(f"panel: no row of {sheet.path} has {listed(empty)} as its {column}. Remove that panel.")
    return members


def tube_notes(tubes: Mapping[str, Tube], config: Settings) -> list[str]:
    """What is true of every tube is said once."""
    notes = {name: tube.survey.notes for name, tube in tubes.items()}
    shared = [note for note in next(iter(notes.values()), []) if all(note in own for own in notes.values())]
    return shared + [in_tube(config, name) + note for name, own in notes.items() for note in own if note not in shared]


def read_layouts(
    tubes: Mapping[str, Tube], config: Settings, holdout: Collection[str], too_small: Collection[str]
) -> dict[str, Tube]:
    """Each tube is aligned by itself. One that was run in a single batch needs no aligning, if another does."""
    settings = config["correction"]
    spanning = [name for name, tube in tubes.items() if _spans_batches(tube.sheet, settings["batch"])]
    problems = Problems()
    laid_out = dict(tubes)
    for name in spanning or tubes:
        with problems.caught(in_tube(config, name)):
            layout = read_layout(tubes[name].sheet.without(too_small), settings, holdout)
            laid_out[name] = replace(tubes[name], batch_layout=layout)
    problems.raise_any()
    return laid_out


def joined_layout(layouts: Sequence[BatchLayout], sheet: Sheet, settings: Settings) -> BatchLayout:
    """Of all tubes together. A reference is no subject, even in a tube that needs no aligning."""
    return BatchLayout(
        column=layouts[0].column,
        batch_of={sample: batch for layout in layouts for sample, batch in layout.batch_of.items()},
        references=sheet.matching(settings["reference"], "correction.reference") if settings["reference"] else [],
        yardsticks={batch: samples for layout in layouts for batch, samples in layout.yardsticks.items()},
        training=sorted({batch for layout in layouts for batch in layout.training}),
    )


def _spans_batches(sheet: Sheet, column: str) -> bool:
    return bool(sheet.find(column)) and len(set(sheet.labels(column).values())) > 1


def _survey(
    files: dict[str, Path], panel: list[Marker], others: list[Marker], cells: Settings, atlas: Settings, directory: Path
) -> Survey:
    """A gate on a marker that only other tubes have is theirs alone."""
    foreign = _names(others) - _names(panel)
    passed_over = []

    def own(gates: Settings) -> Settings:
        unmet = [name for name in gates if not foreign.isdisjoint(map(fold, [name, *name.split("/")]))]
        passed_over.extend(unmet)
        return {name: bounds for name, bounds in gates.items() if name not in unmet}

    clean_gates = {step: own(gates) for step, gates in cells["clean_gates"].items() if own(gates) or not gates}
    cells = cells | {"gates": own(cells["gates"]), "clean_gates": clean_gates}
    survey = survey_cohort(files, panel, cells, own(atlas), directory)
    if not passed_over:
        return survey
    note = f"The gate on {listed(dict.fromkeys(passed_over))} is not applied, since the panel lacks it."
    return replace(survey, notes=[*survey.notes, note])


def _names(panel: list[Marker]) -> set[str]:
    return {fold(name) for marker in panel for name in (marker.marker, marker.channel)}
