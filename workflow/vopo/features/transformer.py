"""The workflow's clustering, features and selection as a scikit-learn transformer."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted

from vopo.arrays import Matrix
from vopo.clustering.centers import SampleCenters, find_centers
from vopo.clustering.pool import pool_centers
from vopo.clustering.settings import Cohort
from vopo.clustering.solutions import fit_solution
from vopo.errors import InputError, listed
from vopo.features.gaps import column_medians, fill_gaps
from vopo.features.matrices import assemble_features
from vopo.features.recipe import Recipe
from vopo.features.settings import KINDS, SELECTIONS, FeatureChoice
from vopo.features.variables import select_variables
from vopo.seeds import RandomState, seed_from

Sample = Any
"""An array, a DataFrame or an AnnData of cells x markers."""

_VIEWS = ("absolute", "relative")


class VoPo(TransformerMixin, BaseEstimator):
    """Describe samples by repeated metaclustering of their cells.

    It takes a list of samples, each an array, DataFrame or AnnData of cells x markers that is already compensated and
    transformed. Where the first sample names its markers, the others are matched to it by name. Of an AnnData, `X` and
    `var_names` are used. Outcomes are never used.

    Parameters
    ----------
    centers
        k-means centers per sample.
    solutions
        Independent metaclusterings of the pooled centers.
    clusters
        Metaclusters per solution.
    keep
        Metaclusters kept per solution, by Laplacian score.
    selection
        With "both_ends", solutions take turns at keeping the largest scores, the smallest, and half of each.
        "largest" is the choice of the paper's R code.
    views
        "absolute", "relative" or both, which the solutions take in turn. The relative view standardises each sample by
        its own means and deviations.
    features
        "frequency", "functional" or both.
    state_markers
        The columns, by name or position, whose means are the functional features.
    random_state
        An integer fixes the result, and a project's seed gives the workflow's features. With None or a `RandomState`,
        each fit draws a seed.

    Attributes
    ----------
    markers_ : list
        The first sample's column names, or their positions.
    seed_ : int
        The seed that was used, which `transform` uses too.

    Examples
    --------
    >>> import numpy as np, vopo
    >>> random = np.random.default_rng(0)
    >>> samples = [random.normal(size=(500, 8)) for _ in range(12)]
    >>> vopo.VoPo(centers=50, solutions=4, clusters=10, keep=8).fit_transform(samples).shape
    (12, 32)

    References
    ----------
    Stanley et al. (2020). VoPo leverages cellular heterogeneity for predictive modeling of single-cell data.
    Nature Communications 11.
    """

    def __init__(
        self,
        *,
        centers: int = 1000,
        solutions: int = 50,
        clusters: int = 50,
        keep: int = 40,
        selection: str = "both_ends",
        views: Sequence[str] = _VIEWS,
        features: Sequence[str] = ("frequency",),
        state_markers: Sequence[int | str] = (),
        random_state: RandomState = 1,
    ) -> None:
        self.centers = centers
        self.solutions = solutions
        self.clusters = clusters
        self.keep = keep
        self.selection = selection
        self.views = views
        self.features = features
        self.state_markers = state_markers
        self.random_state = random_state

    def fit(self, X: Iterable[Sample], y: object = None) -> Self:
        """Find the metaclusters of the samples `X`, select among them, and return the transformer. `y` is ignored."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Iterable[Sample], y: object = None) -> Matrix:
        """Fit to the samples `X` and return their features, clustering each only once. `y` is ignored."""
        self._check_settings()
        samples = _as_list(X)
        if len(samples) < 2:
            raise InputError("VoPo takes a list of two or more samples, each a matrix of cells x markers.")
        self.seed_ = seed_from(self.random_state)
        self.markers_ = _markers_of(samples[0])
        state = [self._column(marker) for marker in self.state_markers]

        centers = self._cluster(samples)
        pool = pool_centers(list(centers.values()))
        fitted = [
            fit_solution(pool, number, method="kmeans", clusters=self.clusters, views=self.views, seed=self.seed_)
            for number in range(self.solutions)
        ]
        cohort = Cohort(list(centers), [str(marker) for marker in self.markers_], state)
        choice = FeatureChoice(list(self.features), self.keep, self.selection)
        variables = select_variables(assemble_features(pool, fitted, state), cohort, choice, cohort.samples)
        self.recipe_ = Recipe.behind(variables, fitted, cohort)
        self.names_ = variables.names
        self.filling_ = column_medians(variables.values)
        return fill_gaps(variables.values, self.filling_)

    def transform(self, X: Iterable[Sample]) -> Matrix:
        """Return samples x features for the samples `X`. No row depends on the other samples.

        A functional feature of a metacluster in which a sample has no cell is the training samples' median.
        """
        check_is_fitted(self, "filling_")
        return fill_gaps(self.recipe_.describe(self._cluster(_as_list(X))).values, self.filling_)

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """Return a name per feature: `s3_m17` is a frequency in the third solution, and `s3_m17_pS6` a mean."""
        check_is_fitted(self, "filling_")
        return self.names_.astype(object)

    def _check_settings(self) -> None:
        for name, choices in (("views", _VIEWS), ("features", KINDS)):
            chosen = getattr(self, name)
            if not len(chosen) or not set(chosen) <= set(choices):
                raise InputError(f"{name} must be a list of one or both of {list(choices)}, not {chosen!r}.")
        if self.selection not in SELECTIONS:
            raise InputError(f"selection must be one of {list(SELECTIONS)}, not {self.selection!r}.")
        if min(self.centers, self.solutions, self.clusters, self.keep) < 1:
            raise InputError("centers, solutions, clusters and keep must each be at least 1.")
        if "functional" in self.features and not len(self.state_markers):
            raise InputError("Functional features are means of state markers: name some in state_markers.")

    def _column(self, marker: int | str) -> int:
        if marker in self.markers_:
            return self.markers_.index(marker)
        if marker in range(len(self.markers_)):
            return int(marker)
        raise InputError(f"The state marker {marker!r} is not among the columns ({listed(self.markers_)}).")

    def _cluster(self, samples: list[Sample]) -> dict[str, SampleCenters]:
        """One at a time, so that only one sample's cells are ever copied."""
        clustered = {}
        for number, sample in enumerate(samples):
            cells = self._cells(number, sample)
            found, _ = find_centers(cells, method="kmeans", centers=self.centers, standardise=False, seed=self.seed_)
            clustered[str(number)] = found
        return clustered

    def _cells(self, number: int, sample: Sample) -> Matrix:
        if _is_anndata(sample):
            values = (sample.to_memory() if sample.isbacked else sample).X
            sample = pd.DataFrame(values.toarray() if issparse(values) else values, columns=sample.var_names)
        by_name = hasattr(sample, "columns") and isinstance(self.markers_[0], str)
        if by_name and list(sample.columns) != self.markers_:
            if missing := [marker for marker in self.markers_ if marker not in sample.columns]:
                raise InputError(f"Sample {number} has no column for {listed(missing)}.")
            sample = sample[self.markers_]
        try:
            cells = check_array(sample, dtype=np.float32, order="C", input_name="cells")
        except (TypeError, ValueError) as error:
            raise InputError(f"Sample {number} is not a matrix of finite numbers: {error}") from None
        if cells.shape[1] != len(self.markers_):
            raise InputError(f"Sample {number} has {cells.shape[1]} markers, where the first had {len(self.markers_)}.")
        return cells


def _is_anndata(sample: Sample) -> bool:
    """By its attributes, since anndata is optional. NumPy would read one cell by cell, for hours."""
    return hasattr(sample, "var_names") and hasattr(sample, "to_df")


def _as_list(samples: Iterable[Sample]) -> list[Sample]:
    if _is_anndata(samples):
        raise InputError(
            "VoPo takes a list with an AnnData per sample. Divide one that holds them all:\n"
            '[adata[rows] for rows in adata.obs.groupby("sample").indices.values()]'
        )
    if getattr(samples, "ndim", None) == 2:
        raise InputError("VoPo takes a list of samples, each a matrix of cells x markers. This is a single matrix.")
    return list(samples)


def _markers_of(sample: Sample) -> list[Hashable]:
    if _is_anndata(sample):
        return list(sample.var_names)
    if np.ndim(sample) != 2:
        raise InputError("Sample 0 is not a matrix of cells x markers.")
    return list(getattr(sample, "columns", range(np.shape(sample)[1])))
