"""The populations that vopo 0.1.0 found in this project, which the user may have named."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vopo.jobs.aside import KEPT
from vopo.jobs.job import RESULTS
from vopo.populations.ids import is_of_first_release, key_of

_TABLE = "populations.tsv"
_FACTS = ["population", "name", "number", "drafted_name", "mean_frequency", "recurrence"]


@dataclass(frozen=True)
class EarlierPopulations:
    """All of that run's, since each is bounded by the others."""

    keys: list[str]
    drafted_names: list[str]
    shares: list[float]
    medians: dict[str, list[float]]
    """By marker."""
    named: list[str]
    """The keys that the user gave a name."""


def find_earlier_populations(directory: Path, given_ids: Collection[str]) -> EarlierPopulations | None:
    """From the newest table that has most of these ids. The first run moves it from results/ to kept/."""
    asked = {key for key in map(key_of, given_ids) if is_of_first_release(key)}
    if not asked:
        return None
    paths = [directory / RESULTS / _TABLE, *sorted((directory / KEPT).glob(f"*/{_TABLE}"), reverse=True)]
    found = [each for path in paths if (each := _read(path, asked)) and each.named]
    return max(found, key=lambda each: len(each.named), default=None)


def _read(path: Path, asked: set[str]) -> EarlierPopulations | None:
    """None unless the table is as that release wrote it: a name must never stop a run."""
    import pandas as pd  # slow, and few projects need it to plan

    try:
        table = pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False)
        medians = table.drop(columns=_FACTS).astype(float)
        shares = table["mean_frequency"].astype(float)
    except (OSError, KeyError, ValueError):
        return None
    if not (np.isfinite(medians.to_numpy()).all() and shares.min() > 0 and abs(shares.sum() - 1) < 0.01):
        return None
    keys = [key_of(each) for each in table["population"]]
    return EarlierPopulations(
        keys=keys,
        drafted_names=table["drafted_name"].tolist(),
        shares=shares.tolist(),
        medians={marker: medians[marker].tolist() for marker in medians.columns},
        named=sorted(key for key in asked if keys.count(key) == 1),
    )
