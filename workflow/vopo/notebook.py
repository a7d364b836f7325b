"""A project's results as pandas tables. Only the published files are read, so any release's results open."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import pandas as pd

from vopo.errors import InputError, listed, nearest_hint
from vopo.files import read_json, without_guard
from vopo.spreadsheet.xlsx import ABOUT

# Even where they look like numbers, or like "NA".
_TEXTS = {"sample", "subject", "analysis", "tube", "source", "marker", "name", "drafted_name", "cell_type", "parent"}
_CLASSES = {"outcome", "predicted"}


@dataclass(frozen=True, repr=False)
class _Tables:
    folder: Path

    @property
    def table_names(self) -> list[str]:
        """Every table in this folder and below it, such as the numbers behind each figure."""
        paths = (path.relative_to(self.folder).with_suffix("") for path in self.folder.rglob("*.tsv"))
        return sorted(path.as_posix() for path in paths)

    def table(self, name: str) -> pd.DataFrame:
        """Read one of `table_names`, such as ``features/frequency``."""
        name = name.removesuffix(".tsv")
        table = _read_table(self.folder / f"{name}.tsv")
        if table is None:
            hint = nearest_hint(name, self.table_names) or " `table_names` lists those that it has."
            raise InputError(f"{self.folder} has no table {name}.{hint}")
        return table

    def __repr__(self) -> str:
        lines = [f"{type(self).__name__} in {self.folder}"]
        for field in fields(self):
            value = getattr(self, field.name)
            if isinstance(value, pd.DataFrame):
                lines.append(f"  .{field.name}: {len(value):,} rows, {value.shape[1]:,} columns")
            elif isinstance(value, dict) and value:
                lines.append(f"  .{field.name}: {listed(value)}")
        return "\n".join(lines)


@dataclass(frozen=True, repr=False)
class TubeResults(_Tables):
    """What was found among one panel's cells, without any outcome."""

    cell_types: pd.DataFrame | None
    populations: pd.DataFrame | None
    type_frequencies: pd.DataFrame | None
    frequencies: pd.DataFrame | None


@dataclass(frozen=True, repr=False)
class SourceResults(_Tables):
    """How one source's cells differ with an analysis's outcome."""

    cell_types: pd.DataFrame | None
    populations: pd.DataFrame | None
    state_markers: pd.DataFrame | None
    gates: pd.DataFrame | None


@dataclass(frozen=True, repr=False)
class AnalysisResults(SourceResults):
    """One analysis. `load_results` describes its attributes."""

    summary: dict[str, Any]
    predictions: pd.DataFrame | None
    holdout: pd.DataFrame | None
    findings: pd.DataFrame | None
    sources: dict[str, SourceResults]


@dataclass(frozen=True, repr=False)
class Results(TubeResults):
    """A project's results. `load_results` describes its attributes."""

    overview: pd.DataFrame | None
    cells: pd.DataFrame | None
    statistics: dict[str, pd.DataFrame]
    analyses: dict[str, AnalysisResults]
    tubes: dict[str, TubeResults]
    provenance: dict[str, Any]


def load_results(directory: Path | str) -> Results:
    """Open a project's results as pandas tables.

    Names stay text as they were typed, even ``007``, ``NA`` or ``=A1``. A table that the run did not make is None:
    an analysis of a gated table has no populations, and the results of vopo 0.1.0 have no cell types.

    Parameters
    ----------
    directory
        The project, or its ``results`` folder, which may have been copied anywhere under any name.

    Returns
    -------
    An object with these attributes, which printing it lists.

    overview
        A row per analysis, with its score, interval, p-value and verdict.
    cells
        A row per sample, with its events and cells.
    cell_types, populations
        A row for each, with its name and median profile.
    type_frequencies, frequencies
        Each sample's share of cells in each type, and in each population. The index is the sample, and the columns
        are the names.
    statistics
        The worksheets of ``statistics.xlsx`` by title: counts, percentages and medians beside the sheet's columns.
    analyses
        By name. Each has ``summary``, the dict of its ``summary.json``, and the tables ``predictions``, ``holdout``,
        ``findings``, ``cell_types``, ``populations``, ``state_markers`` and ``gates``. Where it joins several sources
        of cells, the last four are in ``sources``, by name.
    tubes
        By name, where there are several. Each has its own types, populations and frequencies.
    provenance
        The run's config, versions and checksums.
    table(name), table_names
        Any other table, such as ``figures/atlas_populations``. Analyses and tubes have these too.

    Raises
    ------
    InputError
        If the folder holds no results, or one of its files is damaged.

    Examples
    --------
    >>> results = vopo.load_results("demo")
    >>> response = results.analyses["response"]
    >>> response.summary["auc"], response.summary["verdict"]
    >>> response.populations.query("fdr < 0.05")[["name", "direction"]]
    >>> results.frequencies.join(response.predictions.set_index("sample")["outcome"]).groupby("outcome").median()
    """
    folder = _results_folder(Path(directory).expanduser())
    return Results(
        **vars(_read_tube(folder)),
        overview=_read_table(folder / "overview.tsv"),
        cells=_read_table(folder / "cells.tsv"),
        statistics=_read_workbook(folder / "statistics.xlsx"),
        analyses={each.name: _read_analysis(each) for each in _folders_in(folder / "analyses")},
        tubes={each.name: _read_tube(each) for each in _folders_in(folder / "tubes")},
        provenance=_read_keys(folder / "provenance.json"),
    )


def _results_folder(directory: Path) -> Path:
    for folder in (directory / "results", directory):
        is_analysis = (folder / "predictions.tsv").exists()
        has_tables = any((folder / name).exists() for name in ("overview.tsv", "populations.tsv"))
        if (has_tables and not is_analysis) or any(folder.glob("analyses/*/*.tsv")):
            return folder
    if not directory.is_dir():
        raise InputError(f"{directory} is not a folder. Give the project's folder, or its results folder.")
    if (directory / "predictions.tsv").exists() and (directory / "summary.json").exists():
        raise InputError(f"{directory} holds one analysis. Give the project's folder, and take it from `analyses`.")
    raise InputError(f"{directory} holds no results. Give a project's folder, after `vopo run` has finished there.")


def _folders_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("[!.]*") if path.is_dir() and any(path.rglob("*.tsv")))


def _read_tube(folder: Path) -> TubeResults:
    types = _read_table(folder / "cell_types.tsv")
    populations = _read_table(folder / "populations.tsv")
    return TubeResults(
        folder=folder,
        cell_types=types,
        populations=populations,
        type_frequencies=_named(_read_table(folder / "features/cell_types.tsv"), types, "id", "cell_type"),
        frequencies=_named(_read_table(folder / "features/populations.tsv"), populations, "population", "name"),
    )


def _read_source(folder: Path) -> SourceResults:
    return SourceResults(
        folder=folder,
        cell_types=_read_table(folder / "cell_types.tsv"),
        populations=_read_table(folder / "populations.tsv"),
        state_markers=_read_table(folder / "state_markers.tsv"),
        gates=_read_table(folder / "sorting/gates.tsv"),
    )


def _read_analysis(folder: Path) -> AnalysisResults:
    summary = _read_keys(folder / "summary.json")
    classes = _CLASSES if summary.get("classes") else set()
    return AnalysisResults(
        **vars(_read_source(folder)),
        summary=summary,
        predictions=_read_table(folder / "predictions.tsv", classes),
        holdout=_read_table(folder / "holdout.tsv", classes),
        findings=_read_table(folder / "findings.tsv"),
        sources={each.name: _read_source(each) for each in _folders_in(folder / "sources")},
    )


def _named(shares: pd.DataFrame | None, key: pd.DataFrame | None, ids: str, names: str) -> pd.DataFrame | None:
    """With names in the place of ids. Under 0.1.0 two populations could have one name, and these keep their ids too."""
    if shares is None or key is None:
        return None
    uses = Counter(key[names])
    headings = {
        identity: name if uses[name] == 1 else f"{name} ({identity})"
        for identity, name in zip(key[ids], key[names], strict=True)
    }
    return shares.set_index("sample").rename(columns=headings)


def _read_table(path: Path, more_texts: Collection[str] = ()) -> pd.DataFrame | None:
    if not path.is_file():
        return None
    texts = dict.fromkeys([*_TEXTS, *more_texts], str)
    try:
        table = pd.read_csv(path, sep="\t", dtype=texts, keep_default_na=False, na_values=[""], low_memory=False)
    except ValueError as error:
        raise _damaged(path, error) from None
    for name in table.select_dtypes(["object", "string"]):
        table[name] = table[name].map(without_guard)
    return table.rename(columns=without_guard)


def _read_workbook(path: Path) -> dict[str, pd.DataFrame]:
    """Cells are taken as they are stored: pandas' own reader would make a number of the text 007."""
    from python_calamine import CalamineError, CalamineWorkbook

    if not path.is_file():
        return {}
    try:
        with CalamineWorkbook.from_path(path) as workbook:
            sheets = [workbook.get_sheet_by_name(title, load_merged_cells=False) for title in workbook.sheet_names]
    except CalamineError as error:
        raise _damaged(path, error) from None
    return {sheet.name: _as_table(sheet.to_python()) for sheet in sheets if sheet.height and sheet.name != ABOUT}


def _as_table(grid: list[list[Any]]) -> pd.DataFrame:
    rows = [[float("nan") if cell == "" else cell for cell in row] for row in grid[1:]]
    return pd.DataFrame(rows, columns=grid[0])


def _read_keys(path: Path) -> dict[str, Any]:
    try:
        return read_json(path) if path.is_file() else {}
    except ValueError as error:
        raise _damaged(path, error) from None


def _damaged(path: Path, error: Exception) -> InputError:
    return InputError(f"{path} is not as vopo wrote it ({error}). Move it away, and run the project again.")
