"""New files of cells, from their paths to their centers."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from vopo.clustering.centers import SampleCenters
from vopo.errors import InputError, listed
from vopo.model.new_batches import Batch, check_batch, check_no_batch, find_alignment
from vopo.model.request import NewSamples, Request
from vopo.model.sources import CellSource
from vopo.project.sample_files import readable
from vopo.workspaces.cohort import open_samples


def measure_files(label: str, source: CellSource, request: Request, *, from_baseline: bool) -> NewSamples:
    """A row for each file."""
    problems = request.problems
    if from_baseline and not request.baseline:
        problems.append(
            f"{request.model} predicts from the change since baseline. Name that file with --baseline, or give a sheet."
        )
    if request.baseline and not from_baseline:
        problems.append(f"{request.model} does not use a baseline. Leave out --baseline.")
    files = list(dict.fromkeys(filter(None, [*request.files, request.baseline])))
    centers = cluster_batches([Batch(source, files, request.reference, request.batch)], request)
    baseline = centers[request.baseline] if request.baseline else None
    rows = {readable(path): {label: source.measure(centers[path], baseline)} for path in request.files}
    _note_misreading(source, files, request)
    return NewSamples("file", list(map(readable, request.files)), rows)


def cluster_batches(batches: Sequence[Batch], request: Request) -> dict[Path, SampleCenters]:
    """Every problem is raised before the first file is clustered."""
    problems = request.problems
    batches = _with_workspaces(batches, request)
    # a tube that was run in one batch has no correction, though another of the model's may
    if not any(batch.source.correction for batch in batches):
        with problems.caught():
            check_no_batch(request)
    for batch in batches:
        with problems.caught():
            check_batch(batch, request)
        for path in [*batch.files, *batch.references]:
            with problems.caught():
                _check_markers(batch.source, path)
                batch.source.reading(path)
    problems.raise_any()
    alignments = [find_alignment(batch, request) for batch in batches]
    work = [(path, batch.source, own) for batch, own in zip(batches, alignments, strict=True) for path in batch.files]
    return {path: source.cluster(path, alignment) for path, source, alignment in request.progress(work)}


def _with_workspaces(batches: Sequence[Batch], request: Request) -> Sequence[Batch]:
    if not request.workspace:
        return batches
    populations = {batch.tube: saved for batch in batches if (saved := batch.source.protocol.cells.get("population"))}
    if not populations:
        raise InputError(f"{request.model} takes no population from a workspace. Leave out --workspace.")
    paths = {tube: Path(str(request.workspace).replace("{tube}", tube or "{tube}")) for tube in populations}
    if any(path.exists() for path in paths.values()):
        for tube, saved in populations.items():
            if saved["template"] and not paths[tube].exists():
                request.notes.append(f"There is no {paths.pop(tube)}, so the tube {tube} has the model's own gates.")
    opened = {path: open_samples(path) for path in dict.fromkeys(paths.values())}
    workspaces = {tube: opened[path] for tube, path in paths.items()}
    return [replace(batch, source=replace(batch.source, workspace=workspaces.get(batch.tube))) for batch in batches]


def _check_markers(source: CellSource, path: Path) -> None:
    """The remedy differs from a project's, since a model's panel cannot be edited."""
    if missing := source.missing_markers(path):
        raise InputError(
            f"{path} has no channel for {listed(missing, 12)}, which the model needs.\n"
            "If it was measured under another name, add that as an alias in the panel of the project that made the "
            "model, and run that again. If not, set the marker's role there to ignore."
        )


def _note_misreading(source: CellSource, files: Sequence[Path], request: Request) -> None:
    """A model does not record its training files' keywords, so the new files stand in for them."""
    channels = dict.fromkeys(channel for path in files for channel in source.misread_channels(path))
    if not channels:
        return
    request.notes.append(
        f"{readable(request.model)} is from vopo 0.1.0, which took {listed(channels, 12)} in files like these "
        "for logarithmic, by a leftover $PnE. They were read that way again, so that it predicts as it always "
        "did. If its cohort was exported like them, it was trained on misread values. Make it again: run its "
        "project with this vopo."
    )
