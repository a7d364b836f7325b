"""summary.json. Users' programs read its keys, so they change only by addition."""

from dataclasses import asdict

from vopo.evaluation.findings import Headcount, HoldoutSummary, OverviewRow, Significance, SourceScore, Summary, Verdict
from vopo.outcomes.scores import Accuracy, Estimate

Keys = dict[str, object]


def published_summary(summary: Summary, among_others: OverviewRow) -> Keys:
    keys: Keys = {
        **_headcount(summary.outcome, summary.headcount),
        **_estimate(summary.metric.key, summary.score),
        "p_value": summary.p_value,
        "verdict": summary.verdict,
        "sentence": summary.sentence,
        "cautions": among_others.cautions,
        "splits": summary.splits,
        **_significance(summary.significance),
        **_adjustment(summary),
        **_accuracy(summary.accuracy),
        "baselines": _null_models(summary),
        "notes": summary.notes,
    }
    if summary.holdout:
        keys["holdout"] = _holdout(summary, summary.holdout)
    if summary.sources:
        keys["sources"] = {source.name: _source(summary, source) for source in summary.sources.sources}
    if summary.methods:
        keys["methods"] = {method: asdict(score) for method, score in summary.methods.by_method.items()}
    return keys


def _headcount(outcome: str, headcount: Headcount) -> Keys:
    keys: Keys = {
        "outcome": outcome,
        "samples": headcount.samples,
        "subjects": headcount.subjects,
        "left_out": headcount.left_out,
    }
    if headcount.classes:
        keys["classes"] = headcount.classes
    if headcount.positive is not None:
        keys["positive"] = headcount.positive
    return keys


def _estimate(name: str, estimate: Estimate | None) -> Keys:
    return {name: estimate.value, f"{name}_ci": [estimate.low, estimate.high]} if estimate else {}


def _significance(significance: Significance | None) -> Keys:
    if not significance:
        return {}
    test = significance.test
    keys: Keys = {"permutations": len(test.permuted), "smallest_possible_p_value": test.smallest_p_value}
    if significance.unadjusted:
        keys["unadjusted_p_value"] = significance.unadjusted.p_value
    return keys


def _adjustment(summary: Summary) -> Keys:
    adjustment = summary.adjustment
    if not adjustment:
        return {}
    name = f"adjusted_{summary.metric.key}"
    keys: Keys = {"adjusted_for": adjustment.names, name: None, f"{name}_ci": None, **_estimate(name, adjustment.score)}
    if summary.verdict is Verdict.CONFOUNDED:
        keys["confounded_with"] = adjustment.confounders
    if adjustment.equal_cells:
        keys["equal_cells"] = adjustment.equal_cells
    if adjustment.batch and summary.significance and summary.significance.unadjusted:
        keys["batch"] = adjustment.batch
        keys["p_value_ignoring_batches"] = summary.significance.unadjusted.p_value
    return keys


def _accuracy(accuracy: Accuracy | None) -> Keys:
    if not accuracy:
        return {}
    keys: Keys = {}
    for name, share in accuracy.of_two_classes.items():
        keys |= _estimate(name, share) or {name: None}
    if accuracy.by_class:
        keys["recall"] = {name: share.value for name, share in accuracy.by_class.items()}
        keys["recall_ci"] = {name: [share.low, share.high] for name, share in accuracy.by_class.items()}
    return keys | {"balanced_accuracy": accuracy.balanced}


def _null_models(summary: Summary) -> dict[str, Keys]:
    metric = summary.metric.key
    models = {name: _estimate(metric, score) for name, score in summary.null_models.items()}
    if gain := summary.gain:
        models["cells_and_covariates"] = _estimate(metric, gain.together) | _estimate("gain", gain.difference)
    return models


def _source(summary: Summary, source: SourceScore) -> Keys:
    metric = summary.metric.key
    return {
        "samples": source.samples,
        "variables": source.variables,
        "weight": source.weight,
        "is_adjusted": bool(summary.sources and summary.sources.is_adjusted),
        **(_estimate(metric, source.alone) or {metric: None, f"{metric}_ci": None}),
        **_estimate(f"{metric}_without", source.without),
        **_estimate("loss", source.loss),
    }


def _holdout(summary: Summary, holdout: HoldoutSummary) -> Keys:
    return {
        **_headcount(summary.outcome, holdout.headcount),
        "outside_cohort": holdout.outside_cohort,
        "sentence": holdout.sentence,
        **_estimate(summary.metric.key, holdout.score),
        **_accuracy(holdout.accuracy),
    }
