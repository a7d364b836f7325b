from dataclasses import replace

import numpy as np
import pytest

from analyses import analyse
from vopo.evaluation.findings import Headcount, HoldoutSummary
from vopo.evaluation.published import published_summary
from vopo.evaluation.summary import list_analyses
from vopo.evaluation.tables import overview_table
from vopo.features.blocks import Block
from vopo.outcomes.scores import Estimate
from vopo.simulation.features import Study

DESIGN, VARIABLES = Study("unpaired", 3, seed=0).simulate(60)
IS_CASE = DESIGN.outcomes.values
TELLING = 4 * IS_CASE + np.random.default_rng(0).normal(size=60)
COUNTS = Block.of(TELLING[:, None], DESIGN.samples, ["cell_count"], source="cells")
REMOVED = Block.of(TELLING[:, None], DESIGN.samples, ["share_removed"], source="cells")
LEANING_BATCHES = np.where(np.arange(60) < 10, 1 - IS_CASE, IS_CASE).astype(str).tolist()


def holdout(low, outside_cohort=0):
    return HoldoutSummary(Headcount.of(DESIGN), Estimate(0.8, low, 0.9), None, outside_cohort, "On the holdout.")


def published(summary, others=0):
    overview = list_analyses({str(number): summary for number in range(1 + others)})
    return published_summary(summary, overview.analyses[0]), overview_table(overview).iloc[0]


def test_a_clear_signal_has_no_caution():
    summary = analyse(DESIGN, VARIABLES, permutations=39, holdout=holdout(0.6))
    assert summary.verdict == "signal"
    assert published(summary)[0]["cautions"] == []


@pytest.mark.parametrize(
    ("in_design", "given", "words"),
    [
        ({}, {"handling": COUNTS}, "The number of cells alone also predicts outcome"),
        ({}, {"handling": REMOVED}, "The share of events that the clean-up removed also predicts outcome"),
        ({"batch_columns": {"run": LEANING_BATCHES}}, {}, "The batch alone also predicts"),
        ({"telling_columns": ["stain"]}, {}, "Each value of stain occurs in only one class"),
        ({}, {"holdout": holdout(0.4)}, "do not confirm it"),
        ({}, {"holdout": holdout(0.6, outside_cohort=3)}, "3 of the holdout samples lie outside"),
    ],
)
def test_each_doubt_is_said_once_in_the_summary_and_the_overview(in_design, given, words):
    keys, row = published(analyse(replace(DESIGN, **in_design), VARIABLES, permutations=39, **given))
    (caution,) = keys["cautions"]
    assert words in caution
    assert row["cautions"] == caution
    assert words not in keys["sentence"]


def test_covariates_that_predict_as_well_as_the_cells_are_named():
    design = replace(DESIGN, covariates={"age": (TELLING - 2 * IS_CASE).tolist()})
    assert "not shown to improve on their score" in analyse(design, VARIABLES, permutations=39).cautions[-1]


def test_a_signal_that_fails_among_several_analyses_says_so():
    keys, row = published(analyse(DESIGN, VARIABLES, permutations=39), others=2)
    assert row["adjusted_p_value"] == pytest.approx(3 / 40)
    assert "p = 0.075, which is above 0.05" in keys["cautions"][0]


def test_without_a_signal_there_is_nothing_to_doubt():
    _, noise = Study("unpaired", 0, seed=0).simulate(60)
    summary = analyse(DESIGN, noise, permutations=39, handling=COUNTS)
    assert (summary.verdict, summary.cautions) == ("no evidence", [])


def test_outliers_are_named_in_a_caution_whatever_the_verdict():
    summary = analyse(DESIGN, VARIABLES, permutations=0, outliers=["s1", "s7"])
    (caution,) = published(summary)[0]["cautions"]
    assert caution.startswith("2 of the samples are outliers, unlike the others (s1, s7).")
