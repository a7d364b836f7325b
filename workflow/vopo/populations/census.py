"""A second pass over each file, once its cells have types and populations: counts, true medians, and a draw of events.

The centers cannot stand in for this. They give means and not medians, and they are corrected, which no sorter is.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from vopo.arrays import Indices, Mask, Matrix, Vector, random_stream
from vopo.cells.load import load_cells, untransform
from vopo.cells.reading import Reading
from vopo.clustering.centers import DROPPED
from vopo.correction.alignment import Alignment
from vopo.outcomes.levels import group_positions
from vopo.populations.membership import Membership
from vopo.populations.profiles import FEWEST_CELLS
from vopo.populations.records import Populations

DRAWS = 200_000
"""About so many events are drawn from a cohort."""
FULL_SAMPLE = 2000
"""A sample of fewer cells counts for less, or a handful of its cells would decide the gates."""


@dataclass(frozen=True)
class Tally:
    """Of the types, or of the populations."""

    counts: Matrix
    """Samples x subsets."""
    medians: Matrix
    """Samples x subsets x state markers, on the linear scale. NaN where a sample has too few of the subset's cells."""
    transformed_medians: Matrix
    is_unknown: Mask
    """Samples x subsets: where a failed stain has spoilt the count."""


@dataclass(frozen=True)
class DrawnEvents:
    values: Matrix
    """Events x markers, as a sorter sees them: compensated, but neither transformed nor corrected."""
    weights: Vector
    """The share of its sample's cells that an event stands for, so that samples count alike."""
    owners: Indices
    types: Indices
    populations: Indices
    """DROPPED for an event that was gated or cleaned out."""
    chooses: Mask
    """A random half, which may choose gates. The other half measures them."""


@dataclass(frozen=True)
class Counted:
    """The part of a `Census` that the workbook reads."""

    samples: list[str]
    types: Tally
    populations: Tally


@dataclass(frozen=True)
class Census(Counted):
    events: DrawnEvents


Rows = TypeVar("Rows", Tally, DrawnEvents)


def join_counts(parts: Sequence[Counted]) -> Counted:
    return Counted(
        samples=[sample for part in parts for sample in part.samples],
        types=_stacked([part.types for part in parts]),
        populations=_stacked([part.populations for part in parts]),
    )


def join_censuses(parts: Sequence[Census]) -> Census:
    firsts = np.cumsum([0, *(len(part.samples) for part in parts)]).tolist()
    events = [replace(part.events, owners=part.events.owners + firsts[at]) for at, part in enumerate(parts)]
    return Census(**vars(join_counts(parts)), events=_stacked(events))


def events_of(census: Census, samples: Sequence[str]) -> DrawnEvents:
    """Those of these samples, with their places among them as owners."""
    places = {sample: place for place, sample in enumerate(samples)}
    owners = np.array([places.get(sample, -1) for sample in census.samples])[census.events.owners]
    renumbered = replace(census.events, owners=owners)
    return DrawnEvents(**{name: values[owners >= 0] for name, values in vars(renumbered).items()})


def _stacked(parts: Sequence[Rows]) -> Rows:
    return type(parts[0])(**{name: np.concatenate([vars(part)[name] for part in parts]) for name in vars(parts[0])})


def take_census(
    sample: str,
    path: Path,
    reading: Reading,
    alignment: Alignment | None,
    membership: Membership,
    unknown: tuple[Mask, Mask],
    populations: Populations,
    *,
    seed: int,
) -> Census:
    """`unknown` is from `Placer.unknown`."""
    rows = membership.cell_rows
    unknown_types, unknown_populations = unknown
    state = populations.state.tolist()
    of_state = replace(reading, cofactors=[reading.cofactors[at] for at in state] if reading.cofactors else [])
    if not state:
        levels = np.empty((len(rows), 0), np.float32)
    elif alignment:
        levels = alignment.apply(load_cells(path, reading, rows).values)[:, state]
    else:
        levels = load_cells(path, replace(of_state, columns=[reading.columns[at] for at in state]), rows).values
    return Census(
        samples=[sample],
        types=tally(levels, membership.types[rows], unknown_types, of_state),
        populations=tally(levels, membership.populations[rows], unknown_populations, of_state),
        events=draw_events(path, reading, membership, draws=DRAWS / len(populations.samples), seed=seed),
    )


def tally(levels: Matrix, labels: Indices, is_unknown: Mask, reading: Reading) -> Tally:
    """Of one sample. `levels` are its cells' transformed state markers, and `reading` has those markers' cofactors."""
    subsets = len(is_unknown)
    counts = np.bincount(labels, minlength=subsets)
    medians, transformed = np.full((2, subsets, levels.shape[1]), np.nan)
    members = group_positions(labels) if levels.size else []
    for subset in np.flatnonzero(counts >= FEWEST_CELLS) if members else []:
        ordered = np.ascontiguousarray(levels.take(members[subset], axis=0).T)
        ordered.sort()  # vectorised, and so far quicker than np.median
        middles = ordered[:, [(counts[subset] - 1) // 2, counts[subset] // 2]].T.astype(np.float64)
        transformed[subset] = middles.mean(axis=0)
        medians[subset] = untransform(middles, reading).mean(axis=0)
    return Tally(counts[None], medians[None], transformed[None], is_unknown[None])


def draw_events(path: Path, reading: Reading, membership: Membership, *, draws: float, seed: int) -> DrawnEvents:
    """Each population gives events in proportion to the root of its size, so that rare ones are well known too."""
    strata = membership.populations - DROPPED
    sizes = np.bincount(strata)
    roots = np.sqrt(sizes)
    chances = np.minimum(1, draws / roots.sum() / np.maximum(roots, 1))
    random = random_stream(seed, "drawn events")
    rows = np.flatnonzero(random.random(len(strata)) < chances[strata])
    found = load_cells(path, replace(reading, transform="none", gates=[]), rows)
    return DrawnEvents(
        values=found.values,
        weights=1 / chances[strata[found.rows]] / max(sizes[1:].sum(), FULL_SAMPLE),
        owners=np.zeros(len(found.rows), np.int32),
        types=membership.types[found.rows],
        populations=membership.populations[found.rows],
        chooses=random.random(len(found.rows)) < 0.5,
    )
