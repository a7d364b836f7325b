"""What the resamples say of each method, variable and specimen."""

from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd

from vopo.arrays import Indices, Mask, Matrix, Vector
from vopo.evaluation.findings import CallRates, MethodScore, MethodScores
from vopo.tables.bootstrap import Resamples
from vopo.tables.methods import FITTERS

METHODS = list(FITTERS)
PENALISED = ["elastic_net", "lasso"]
MEASURES = ["accuracy", "sensitivity", "specificity"]
TOP_VARIABLES = 12


def performance_by_resample(resamples: Resamples, targets: Indices) -> pd.DataFrame:
    """A measure is missing from a resample that left out no sample of the class that it needs."""
    scored = {"out_of_bag": resamples.copies == 0, "resubstitution": resamples.copies}
    among = dict(zip(MEASURES, [targets >= 0, targets == 1, targets == 0], strict=True))
    return pd.concat(
        pd.DataFrame(
            {"resample": resamples.numbers + 1, "method": method, "estimate": estimate}
            | {name: _share(resamples.correct[:, index], weights * chosen, axis=1) for name, chosen in among.items()}
        )
        for index, method in enumerate(METHODS)
        for estimate, weights in scored.items()
    )


def performance(by_resample: pd.DataFrame) -> pd.DataFrame:
    groups = by_resample.groupby(["method", "estimate"], sort=False)[MEASURES]
    return groups.mean().join(groups.std().add_suffix("_sd")).reset_index()


def method_scores(performance: pd.DataFrame) -> MethodScores:
    table = performance.set_index(["method", "estimate"])

    def measures(method: str, estimate: str) -> CallRates:
        row = table.loc[method, estimate]
        return CallRates(**{name: None if np.isnan(value) else float(value) for name, value in row.items()})

    return MethodScores(
        {method: MethodScore(measures(method, "out_of_bag"), measures(method, "resubstitution")) for method in METHODS}
    )


def importance(resamples: Resamples, variables: list[str]) -> pd.DataFrame:
    """How often each method chose each variable, most chosen first. `higher` is in the positive class."""
    chosen = resamples.coefficients != 0
    signs = np.sign(resamples.coefficients).sum(axis=0)
    # A penalised coefficient is given the other variables, so its sign may not be that of the plain difference.
    plain = signs[~np.isin(METHODS, PENALISED)].sum(axis=0)
    direction = _directions(np.where(plain != 0, plain, signs.sum(axis=0)))
    table = pd.DataFrame({"variable": variables, "direction": direction, "mean": chosen.mean(axis=(0, 1))})
    for index, method in enumerate(METHODS):
        table[method] = chosen[:, index].mean(axis=0)
        table[f"{method}_direction"] = _directions(signs[index])
        table[f"{method}_modal"] = modal_model(chosen[:, index])
    return table.sort_values("mean", ascending=False, kind="stable")


def top_variables(importance: pd.DataFrame) -> pd.Series:
    """The names of the most chosen variables, by their position in the table."""
    return importance.loc[importance["mean"] > 0, "variable"].head(TOP_VARIABLES)


def modal_model(chosen: Mask) -> Mask:
    """The set of variables chosen most often. Of equals, the one most like the other resamples'."""
    models, counts = np.unique(chosen, axis=0, return_counts=True)
    best = np.lexsort((np.abs(models - chosen.mean(axis=0)).sum(axis=1), -counts))[0]
    return models[best]


def model_sizes(resamples: Resamples) -> pd.DataFrame:
    sizes = np.count_nonzero(resamples.coefficients, axis=2)
    rows = [
        (method, size, count)
        for index, method in enumerate(METHODS)
        for size, count in sorted(Counter(sizes[:, index]).items())
    ]
    return pd.DataFrame(rows, columns=["method", "variables", "resamples"])


def coefficient_spread(resamples: Resamples, top: pd.Series) -> pd.DataFrame:
    """Percentiles of each coefficient, over the resamples that chose the variable. `top` names them by position."""
    percentiles = [5, 25, 50, 75, 95]
    rows = [
        (variable, method, len(values), *np.percentile(values, percentiles))
        for position, variable in top.items()
        for index, method in enumerate(METHODS)
        if len(values := (every := resamples.coefficients[:, index, position])[every != 0])
    ]
    return pd.DataFrame(rows, columns=["variable", "method", "resamples", *(f"p{p}" for p in percentiles)])


def selection_correlation(resamples: Resamples, top: pd.Series) -> pd.DataFrame:
    """Within each method, the correlation over resamples between two variables' being chosen."""
    rows = []
    for index, method in enumerate(METHODS):
        correlations = pd.DataFrame(resamples.coefficients[:, index, top.index] != 0, columns=list(top)).corr()
        rows += [(method, first, second, correlations.at[first, second]) for first, second in combinations(top, 2)]
    return pd.DataFrame(rows, columns=["method", "first", "second", "correlation"])


def concordance(resamples: Resamples, top: pd.Series) -> pd.DataFrame:
    """For each variable and pair of methods, in how many resamples both, one or neither chose it."""
    rows = []
    for position, variable in top.items():
        chosen = dict(zip(METHODS, resamples.coefficients[:, :, position].T != 0, strict=True))
        for first, second in combinations(METHODS, 2):
            rows.append((variable, first, second, *np.bincount(2 * chosen[second] + chosen[first], minlength=4)))
    return pd.DataFrame(rows, columns=["variable", "first", "second", "neither", "first_only", "second_only", "both"])


def specimens(resamples: Resamples) -> pd.DataFrame:
    """How often each specimen was classified correctly when it was out of bag."""
    left_out = resamples.copies == 0
    shares = pd.DataFrame(_share(resamples.correct, left_out[:, None], axis=0).T, columns=METHODS)
    return shares.assign(
        mean=shares.mean(axis=1),
        coefficient_of_variation=shares.std(axis=1) / shares.mean(axis=1),
        times_out_of_bag=left_out.sum(axis=0),
    )


def _share(correct: Mask, weights: Matrix, axis: int) -> Matrix:
    totals = weights.sum(axis=axis)
    return (correct * weights).sum(axis=axis) / np.where(totals > 0, totals, np.nan)


def _directions(signs: Vector) -> Vector:
    return np.select([signs > 0, signs < 0], ["higher", "lower"], "")
