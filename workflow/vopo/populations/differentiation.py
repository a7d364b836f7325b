"""The differentiation score of Stanley et al. (2020): each cell coloured by the metaclusters near it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.stats import rankdata

from vopo.arrays import Indices, Matrix, Vector
from vopo.features.gaps import column_medians, fill_gaps
from vopo.features.matrices import Features
from vopo.features.variables import rows_of
from vopo.outcomes.outcomes import Outcomes, number_levels
from vopo.populations.differences import against_the_rest, direction, measures
from vopo.populations.ranks import RankTest
from vopo.populations.records import Differentiation, Populations
from vopo.project.design import Design

_BLOCK = 512


def differentiate(
    cells: Matrix,
    features: Features,
    populations: Populations,
    design: Design,
    *,
    samples: Sequence[str],
    statistic: str,
    alpha: float,
) -> Differentiation:
    rows, whole = rows_of(samples, design.samples), Outcomes.of(design)
    outcomes = Outcomes(whole.values[rows], number_levels(whole.subjects[rows].tolist()), whole.classes)
    statistic = choose_statistic(outcomes) if statistic == "auto" else statistic
    values = measures(design, populations.samples, features.frequency, features.functional, features.cells)[rows]
    # a sample without cells in a metacluster is given the others' median, which speaks for neither side
    filled = (fill_gaps(each, column_medians(each)) for each in np.moveaxis(values, 2, 0))
    sizes, signed = np.stack([metacluster_statistics(each, outcomes, statistic) for each in filled], axis=2)

    by_p_value = statistic in ("rank_sum", "signed_rank")
    profiles, weights = populations.metacluster_profiles, np.hstack([sizes, signed])
    unsigned, scores = np.hsplit(differentiation_scores(cells, profiles, features.solutions, weights, alpha=alpha), 2)
    return Differentiation(
        statistic=statistic,
        rising=direction(design, 1, len(design.classes) - 1),
        alpha=alpha,
        weights=signed,
        unsigned=-np.log10(np.clip(unsigned, 1e-37, 1)) if by_p_value else unsigned,
        signed=scores,
    )


def choose_statistic(outcomes: Outcomes) -> str:
    if not outcomes.classes:
        return "correlation"
    pairs = sum(np.ptp(outcomes.values[samples]) > 0 for samples in outcomes.samples_by_subject())
    return "signed_rank" if pairs > 1 else "rank_sum"


def metacluster_statistics(values: Matrix, outcomes: Outcomes, statistic: str) -> tuple[Vector, Vector]:
    """Each column's unsigned statistic (a test's p-value) and its signed one (a test's -log10 p, with a sign)."""
    if statistic == "correlation":
        signed = _standard_ranks(outcomes.values[:, None])[:, 0] @ _standard_ranks(values)
        return np.abs(signed), signed
    if statistic == "fold_change":
        signed = values[outcomes.values == 1].mean(axis=0) - values[outcomes.values == 0].mean(axis=0)
        return np.abs(signed), signed
    if statistic == "rank_sum":
        unpaired = number_levels(list(zip(outcomes.subjects, outcomes.values, strict=True)))
        outcomes = replace(outcomes, subjects=unpaired)
    one_batch = np.zeros_like(outcomes.subjects)
    last_class = RankTest.of(against_the_rest(outcomes, outcomes.classes - 1), one_batch)
    signed = -np.log10(last_class.p_values(values)) * np.sign(last_class.z_scores(values))
    return RankTest.of(outcomes, one_batch).p_values(values), signed


def differentiation_scores(
    cells: Matrix, profiles: Matrix, solutions: Indices, weights: Matrix, *, alpha: float
) -> Matrix:
    """Average the metaclusters' weights by exp(-alpha * distance) from each cell, then average over the solutions."""
    held = ~np.isnan(profiles[:, 0])
    _, starts, sizes = np.unique(solutions[held], return_index=True, return_counts=True)
    middle = profiles[held].mean(axis=0)
    profiles, weights = (profiles[held] - middle).astype(np.float32), weights[held].astype(np.float32)
    scores = np.empty((len(cells), weights.shape[1]), np.float32)
    for start in range(0, len(cells), _BLOCK):
        distances = _distances(profiles, (cells[start : start + _BLOCK] - middle).astype(np.float32))
        for nearness in np.split(distances, starts[1:]):
            _softmax_in_place(nearness, -alpha)
        scores[start : start + _BLOCK] = distances.T @ weights / len(sizes)
    return scores


def _distances(profiles: Matrix, cells: Matrix) -> Matrix:
    squares = -2 * profiles @ cells.T
    squares += (profiles**2).sum(axis=1, keepdims=True)
    squares += (cells**2).sum(axis=1)
    return np.sqrt(np.abs(squares, out=squares), out=squares)


def _softmax_in_place(distances: Matrix, factor: float) -> None:
    """From the nearest, because exp underflows for a cell far from every profile."""
    distances -= distances.min(axis=0)
    distances *= factor
    np.exp(np.maximum(distances, -60, out=distances), out=distances)  # subnormal numbers are slow
    distances /= distances.sum(axis=0)


def _standard_ranks(values: Matrix) -> Matrix:
    centred = rankdata(values, axis=0) - (len(values) + 1) / 2
    return centred / np.maximum(np.linalg.norm(centred, axis=0), 0.5)
