from dataclasses import replace

import numpy as np
import pytest

import vopo
from projects import read_rows
from vopo.evaluation.settings import CrossValidation
from vopo.evaluation.validation import cross_validate
from vopo.explanation import validated
from vopo.explanation.drivers import Drivers
from vopo.explanation.validated import contribute_to_validation, weigh_splits
from vopo.features.blocks import Block
from vopo.outcomes.classes import Classes
from vopo.outcomes.predictions import Predictions
from vopo.populations.placement import side_by_side
from vopo.simulation.features import Study

GROUPS = np.arange(200) // 10


def contributions(variables, outcomes, settings):
    predictions = cross_validate(variables, outcomes, settings)
    return contribute_to_validation(variables, GROUPS, outcomes, settings, predictions), predictions


@pytest.mark.parametrize(
    ("design", "classifier", "is_joined"),
    [
        ("repeated", "forest", False),
        ("three classes", "forest", True),
        ("continuous", "forest", True),
        ("unpaired", "elastic_net", False),
        ("unpaired", "sklearn.naive_bayes.GaussianNB", False),
    ],
)
def test_contributions_add_up_to_the_median_of_all_splits(design, classifier, is_joined, monkeypatch):
    monkeypatch.setattr(validated, "SPLITS", 4)
    study, variables = Study(design, 1.5, 0).simulate(18)
    variables.values[::3, 5] = np.nan
    if is_joined:
        variables.values[:2, 150:] = np.nan
        variables = replace(variables, sources=np.where(GROUPS < 15, "T", "B"))
    found, predictions = contributions(variables, study.outcomes, CrossValidation(classifier, 20, 24, True, 1))
    assert found.total == pytest.approx(predictions.pooled(), abs=1e-6)
    assert found.parts[:2, 15:].any() != is_joined


def test_a_subjects_own_outcome_plays_no_part_in_its_explanation():
    study, variables = Study("unpaired", 1.5, 0).simulate(18)
    settings = CrossValidation("forest", 20, 30, stratify=False, seed=1)
    flipped = study.outcomes.values.copy()
    flipped[0] = 1 - flipped[0]
    before, _ = contributions(variables, study.outcomes, settings)
    after, _ = contributions(variables, replace(study.outcomes, values=flipped), settings)
    assert after.parts[0] == pytest.approx(before.parts[0])
    assert after.parts[1] != pytest.approx(before.parts[1])


def test_later_splits_are_taken_where_the_first_all_lie_to_one_side():
    values = np.arange(101.0)[::-1, None, None]
    weights = weigh_splits(Predictions(values, np.zeros((101, 1))))
    assert (weights * values[: len(weights)]).sum() == pytest.approx(50)


def test_a_driver_shows_its_populations_own_share_or_level():
    """Two solutions, of which the second cuts the first population in two."""
    variables = Block.of(np.zeros((2, 10)), ["a", "b"], list("0123456789"), source="cells")
    variables = replace(variables, metaclusters=np.tile(np.arange(5), 2), markers=np.repeat(["", "pS6"], 5))
    drivers = Drivers.of_populations(
        variables, owners=np.array([0, 1, 0, 0, 1]), names=["B", "T"], state_markers=["pS6"], is_change=False
    )
    measures = side_by_side(np.array([[0.2, 0.8], [0.4, 0.6]]), np.array([[[2], [9]], [[4], [8]]]))
    assert drivers.names.tolist() == ["B", "pS6 in B", "T", "pS6 in T"]
    assert drivers.values(measures) == pytest.approx(np.array([[20, 2, 80, 9], [40, 4, 60, 8]]))
    alone = drivers.spread(measures, Classes("y", np.arange(2), np.arange(2), ["a", "b"]))
    assert np.isnan(alone).all()


def test_a_reasons_share_is_the_one_in_the_tables_also_through_the_model(finished_project):
    results = finished_project / "results"
    ids = {f"P{row['number']} {row['name']}": row["population"] for row in read_rows(results / "populations.tsv")}
    shares = {row["sample"]: row for row in read_rows(results / "features/populations.tsv")}
    reasons = [row for row in read_rows(results / "analyses/response/why.tsv") if row["sample"] in shares]
    reasons = [row for row in reasons if row["unit"] == "% of cells"]
    assert len(reasons) > len(shares)
    for row in reasons:
        assert float(row["value"]) == pytest.approx(100 * float(shares[row["sample"]][ids[row["name"]]]), rel=1e-4)

    first = next(row for row in read_rows(finished_project / "data/samples.tsv") if row["sample"] in shares)
    explained = vopo.load_model(results / "analyses/response/model.vopo").explain(
        finished_project / "data" / first["file"]
    )
    explained = explained[explained["unit"] == "% of cells"]
    expected = [100 * float(shares[first["sample"]][ids[name]]) for name in explained["name"]]
    assert expected and explained["value"].tolist() == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("analysis", ["response", "response_by_gates"])
def test_a_projects_reasons_add_up_to_its_predictions(finished_project, analysis):
    folder = finished_project / "results/analyses" / analysis
    reasons = read_rows(folder / "why.tsv")
    for row in read_rows(folder / "predictions.tsv"):
        own = [each for each in reasons if each["sample"] == row["sample"]]
        total = float(own[0]["start"]) + sum(float(each["contribution"]) for each in own)
        assert total == pytest.approx(float(row["probability"]), abs=1e-5)
    page = (finished_project / "results/report.html").read_text()
    assert page.count(f'name="why.{analysis}"') == len(read_rows(folder / "predictions.tsv"))
