"""What the user's files are, for a given model: files of cells, a sheet that lists them, or tables."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from vopo.errors import InputError, listed, nearest_hint
from vopo.model.model import Model
from vopo.model.new_batches import Batch, check_no_batch
from vopo.model.new_files import cluster_batches, measure_files
from vopo.model.new_tables import assign_tables, measure_table
from vopo.model.protocol import SheetColumns
from vopo.model.request import NewSamples, Request
from vopo.model.sources import CellSource, Measured, TableSource
from vopo.project import workbook
from vopo.project.joining import PartFiles, combined_labels, group_by, join_files
from vopo.project.sample_files import locate_files
from vopo.project.sheet import Filter, Sheet, label_key, read_sheet
from vopo.project.tubes import read_tubes

_TABLE_SUFFIXES = {".tsv", ".csv", ".txt", *workbook.SUFFIXES}


def measure(model: Model, request: Request) -> NewSamples:
    """What was left out, and what is not to be trusted, is added to the request's notes."""
    samples = _measure(model, request)
    if known := [name for name, row in samples.rows.items() if model.was_trained_on(row)]:
        request.notes.append(
            f"These trained the model, so they are no test of it: {listed(known)}. "
            "Its project's predictions.tsv has their cross-validated predictions."
        )
    if outside := [f"{name} ({unusual})" for name, row in samples.rows.items() if (unusual := model.unusual(row))]:
        request.notes.append(f"Outside the training cohort, so not to be trusted: {listed(outside)}")
    return samples


def _measure(model: Model, request: Request) -> NewSamples:
    label, first = next(iter(model.sources.items()))
    _check_kinds(model, request)
    sheet = _sheet_among(first, request)
    if isinstance(first, CellSource) and not sheet and not model.needs_sheet:
        return measure_files(label, first, request, from_baseline=model.question.from_baseline)
    if not model.sheet:
        raise InputError(f"{request.model} is from vopo 0.1.0, and takes no sheet. Name the files themselves.")
    if request.baseline:
        raise InputError("A sheet or a table says itself which sample is a baseline. Leave out --baseline.")
    tables = {label: source for label, source in model.sources.items() if isinstance(source, TableSource)}
    if sheet:
        return _measure_sheet(model, model.sheet, sheet, assign_tables(tables, request.files[1:], request), request)
    if isinstance(first, CellSource):
        raise InputError(
            f"{request.model} predicts from {listed(model.sources, 12)} together, so {request.files[0]} should be a "
            f"sheet that lists the files.\nGive one with the columns {listed(model.sheet_columns, 12)}"
            + (f", and after it the tables ({listed(tables)})." if tables else ".")
        )
    own = first.table.find(request.files[0], grid=request.grids.get(request.files[0]))
    others = {other: source for other, source in tables.items() if other != label}
    paths = {label: request.files[0]} | assign_tables(others, request.files[1:], request)
    request.notes.extend(own.notes)
    return _measure_sheet(model, model.sheet, own.sheet, paths, request)


def _check_kinds(model: Model, request: Request) -> None:
    for path in request.files:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name the files in it, as with {path / '*.fcs'}.")
        if not model.has_cells and path.suffix.lower() in (".fcs", ".lmd"):
            raise InputError(
                f"{request.model} predicts from a table, and {path} holds cells.\n"
                "Gate it as the cohort's files were, and give the exported table."
            )
    if request.workspace and not model.has_cells:
        raise InputError(f"{request.model} predicts from a table. Give a workspace as that table, without --workspace.")


def _sheet_among(first: CellSource | TableSource, request: Request) -> Sheet | None:
    """The first file, unless it holds what the model measures."""
    path = request.files[0]
    if path in request.grids or path.suffix.lower() not in _TABLE_SUFFIXES:
        return None
    if isinstance(first, TableSource):
        is_sheet = len(request.files) > 1 and not first.table.named_in(path)
        return read_sheet(path) if is_sheet else None
    with suppress(InputError):
        if len(first.missing_markers(path)) < len(first.recipe.markers):
            return None
    try:
        return read_sheet(path)
    except InputError as error:
        hint = f"{request.model} predicts from cells. This has none of its markers, so it was read as a sheet."
        raise InputError(*error.problems, hint) from None


def _measure_sheet(
    model: Model, columns: SheetColumns, sheet: Sheet, tables: Mapping[str, Path], request: Request
) -> NewSamples:
    cells = {label: source for label, source in model.sources.items() if isinstance(source, CellSource)}
    if missing := [name for name in model.sheet_columns if name != "file" and not sheet.find(name)]:
        raise InputError(
            f"{sheet.path} has no column named {listed(missing)}, which the model needs to tell which samples belong "
            f"together.{nearest_hint(missing[0], sheet.columns)} Add it, as the sheet of the model's project has it."
        )
    references = _meeting(sheet, columns.reference) if columns.reference else []
    notes = request.notes
    chosen = _choose(sheet, columns.where, references, notes)
    joined = join_files(sheet.without(references), columns.joining, chosen)
    parts = _known_parts(model, columns, sheet, joined.parts, notes)

    rows: dict[str, dict[str, Measured]] = defaultdict(dict)
    for label, path in tables.items():
        source = model.sources[label]
        assert isinstance(source, TableSource)
        for row, measured in measure_table(source, path, sheet, parts, request).items():
            rows[row][label] = measured
    if cells:
        own_parts = {label: files for label, files in parts.items() if label in cells}
        for (row, label), measured in _measure_cells(cells, own_parts, columns, sheet, references, request).items():
            rows[row][label] = measured
    else:
        check_no_batch(request)

    in_order = sorted(joined.members, key=joined.sheet.lines.__getitem__)
    if not rows:
        raise InputError(f"No sample of {sheet.path} has what the model needs: {listed(model.sources, 12)}.", *notes)
    if lost := [row for row in in_order if row not in rows]:
        notes.append(f"Not predicted, for lack of a baseline or of values: {listed(lost, 12)}.")
    if absent := [label for label in model.sources if not any(label in row for row in rows.values())]:
        notes.append(f"No sample has {listed(absent)}, so the predictions lean on the model's other sources.")
    names = [row for row in in_order if row in rows]
    return NewSamples("sample", names, {row: rows[row] for row in names})


def _meeting(sheet: Sheet, conditions: Filter) -> list[str]:
    """Unlike a project's sheet, this one need not have every column and value."""
    samples = sheet.samples
    for name, values in conditions.items():
        labels = sheet.labels(name) if sheet.find(name) else {}
        samples = [sample for sample in samples if label_key(labels.get(sample, "")) in map(label_key, values)]
    return samples


def _choose(sheet: Sheet, where: Filter, references: list[str], notes: list[str]) -> list[str]:
    """The samples to predict. A condition that none meets, such as the name of the model's cohort, is waived."""
    met = {name: values for name, values in where.items() if _meeting(sheet, {name: values})}
    chosen = set(_meeting(sheet, met))
    if others := [sample for sample in sheet.samples if sample not in chosen and sample not in references]:
        notes.append(f"The model was trained where {_in_words(met)}, so these are not predicted: {listed(others)}.")
    if unmet := {name: values for name, values in where.items() if name not in met and sheet.find(name)}:
        notes.append(f"The model was trained where {_in_words(unmet)}, as it is in no row of {sheet.path}.")
    return sorted(chosen.difference(references))


def _in_words(conditions: Filter) -> str:
    return " and ".join(f"{name} is {' or '.join(values)}" for name, values in conditions.items())


def _known_parts(
    model: Model, columns: SheetColumns, sheet: Sheet, found: Mapping[str, PartFiles], notes: list[str]
) -> dict[str, PartFiles]:
    """Under the model's own labels. A file that it has no use for, where a row lacks one that it has, is a slip."""
    if not (columns.joining.tube or columns.joining.join):
        return {next(iter(model.sources)): files for files in found.values()}
    spelling = {label_key(label): label for label in [*found, *model.sources]}
    parts = {spelling[label_key(label)]: files for label, files in found.items()}
    known = [label for label, source in model.sources.items() if isinstance(source, CellSource)]
    unknown = {label: files for label, files in parts.items() if label not in known}
    for label, files in unknown.items():
        of_tube = [other for other in known if not columns.joining.tube or other.startswith(f"{files.tube}, ")]
        for row, sample in files.files.items():
            if lacking := [other for other in of_tube if other not in parts or row not in parts[other].files]:
                raise InputError(
                    f'{sheet.place([sample])}: the model knows no "{label}", and {row} lacks "{lacking[0]}".\n'
                    "Correct the row if that is what it is. If not, delete it."
                )
    if unknown:
        notes.append(f"Not used, as the model has no such files: {'; '.join(unknown)}.")
    return parts


def _measure_cells(
    sources: Mapping[str, CellSource],
    parts: Mapping[str, PartFiles],
    columns: SheetColumns,
    sheet: Sheet,
    references: list[str],
    request: Request,
) -> dict[tuple[str, str], Measured]:
    """By row and label."""
    used = {sample for files in parts.values() for sample in (*files.files.values(), *files.baselines.values())}
    paths = locate_files(sheet.without(set(sheet.samples) - used - set(references)), request.problems)
    request.problems.raise_any()
    column = columns.batch and sheet.find(columns.batch)
    batch_of = combined_labels(sheet, [column] if column else [])
    are_known = bool(column) and sheet.find(request.batch or "") == column
    is_one = not are_known and (request.batch is not None or request.reference)
    if is_one and len({batch_of[sample] for sample in used}) > 1:
        raise InputError(
            f"{sheet.path} has more than one {columns.batch}, and --batch or --reference is for one.\nIf they are new, "
            f"list any references in the sheet and give --new-batch. If they are the model's, give --batch {column}."
        )
    tube_of = read_tubes(sheet, columns.joining.tube, columns.joining.tubes)
    batches = []
    for tube, source in {files.tube: sources[label] for label, files in parts.items()}.items():
        given = [path for path in request.reference if not (columns.joining.tube and source.missing_markers(path))]
        of_tube = [sample for sample in sorted(paths) if tube_of[sample] == tube]
        for name, samples in group_by(of_tube, batch_of).items():
            own = [paths[sample] for sample in samples if sample in references]
            if files := [paths[sample] for sample in samples if sample in used]:
                known_as = name if are_known else request.batch
                batches.append(Batch(source, files, given or own, known_as, tube if columns.joining.tube else ""))
    centers = cluster_batches(batches, request)
    by_sample = {sample: centers[paths[sample]] for sample in used}
    return {
        (row, label): measured
        for label, files in parts.items()
        for row, measured in sources[label].measure_rows(files, by_sample).items()
    }
