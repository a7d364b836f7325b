"""A gated table, the five-method comparison, and gates against clusters."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from vopo.figures.gates_performance import METHOD_NAMES
from vopo.files import load
from vopo.project.design import Design
from vopo.tables.study import for_design
from vopo.tables.table import GatedTable, describe

MOST_ROWS = 200
_TEXTS = ["variable", "gate", "population", "clusters_analysis"]


def gates_section(design: Design, files: Mapping[str, Path]) -> dict[str, Any]:
    """A part for each of the folders that the analysis has."""
    return {
        "look": "look" in files and _look(files["look"], for_design(load(files["table.npz"], GatedTable), design)),
        "stability": "stability" in files and _stability(files["stability"], design),
        "against": "against_clusters" in files and _against_clusters(files["against_clusters"]),
    }


def _look(folder: Path, table: GatedTable) -> dict[str, Any]:
    headings = {"t_p_value": "t-test p", "t_fdr": "t-test FDR", "rank_p_value": "rank p", "rank_fdr": "rank FDR"}
    screen = _read(folder / "screen.tsv") if (folder / "screen.tsv").exists() else None
    return {
        "folder": folder,
        "understood": describe(table),
        "screen": screen if screen is None else screen[["variable", "difference", *headings]].rename(columns=headings),
    }


def _stability(folder: Path, design: Design) -> dict[str, Any]:
    means = _read(folder / "performance.tsv").set_index(["estimate", "method"])
    columns = {
        f"{measure}, {estimate.replace('_', ' ')}": means.loc[estimate, measure].round(2)
        for estimate in ("out_of_bag", "resubstitution")
        for measure in ("accuracy", "sensitivity", "specificity")
    }
    importance = _read(folder / "importance.tsv").query("mean > 0")
    return {
        "folder": folder,
        "accuracy": {estimate: rows.agg(["min", "max"]) for estimate, rows in means["accuracy"].groupby("estimate")},
        "commonest": max(Counter(design.labels).values()) / len(design.samples),
        "performance": pd.DataFrame(columns).rename(index=METHOD_NAMES).reset_index(),
        "importance": importance[["variable", "direction", "mean", *METHOD_NAMES]].rename(columns=METHOD_NAMES),
    }


def _against_clusters(folder: Path) -> dict[str, Any]:
    contests = _read(folder / "difference.tsv").to_dict("records")
    return {"folder": folder, "contests": contests, "tracked": _read(folder / "best_tracked.tsv")}


def _read(path: Path) -> pd.DataFrame:
    texts = dict.fromkeys(_TEXTS, str)
    table = pd.read_csv(path, sep="\t", dtype=texts, keep_default_na=False, na_values=[""], nrows=MOST_ROWS)
    return table.replace(r"^'(?=[=@+-])", "", regex=True)  # the guard against formulas is for spreadsheets
