import runpy

import numpy as np
import pytest

from projects import REPOSITORY, read_rows
from vopo.evaluation.comparison import Trials
from vopo.figures.settings import HOUSE
from vopo.outcomes.quantity import Quantity
from vopo.records import save_record


def test_the_trials_are_tabulated_drawn_and_labelled_as_a_comparison(tmp_path):
    save_record(tmp_path / "first", Trials("Ensemble", np.linspace(0.6, 0.8, 101).tolist()))
    save_record(tmp_path / "second", Trials("Single solution", np.linspace(0.2, 0.8, 101).tolist()))
    main = runpy.run_path(REPOSITORY / "scripts/comparison.py")["main"]
    main([tmp_path / "first", tmp_path / "second"], Quantity.metric, HOUSE, tmp_path / "out")

    _, single = read_rows(tmp_path / "out/comparison.tsv")
    found = [float(single[key]) for key in ("median", "low", "high", "mean_difference_from_ensemble")]
    assert found == pytest.approx([0.5, 0.23, 0.77, -0.2])
    assert "overfitting" in single["note"]
    assert read_rows(tmp_path / "out/trials.tsv")[-1] == {
        "trial": "101",
        "way": "Single solution",
        "correlation": "0.8",
    }
    assert (tmp_path / "out/comparison.png").exists()
