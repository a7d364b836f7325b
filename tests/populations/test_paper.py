"""Where `preset: paper` follows the R code."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import mannwhitneyu

from small_project import write_config, write_project
from vopo.clustering.centers import find_centers
from vopo.clustering.pool import pool_centers
from vopo.clustering.solutions import fit_solution
from vopo.features.matrices import assemble_features
from vopo.planning.check import check_project
from vopo.planning.jobs import plan_jobs
from vopo.populations.differentiation import differentiate
from vopo.populations.records import Atlas


def test_the_preset_reaches_the_jobs(tmp_path):
    write_project(tmp_path)
    write_config(tmp_path, {}, preset="paper")
    plan = plan_jobs(check_project(tmp_path))
    assert plan.sources["cells"].protocol.clustering.medians
    assert plan.analyses["main"].validation.classifier == "r_forest"
    assert plan.analyses["main"].parts[""].differentiation.statistic == "paper"


def test_a_functional_feature_is_the_weighted_mean_of_its_centers_medians():
    cells = np.random.default_rng(0).exponential(size=(600, 3)).astype(np.float32)
    sample, labels = find_centers(cells.copy(), method="kmeans", centers=12, standardise=True, seed=0, medians=True)
    pool = pool_centers([sample])
    solution = fit_solution(pool, 0, method="kmeans", clusters=3, views=["relative"], seed=0)
    levels = pd.Series(cells[:, 2])
    expected = levels.groupby(labels).transform("median").groupby(solution.labels[labels]).mean()
    found = assemble_features(pool, [solution], [2]).functional[0, :, 0]
    assert found == pytest.approx(expected.to_numpy(), abs=1e-5)
    assert found != pytest.approx(levels.groupby(solution.labels[labels]).mean().to_numpy(), abs=1e-2)


def test_the_unsigned_map_is_the_mean_of_each_solutions_log_p(cohort):
    atlas = Atlas("pca", cohort.cells[::200, :2], cohort.cells[::200], cohort.owners[::200], cohort.centers[::200])
    features, design = cohort.features, cohort.design
    cases = design.outcomes.values == 1
    p_values = np.array([mannwhitneyu(column[cases], column[~cases]).pvalue for column in features.frequency.T])
    nearness = np.nan_to_num(np.exp(-5 * cdist(atlas.values, cohort.populations.metacluster_profiles)))
    each = [
        nearness[:, own] @ p_values[own] / nearness[:, own].sum(axis=1)
        for own in features.solutions == np.unique(features.solutions)[:, None]
    ]
    maps = {
        statistic: differentiate(
            atlas, features, cohort.populations, design, samples=design.samples, statistic=statistic, alpha=5
        ).unsigned[:, 0]
        for statistic in ("paper", "auto")
    }
    assert maps["paper"] == pytest.approx(-np.log10(each).mean(axis=0), abs=0.05)
    assert maps["auto"] == pytest.approx(-np.log10(np.mean(each, axis=0)), abs=0.05)
    assert (maps["paper"] - maps["auto"]).max() > 0.2
