"""A new type of outcome and a new learner, each written here whole, go through the library as it is."""

from dataclasses import dataclass

import numpy as np
import pytest

from analyses import analyse, validate
from vopo.evaluation.exchanges import find_exchanges
from vopo.evaluation.published import published_summary
from vopo.evaluation.summary import list_analyses
from vopo.evaluation.tables import prediction_table
from vopo.learners.base import Learner
from vopo.learners.choice import OWN_LEARNERS
from vopo.learners.linear import LinearModel
from vopo.outcomes.base import Outcomes
from vopo.outcomes.scores import Z95, Metric
from vopo.project.design import Design
from vopo.project.summary import describe_design
from vopo.simulation.features import Study


@dataclass(frozen=True, eq=False)
class Censored(Outcomes):
    """Each row is a time, and whether the event was seen then."""

    metric = Metric("concordance", "concordance", chance=0.5, lowest=0.0)

    @property
    def labels(self):
        return [f"{time:.3g}{'' if seen else '+'}" for time, seen in self.values]

    def targets(self):
        """Martingale residuals."""
        times, seen = self.values.T
        reached = times[:, None] >= times
        return (seen - reached @ (seen / reached.sum(axis=0)))[:, None]

    def score(self, predicted):
        times, seen = self.values.T
        comparable = (times[:, None] < times) & (seen[:, None] == 1)
        return float((np.sign(predicted - predicted.T)[comparable].mean() + 1) / 2)

    def interval(self, score, inflation):
        margin = Z95 * np.sqrt(inflation / 9 / len(self))
        return score - margin, score + margin

    def describe(self):
        return f"Outcome {self.name}: {self.values[:, 1].sum():.0f} events"

    def shortage(self):
        return None

    # Neither takes part in a verdict.
    contrast = portrayal = None


class MeanDifference(Learner):
    def fit(self, features, outcomes, seed):
        targets = outcomes.targets()
        return LinearModel(features.T @ (targets - targets.mean(axis=0)) / features.size, targets.mean(axis=0))


def censored_study(effect):
    risky, variables = Study("unpaired", effect, seed=0).simulate(80)
    random = np.random.default_rng(0)
    times = random.exponential(np.exp(-3.0 * risky.outcomes.values))
    ends = random.exponential(2, 80)
    outcomes = Censored("survival", np.column_stack([np.minimum(times, ends), times < ends]), np.arange(80))
    covariates = {"age": random.normal(60, 10, 80).tolist()}
    return Design(risky.samples, risky.subjects, outcomes, {"run": list("aabb" * 20)}, covariates), variables


@pytest.mark.parametrize("classifier", ["forest", "elastic_net"])
def test_a_new_type_of_outcome_gets_its_score_test_null_models_and_verdict(classifier):
    summary = analyse(*censored_study(effect=3), classifier=classifier, permutations=39)
    keys = published_summary(summary, list_analyses({"main": summary}).analyses[0])
    assert keys["verdict"] == "signal"
    assert keys["concordance_ci"][0] > 0.5
    assert "predict survival better than chance, allowing for run and age (adjusted concordance" in keys["sentence"]
    assert keys["baselines"]["covariates"]["concordance"] < 0.6 < keys["concordance"]


def test_a_new_type_of_outcome_finds_nothing_in_noise():
    assert analyse(*censored_study(effect=0), permutations=39).verdict == "no evidence"


def test_a_new_type_of_outcome_is_described_and_tabulated_in_its_own_words():
    design, variables = censored_study(effect=3)
    assert any(line.endswith(" events") for line in describe_design(design))
    table = prediction_table(design, validate(design, variables))
    assert table["outcome"].str.endswith("+").tolist() == (design.outcomes.values[:, 1] == 0).tolist()
    assert (table["low"] <= table["prediction"]).all()


def test_a_permutation_moves_a_time_together_with_its_event():
    outcomes = censored_study(effect=0)[0].outcomes
    permuted = outcomes.permuted(find_exchanges(outcomes).draw_donors(np.random.default_rng(0)))
    assert permuted.labels != outcomes.labels
    assert sorted(permuted.labels) == sorted(outcomes.labels)


@pytest.mark.parametrize("design", ["unpaired", "three classes", "continuous"])
def test_a_new_learner_needs_only_its_name_registered(design, monkeypatch):
    monkeypatch.setitem(OWN_LEARNERS, "mean_difference", lambda trees: MeanDifference())
    design, variables = Study(design, 3, seed=0).simulate(60)
    variables.values[::4, :20] = np.nan
    assert analyse(design, variables, classifier="mean_difference", permutations=39).verdict == "signal"
