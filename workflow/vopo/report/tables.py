"""A gated table's tests, its five-method comparison and its closest populations, as the report lists them."""

import pandas as pd

from vopo.tables.records import METHOD_NAMES, AgainstClusters, Stability

MOST_ROWS = 200
_TESTS = {"t_p_value": "t-test p", "t_fdr": "t-test FDR", "rank_p_value": "rank p", "rank_fdr": "rank FDR"}


def screen_rows(screen: pd.DataFrame) -> pd.DataFrame:
    return screen[["variable", "difference", *_TESTS]].rename(columns=_TESTS).head(MOST_ROWS)


def performance_rows(stability: Stability) -> pd.DataFrame:
    means = stability.performance.set_index(["estimate", "method"])
    columns = {
        f"{measure}, {estimate.replace('_', ' ')}": means.loc[estimate, measure].round(2)
        for estimate in ("out_of_bag", "resubstitution")
        for measure in ("accuracy", "sensitivity", "specificity")
    }
    return pd.DataFrame(columns).rename(index=METHOD_NAMES).reset_index()


def importance_rows(stability: Stability) -> pd.DataFrame:
    chosen = stability.importance[stability.importance["mean"] > 0]
    return chosen[["variable", "direction", "mean", *METHOD_NAMES]].rename(columns=METHOD_NAMES).head(MOST_ROWS)


def tracked_rows(against: AgainstClusters) -> pd.DataFrame:
    return against.best_tracked.head(MOST_ROWS)
