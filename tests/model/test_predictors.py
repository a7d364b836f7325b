"""Any of vopo's own predictors in a saved model."""

from dataclasses import dataclass, replace

import numpy as np
import pytest

from model.test_model import FORMAT_1
from vopo import InputError
from vopo.learners.base import Learner
from vopo.learners.chain import fit_chain
from vopo.learners.choice import OWN_LEARNERS, choose_learner
from vopo.learners.linear import LinearModel
from vopo.model import contents
from vopo.model.archive import write_archive
from vopo.model.model import Question
from vopo.model.model_file import FORMAT, read_model, save_model
from vopo.outcomes.classes import Classes
from vopo.outcomes.quantity import Quantity
from vopo.outcomes.survival import Survival

BASE = read_model(FORMAT_1)
ROWS = np.arange(30)
VALUES = np.random.default_rng(0).random((30, len(BASE.chain.filling)), np.float32)
VALUES[:, 1] = 0
OUTCOMES = {
    "two classes": Classes("y", ROWS % 2, ROWS, ["a", "b"]),
    "three classes": Classes("y", ROWS % 3, ROWS, ["a", "b", "c"]),
    "quantity": Quantity("y", VALUES[:, 0].astype(float), ROWS),
    "survival": Survival("y", np.column_stack([1 + VALUES[:, 0], ROWS % 3 > 0]).astype(float), ROWS, "died"),
}


def trained(classifier, outcomes):
    scales = np.full(VALUES.shape[1], "proportion")
    chain = fit_chain(choose_learner(classifier, trees=5), VALUES, scales, outcomes, seed=0)
    return replace(BASE, chain=chain, question=Question(outcomes, outcomes.targets().mean(axis=0), False))


def assert_survives_saving(model, path):
    save_model(path, model)
    predicted = read_model(path).chain.predict(VALUES)
    assert np.ptp(predicted[:, 0]) > 0
    assert np.array_equal(predicted, model.chain.predict(VALUES))


@pytest.mark.parametrize("classifier", OWN_LEARNERS)
@pytest.mark.parametrize("outcome", OUTCOMES)
def test_a_saved_model_predicts_as_the_one_that_was_trained(tmp_path, classifier, outcome):
    assert_survives_saving(trained(classifier, OUTCOMES[outcome]), tmp_path / "model.vopo")


@dataclass(frozen=True)
class Squared(LinearModel):
    kind = "squared"

    def predict(self, features):
        return super().predict(features) ** 2


class SquaredLearner(Learner):
    storable = (Squared,)

    def fit(self, features, outcomes, seed):
        return Squared(features.T @ outcomes.targets(), np.zeros(1))


def test_a_new_learner_with_its_own_predictor_needs_only_its_name_registered(tmp_path, monkeypatch):
    monkeypatch.setitem(OWN_LEARNERS, "squared", lambda trees: SquaredLearner())
    assert_survives_saving(trained("squared", OUTCOMES["quantity"]), tmp_path / "model.vopo")


@pytest.mark.parametrize(
    ("entry", "damage"),
    [
        ("predictor", lambda kind: "vopo.learners.linear:LinearModel"),
        ("predictor", lambda kind: "forest"),
        ("logistic/coefficients", lambda array: array[1:]),
        ("logistic/coefficients", lambda array: array * np.nan),
        ("logistic/intercepts", lambda array: array[:1]),
        ("logistic/intercepts", lambda array: array.astype(str)),
        ("scaling/mean", lambda array: array[:1]),
        ("scaling/deviation", np.zeros_like),
        ("logits/columns", lambda array: array + 10**6),
    ],
)
def test_a_predictor_that_is_unknown_or_does_not_fit_is_refused(tmp_path, entry, damage):
    model = trained("elastic_net", OUTCOMES["two classes"])
    whole = contents.entries(model)
    (source,) = whole.description["sources"]
    entries, name = (source, entry) if entry in source else (whole.arrays, f"source0/{entry}")
    entries[name] = damage(entries[name])
    write_archive(tmp_path / "model.vopo", {"format": FORMAT, **whole.description}, whole.arrays)
    with pytest.raises(InputError, match="damaged"):
        read_model(tmp_path / "model.vopo")
