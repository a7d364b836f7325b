"""A first look at the variables: their correlations, and a test of each alone."""

import warnings

import numpy as np
import pandas as pd
from scipy import stats

from vopo.arrays import Indices, Matrix, Vector, random_stream
from vopo.errors import InputError, listed
from vopo.features.logits import Logits, varying
from vopo.outcomes.levels import group_positions
from vopo.tables.table import GatedTable

CORRELATION_BINS = 40
FEWEST_PAIRS = 3


def standardised(gated: GatedTable, seed: int) -> pd.DataFrame:
    """All samples prepared together, with their gaps kept. This is for looking at, and no classifier sees it."""
    kept = varying(gated.values)
    if not kept.size:
        raise InputError(f"No variable differs between the samples {listed(gated.samples)}. Check the table.")
    values = gated.values[:, kept]
    transformed = Logits.learn(values, np.array(gated.scales)[kept]).apply(values, random_stream(seed, "gates look"))
    table = pd.DataFrame(transformed, columns=np.array(gated.variables)[kept])
    return (table - table.mean()) / table.std()


def within_subjects(table: pd.DataFrame, values: Vector, subjects: Indices) -> pd.DataFrame:
    """Each variable's correlation between a subject's specimens of lowest and highest outcome, or first and last."""
    repeated = [rows[np.argsort(values[rows], kind="stable")] for rows in group_positions(subjects) if len(rows) > 1]
    if len(repeated) < FEWEST_PAIRS:
        return pd.DataFrame()
    first, last = (table.iloc[[rows[end] for rows in repeated]].reset_index(drop=True) for end in (0, -1))
    with warnings.catch_warnings(action="ignore"):  # a variable that is constant on one side has none
        return pd.DataFrame({"variable": table.columns, "correlation": first.corrwith(last)}).dropna()


def pairwise_correlations(table: pd.DataFrame) -> pd.DataFrame:
    """A histogram of the correlations between all pairs of variables."""
    correlations = table.corr(min_periods=FEWEST_PAIRS).to_numpy().clip(-1, 1)
    np.fill_diagonal(correlations, np.nan)
    twice, edges = np.histogram(correlations, bins=CORRELATION_BINS, range=(-1, 1))
    return pd.DataFrame({"low": edges[:-1], "high": edges[1:], "pairs": twice // 2})


def screen(table: pd.DataFrame, targets: Indices, subjects: Indices) -> pd.DataFrame:
    """A t-test and a rank test per variable, on one mean per subject and class.

    Where only some subjects are paired, the tests use the larger group that can be tested: paired or unpaired.
    """
    negative, positive = (table[targets == label].groupby(subjects[targets == label]).mean() for label in (0, 1))
    pairs = negative.index.intersection(positive.index)
    singles = [len(side) - len(pairs) for side in (negative, positive)]
    paired = len(pairs) > 1 and (len(pairs) >= sum(singles) or min(singles) < 2)
    first, second = (side.loc[pairs] if paired else side.drop(pairs) for side in (positive, negative))
    with warnings.catch_warnings(action="ignore"):  # a variable with too few values gets no p-value
        t, rank = _paired_tests(first - second) if paired else _unpaired_tests(first, second)
    result = pd.DataFrame(
        {
            "variable": table.columns,
            "tests": "paired t, signed-rank" if paired else "Welch t, rank-sum",
            "subjects": len(pairs) if paired else sum(singles),
            "difference": (first - second).mean() if paired else first.mean() - second.mean(),
            "t_p_value": t,
            "t_fdr": _false_discovery_rates(t),
            "rank_p_value": rank,
            "rank_fdr": _false_discovery_rates(rank),
        }
    )
    return result.sort_values(["rank_p_value", "t_p_value"], kind="stable")


def principal_components(table: pd.DataFrame) -> pd.DataFrame:
    """Scores on the first two components, each headed with its share of the variance."""
    left, singular, _ = np.linalg.svd(table.fillna(0).to_numpy(), full_matrices=False)
    shares = singular**2 / (singular**2).sum()
    return pd.DataFrame({f"PC{k + 1} ({shares[k]:.0%})": left[:, k] * singular[k] for k in range(len(shares))[:2]})


def _paired_tests(differences: pd.DataFrame) -> tuple[Matrix, Matrix]:
    # One variable at a time, or a tie in one would take the exact test from all.
    rank = [stats.wilcoxon(each.dropna()).pvalue if each.count() > 1 else np.nan for _, each in differences.items()]
    return stats.ttest_1samp(differences, 0, nan_policy="omit").pvalue, np.array(rank)


def _unpaired_tests(first: pd.DataFrame, second: pd.DataFrame) -> tuple[Matrix, Matrix]:
    rank = [stats.mannwhitneyu(first[name].dropna(), second[name].dropna()).pvalue for name in first]
    return stats.ttest_ind(first, second, equal_var=False, nan_policy="omit").pvalue, np.array(rank)


def _false_discovery_rates(p_values: Matrix) -> Matrix:
    """Benjamini and Hochberg's, with a variable that could not be tested counting as a p-value of 1."""
    return np.where(np.isnan(p_values), np.nan, stats.false_discovery_control(np.nan_to_num(p_values, nan=1)))
