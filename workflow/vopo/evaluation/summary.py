"""One analysis's findings, as summary.json and predictions.tsv give them."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from vopo.arrays import Indices, Matrix
from vopo.evaluation.calls import accuracy_of_calls, call_classes
from vopo.evaluation.exchanges import find_exchanges
from vopo.evaluation.permutation import PermutationChunk, PermutationTest, conclude, holm
from vopo.evaluation.scores import estimate
from vopo.evaluation.validation import Validation
from vopo.evaluation.verdict import explain, explain_untested, reach_verdict
from vopo.outcomes.outcomes import Outcomes, number_levels
from vopo.project.design import Design


def conclude_tests(design: Design, chunks: Sequence[PermutationChunk]) -> dict[str, PermutationTest]:
    """The test among all samples, and the one within batches, which decides where there are any."""
    if not chunks:
        return {}
    outcomes, observed = Outcomes.of(design), chunks[0].observed
    tests = {"all": conclude(observed, [chunk.permuted for chunk in chunks], find_exchanges(outcomes))}
    if design.batches:
        within = find_exchanges(outcomes, number_levels(design.batches))
        tests["within_batches"] = conclude(observed, [chunk.within_batches for chunk in chunks], within)
    return tests


def summarise(design: Design, validation: Validation, tests: dict[str, PermutationTest]) -> dict[str, Any]:
    outcomes = Outcomes.of(design)
    found = estimate(outcomes, validation.pooled())
    summary = describe_samples(design) | found.named(outcomes.metric)
    if tests:
        test = tests.get("within_batches", tests["all"])
        summary |= {
            "p_value": test.p_value,
            "verdict": reach_verdict(test, tests["all"]),
            "sentence": explain(design, found, test, tests["all"]),
            "permutations": len(test.permuted),
            "smallest_possible_p_value": test.smallest_p_value,
        }
    else:
        summary |= {"p_value": None, "verdict": None, "sentence": explain_untested(design, found)}
    if "within_batches" in tests:
        summary |= {"batch": design.batch_name, "p_value_ignoring_batches": tests["all"].p_value}
    if design.classes:
        summary |= accuracy_of_calls(outcomes, call_classes(outcomes, validation), design.classes)
    return summary


def describe_samples(design: Design) -> dict[str, Any]:
    described: dict[str, Any] = {
        "outcome": design.outcome,
        "samples": len(design.samples),
        "subjects": len(set(design.subjects)),
        "left_out": design.left_out,
    }
    if design.classes:
        counts = Counter(design.labels)
        described["classes"] = {name: counts[name] for name in design.classes}
    if len(design.classes) == 2:
        described["positive"] = design.classes[1]
    return described


def prediction_table(design: Design, validation: Validation) -> pd.DataFrame:
    """Each sample's prediction, with the range that holds the middle 90% of its splits."""
    outcomes = Outcomes.of(design)
    table = pd.DataFrame({"sample": design.samples, "subject": design.subjects, "outcome": design.labels})
    # of more than two classes, the probability shown first is that of the sample's own
    shown = outcomes.values if outcomes.classes > 2 else np.full(len(table), -1)
    headline = validation.predictions[:, np.arange(len(table)), shown]
    table["probability" if design.classes else "prediction"] = np.nanmedian(headline, axis=0)
    table["low"], table["high"] = np.nanquantile(headline, [0.05, 0.95], axis=0)
    if design.classes:
        table = table.assign(**class_columns(design.classes, validation.pooled(), call_classes(outcomes, validation)))
    return table


def class_columns(classes: list[str], probabilities: Matrix, calls: Indices) -> dict[str, Any]:
    each = {f"probability_{name}": column for name, column in zip(classes, probabilities.T, strict=True)}
    return {"predicted": [classes[call] for call in calls], **(each if len(classes) > 2 else {})}


def permutation_table(tests: dict[str, PermutationTest]) -> pd.DataFrame:
    """The quick score of the true outcomes, as permutation 0, and of each permutation that counted."""
    rows = [
        (scheme, number, value)
        for scheme, test in tests.items()
        for number, value in enumerate([test.observed, *test.permuted])
    ]
    return pd.DataFrame(rows, columns=["scheme", "permutation", "score"])


def list_analyses(summaries: dict[str, dict[str, Any]]) -> list[dict[str, Any]]:
    """A row per analysis, with its p-value adjusted for the number that were tested."""
    tested = {name: summary["p_value"] for name, summary in summaries.items() if summary["p_value"] is not None}
    adjusted = dict(zip(tested, holm(np.array(list(tested.values()))), strict=True))
    rows = []
    for name, summary in summaries.items():
        metric = "auc" if "auc" in summary else "correlation"
        low, high = summary[f"{metric}_ci"]
        rows.append(
            {"analysis": name, "metric": metric, "score": summary[metric], "low": low, "high": high}
            | {"p_value": summary["p_value"], "adjusted_p_value": adjusted.get(name)}
            | {key: summary[key] for key in ("verdict", "samples", "subjects", "sentence")}
            | {"holdout": summary.get("holdout", {}).get("sentence", "")}
        )
    return rows
