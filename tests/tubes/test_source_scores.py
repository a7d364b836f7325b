from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from projects import jobs_to_run
from tube_projects import rows_of, write_tubes
from vopo.evaluation.equal_cells import Thinned, with_thinned
from vopo.evaluation.settings import CrossValidation
from vopo.evaluation.sources import score_sources
from vopo.evaluation.validation import cross_validate
from vopo.features.blocks import Block
from vopo.features.joining import join_sources
from vopo.outcomes.classes import Classes
from vopo.project.design import Design

ROWS = [f"r{row:02}" for row in range(60)]
DESIGN = Design(ROWS, ROWS, Classes("outcome", np.arange(60) % 2, np.arange(60), ["control", "case"]))
QUICK = CrossValidation("forest", trees=60, splits=20, stratify=True, seed=1)


def source(seed, shift):
    return Block.of(np.random.default_rng(seed).normal(size=(60, 4)) + shift[:, None], ROWS, list("abcd"), source="")


def scores_of(design, **blocks):
    variables = join_sources(blocks, ROWS)
    return score_sources(design, variables, cross_validate(variables, design.outcomes, QUICK), seed=1)


def test_the_source_that_carries_the_signal_is_the_one_that_is_missed():
    telling = source(0, 1.5 * DESIGN.outcomes.values)
    scores = scores_of(DESIGN, T=telling, B=source(1, np.zeros(60)).rows(ROWS[10:]))
    first, second = scores.sources
    by_itself = cross_validate(telling, DESIGN.outcomes, QUICK).pooled()[:, 1]
    assert first.alone.value == pytest.approx(roc_auc_score(DESIGN.outcomes.values, by_itself), abs=0.01)
    assert second.without.value == pytest.approx(first.alone.value)
    assert (first.samples, second.samples) == (60, 50)
    assert first.loss.low > 0 > second.loss.low
    assert scores.sentence.startswith("Alone, T does best")
    assert scores.sentence.endswith("clearly worse without T.")


def test_a_source_gets_no_credit_for_showing_the_batch():
    later = DESIGN.outcomes.values ^ (np.arange(60) < 14)
    design = replace(DESIGN, batch_columns={"run": later.astype(str).tolist()})
    blocks = {"T": source(0, np.zeros(60)), "B": source(1, 3 * later)}
    assert (
        scores_of(design, **blocks).sources[1].alone.value < 0.62 < scores_of(DESIGN, **blocks).sources[1].alone.value
    )


def test_equal_numbers_of_cells_replace_only_their_own_parts_values():
    variables = join_sources({"T": source(0, np.zeros(60)), "B": source(1, np.zeros(60)).rows(ROWS[:2])}, ROWS)
    places = {"T": dict(zip(ROWS, ROWS, strict=True)), "B": {"x": "r01", "y": "r00"}}
    thinned = with_thinned(variables, [Thinned(0, np.empty(0)), Thinned(99, np.array([[1] * 4, [2] * 4]))], places)
    np.testing.assert_array_equal(thinned.values[:, :4], variables.values[:, :4])
    np.testing.assert_array_equal(thinned.values[:3, 4], [2, 1, np.nan])


def test_every_job_of_a_project_of_tubes_and_stimulations_is_planned(tmp_path):
    write_tubes(tmp_path, rows_of(stim=["none", "LPS"]), {"join": "stim"}, metaclustering={"solutions": 2})
    jobs = jobs_to_run(tmp_path)
    assert [jobs[rule] for rule in ("cluster", "embed", "select", "source_scores", "model")] == [32, 2, 4, 1, 1]
