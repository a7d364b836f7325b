"""What the jobs of a gated table store for its figures and the report."""

from dataclasses import dataclass

import pandas as pd

from vopo.arrays import Indices, Matrix
from vopo.evaluation.rivals import Contest

METHOD_NAMES = {
    "elastic_net": "Elastic net",
    "lasso": "Lasso",
    "forest": "Random forest",
    "dlda": "DLDA",
    "best_single": "Best single",
}


@dataclass(frozen=True)
class Look:
    """A first look at the table. What its design doesn't allow is None."""

    understood: list[str]
    variables: pd.DataFrame
    few_events: pd.DataFrame
    correlations: pd.DataFrame | None
    within_subjects: pd.DataFrame | None
    screen: pd.DataFrame | None
    screened_classes: list[str]
    """A difference in the screen is the second less the first."""


@dataclass(frozen=True)
class Tree:
    leaves: Indices
    links: Matrix
    """Links x 4 corners x (place among the leaves, height)."""


@dataclass(frozen=True)
class HeatMap:
    specimens: pd.DataFrame
    values: pd.DataFrame
    """Specimens x variables, standardised. Like `specimens`, it is in the order of the trees."""
    specimen_tree: Tree
    variable_tree: Tree


@dataclass(frozen=True)
class Stability:
    """The five-method comparison. Its tables are those of the same names in `tables.stability`."""

    classes: list[str]
    commonest: float
    """The accuracy of always answering with the commoner class."""
    by_resample: pd.DataFrame
    performance: pd.DataFrame
    importance: pd.DataFrame
    coefficient_spread: pd.DataFrame
    model_sizes: pd.DataFrame
    concordance: pd.DataFrame
    selection_correlation: pd.DataFrame
    samples: pd.DataFrame
    specimens: pd.DataFrame
    leading: pd.DataFrame
    """Each specimen's standardised values of the most chosen variables."""
    components: pd.DataFrame


@dataclass(frozen=True)
class AgainstClusters:
    contests: dict[str, Contest]
    """By the name of the analysis of cells."""
    best_tracked: pd.DataFrame
    tracking: pd.DataFrame
    """The table's variables x populations, in the order of `best_tracked`."""
