from dataclasses import replace

import numpy as np
import pandas as pd

from analyses import analyse
from vopo.evaluation.findings import MethodScores
from vopo.evaluation.published import published_summary
from vopo.evaluation.summary import list_analyses
from vopo.records import load_record, save_record
from vopo.simulation.features import Study
from vopo.tables.stability import METHODS, method_scores, performance


def test_the_methods_scores_are_published_by_method_estimate_and_measure(tmp_path):
    by_resample = pd.DataFrame(
        {"method": method, "estimate": estimate, "accuracy": accuracy, "sensitivity": np.nan, "specificity": 1.0}
        for method in METHODS
        for estimate, accuracies in {"out_of_bag": [0.25, 0.5, 0.75], "resubstitution": [1.0]}.items()
        for accuracy in accuracies
    )
    save_record(tmp_path / "methods.json", method_scores(performance(by_resample)))
    summary = analyse(*Study("unpaired", 1, seed=0).simulate(20), permutations=0)
    summary = replace(summary, methods=load_record(tmp_path / "methods.json", MethodScores))
    published = published_summary(summary, list_analyses({"main": summary}).analyses[0])["methods"]
    assert list(published) == METHODS
    assert published["lasso"]["resubstitution"]["accuracy"] == 1
    assert published["lasso"]["out_of_bag"] == {
        "accuracy": 0.5,
        "sensitivity": None,
        "specificity": 1,
        "accuracy_sd": 0.25,
        "sensitivity_sd": None,
        "specificity_sd": 0,
    }
