"""What the report says of the project. It may be emailed, so it is told the names of files and never their folders."""

import os
from collections.abc import Mapping
from pathlib import Path

from vopo.cells.reading import applied_transform
from vopo.learners.choice import choose_learner
from vopo.planning.analysis import PlannedAnalysis
from vopo.planning.checked import CheckedProject
from vopo.planning.sources import PlannedSource
from vopo.planning.tubes import Tube
from vopo.project.config import typed_path
from vopo.project.sample_files import readable
from vopo.project.tubes import cell_settings, named_files
from vopo.report.settings import ReportedAnalysis, ReportedCells, ReportedCorrection, ReportedProject

_SPILLOVER_CHOICES = ("auto", "own", "none")


def plan_report(
    project: CheckedProject,
    sources: Mapping[str, PlannedSource],
    analyses: Mapping[str, PlannedAnalysis],
    versions: dict[str, str],
) -> ReportedProject:
    config = project.config
    instruments = {file.instrument for file in project.surveyed.values()}
    return ReportedProject(
        simulated=config.get("cohort") == "simulated" or instruments == {"simulated"},
        notes=notes_without_folders(project),
        seed=config["seed"],
        versions=versions,
        holdout=config["holdout"],
        cells={name: _describe_cells(project, name, source) for name, source in sources.items()},
        analyses={name: _describe_analysis(project, name, planned) for name, planned in analyses.items()},
    )


def notes_without_folders(project: CheckedProject) -> list[str]:
    config = project.config
    paths = [*project.files.values(), *(typed_path(Path(), text) for text in named_files(config))]
    folders = {folder for parent in {path.parent for path in paths} for folder in (parent, parent.absolute())}
    spellings = {spell(folder) + os.sep for folder in folders if folder.name for spell in (str, readable)}
    notes = project.notes
    for folder in sorted(spellings, key=len, reverse=True):  # a short one may be part of a longer
        notes = [note.replace(folder, "") for note in notes]
    return notes


def _describe_cells(project: CheckedProject, name: str, source: PlannedSource) -> ReportedCells:
    tube = project.tubes[name]
    chosen = cell_settings(project.config, name)
    readings = [file.reading for file in tube.survey.files.values()]
    return ReportedCells(
        folder=source.folder,
        compensated_files=sum(bool(reading.spillover) for reading in readings),
        spillover_was_supplied=chosen["compensate"] not in _SPILLOVER_CHOICES,
        population=chosen.get("population"),
        follows_workspace_matrix="population" in chosen and chosen["compensate"] == "auto",
        gates=chosen["gates"],
        clean_gates={step: gates for step, gates in chosen["clean_gates"].items() if gates},
        transform=applied_transform(chosen["transform"]),
        cofactors=sorted({cofactor for reading in readings for cofactor in reading.cofactors}),
        clustering=source.clustering,
        metaclustering=source.metaclustering,
        solutions=source.solutions,
        atlas_gates=project.config["atlas"]["gates"],
        correction=_describe_correction(tube),
    )


def _describe_correction(tube: Tube) -> ReportedCorrection | None:
    if not (layout := tube.batch_layout):
        return None
    return ReportedCorrection(layout.column, len(layout.yardsticks), layout.references, layout.uncorrected)


def _describe_analysis(project: CheckedProject, name: str, planned: PlannedAnalysis) -> ReportedAnalysis:
    chosen = project.config["analyses"][name]
    return ReportedAnalysis(
        design=planned.design,
        parts=dict(zip(planned.parts, project.parts.get(name, []), strict=True)),
        is_of_table=planned.table is not None,
        where=chosen["where"],
        baseline=chosen["baseline"],
        features=planned.features,
        validation=planned.validation,
        learner=choose_learner(chosen["classifier"], trees=chosen["trees"]).describe(),
        permutations=planned.permutations,
        bootstraps=chosen["bootstraps"],
        differentiation_where=chosen["differentiation"]["where"],
    )
