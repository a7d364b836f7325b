"""The differentiation score of Stanley et al. (2020): each cell coloured by the metaclusters near it."""

from collections.abc import Callable, Sequence

import numpy as np

from vopo.arrays import Indices, Matrix
from vopo.features.gaps import column_medians, fill_gaps
from vopo.features.matrices import Features
from vopo.features.rows import rows_of, values_for
from vopo.outcomes.levels import group_positions
from vopo.populations.comparisons import Inquiry
from vopo.populations.differences import ask
from vopo.populations.records import FREQUENCY, Atlas, Differentiation, Populations
from vopo.project.design import Design
from vopo.project.visits import Visits

_TESTS = ("rank_sum", "signed_rank")
_BLOCK = 2048  # cells whose distances from one solution's profiles stay in the processor's cache


def differentiate(
    atlas: Atlas,
    features: Features,
    populations: Populations,
    design: Design,
    *,
    samples: Sequence[str],
    statistic: str,
    alpha: float,
    visits: Visits | None = None,
) -> Differentiation:
    """With the statistic `auto`, a state marker's score is its effect in the cell's whole type.

    State markers shape the metaclusters, so cells that respond leave theirs, and little of a shift shows within any.
    With `paper`, the solutions' p-values are averaged as logarithms, as in the authors' R code.
    """
    rows = rows_of(samples, design.samples)
    inquiry = ask(design, visits)[0].take(rows).unless_confounded()
    contrast = inquiry.outcomes.contrast()
    shows_effects = statistic == "auto"
    averages_logs = statistic == "paper"
    if shows_effects or averages_logs:
        statistic = contrast.usual_statistic()
    # half a cell of a typical sample keeps the logarithm finite, and the samples in their order
    logged = np.log2(features.frequency.astype(np.float64) + 0.5 / np.median(features.cells))
    measures = logged[..., None] if shows_effects else np.dstack([logged, features.functional])
    values = values_for(design, measures, populations.samples)[rows]
    # a sample without cells in a metacluster is given the others' median, which speaks for neither side
    filled = (fill_gaps(measure, column_medians(measure)) for measure in np.moveaxis(values, 2, 0))
    by_measure = [contrast.statistics(measure, statistic, inquiry.nuisance) for measure in filled]
    sizes = np.column_stack([found.unsigned for found in by_measure])
    weights = np.column_stack([found.signed for found in by_measure])

    both = np.hstack([sizes[:, [FREQUENCY]], weights])
    profiles = populations.metacluster_profiles
    scores = differentiation_scores(atlas.values, profiles, features.solutions, both, alpha=alpha)
    unsigned, signed = np.hsplit(scores, [1])
    if statistic in _TESTS and averages_logs:
        p_values = sizes[:, [FREQUENCY]]
        unsigned = differentiation_scores(
            atlas.values, profiles, features.solutions, p_values, alpha=alpha, scale=_surprise
        )
    elif statistic in _TESTS:
        unsigned = _surprise(unsigned)
    if shows_effects:
        levels = values_for(design, populations.types.state_means.astype(np.float64), populations.samples)[rows]
        signed = np.hstack([signed, _rises(levels, inquiry)[populations.types.labels[atlas.centers]]])
    effect = contrast.level_effect
    return Differentiation(
        statistic=statistic,
        rising=contrast.describe_rise(),
        level_unit=(f"log₂ {effect.label}" if effect.is_ratio else effect.axis) if shows_effects else "",
        alpha=alpha,
        weights=weights[:, [FREQUENCY]],
        unsigned=unsigned,
        signed=signed,
    )


def _surprise(p_values: Matrix) -> Matrix:
    return -np.log10(np.clip(p_values, 1e-37, 1))


def _rises(levels: Matrix, inquiry: Inquiry) -> Matrix:
    """Types x state markers, with 0 where there is no estimate."""
    rises = np.zeros(levels.shape[1:], np.float32)
    for places, columns, asked in inquiry.by_presence(levels, np.ones(rises.shape, bool)):
        rises[places] = asked.outcomes.contrast().rises(columns, asked.nuisance)
    return np.nan_to_num(rises, posinf=0, neginf=0)


def differentiation_scores(
    cells: Matrix,
    profiles: Matrix,
    solutions: Indices,
    weights: Matrix,
    *,
    alpha: float,
    scale: Callable[[Matrix], Matrix] = np.asarray,
) -> Matrix:
    """Average the metaclusters' weights by exp(-alpha * distance) from a cell, then the solutions on this `scale`."""
    held = ~np.isnan(profiles[:, 0])
    middle = profiles[held].mean(axis=0)
    profile_terms = _profile_terms(alpha * (profiles[held] - middle))
    # the last row sums the nearness, by which the others are divided
    weight_rows = np.vstack([weights[held].T, np.ones(held.sum())]).astype(np.float32)
    by_solution = [rows for rows in group_positions(solutions[held].astype(np.intp)) if len(rows)]

    scores = np.zeros((weights.shape[1], len(cells)), np.float32)
    for start in range(0, len(cells), _BLOCK):
        block = slice(start, start + _BLOCK)
        cell_terms = _cell_terms(alpha * (cells[block] - middle))
        for rows in by_solution:
            sums = weight_rows[:, rows] @ _nearness(profile_terms[rows] @ cell_terms)
            scores[:, block] += scale(sums[:-1] / sums[-1])
    return scores.T / len(by_solution)


def _profile_terms(profiles: Matrix) -> Matrix:
    """Their product with `_cell_terms` is the squared distance: -2 p·c + |p|² + |c|²."""
    return np.column_stack([-2 * profiles, (profiles**2).sum(axis=1), np.ones(len(profiles))]).astype(np.float32)


def _cell_terms(cells: Matrix) -> Matrix:
    return np.vstack([cells.T, np.ones(len(cells)), (cells**2).sum(axis=1)]).astype(np.float32, order="C")


def _nearness(squares: Matrix) -> Matrix:
    """In place. It is relative to the nearest profile, because exp underflows for a cell far from all of them."""
    distances = np.sqrt(np.abs(squares, out=squares), out=squares)
    exponents = np.subtract(distances.min(axis=0), distances, out=distances)
    np.maximum(exponents, -60, out=exponents)  # subnormal numbers are slow
    return np.exp(exponents, out=exponents)
