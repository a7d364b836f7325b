"""The costs of the jobs that explain and draw."""

from vopo.planning.costs.analyses import classify, select, summary
from vopo.planning.costs.units import Cost, feature_megabytes, label_megabytes, megabytes, pool_megabytes
from vopo.planning.plan import Plan


def populations(plan: Plan, source: str) -> Cost:
    planned = plan.sources[source]
    labels = label_megabytes(planned)
    return Cost(megabytes=300 + 4 * pool_megabytes(planned) + 3 * labels, seconds=10 + labels / 3)


def quality(plan: Plan, source: str) -> Cost:
    planned = plan.sources[source]
    pool = pool_megabytes(planned)
    distances = megabytes(len(planned.pooled), len(planned.pooled), 8)
    return Cost(megabytes=4 * pool + 2 * feature_megabytes(planned) + distances, seconds=pool / 10)


def differences(plan: Plan, analysis: str, part: str) -> Cost:
    validation = classify(plan, analysis)
    size = select(plan, analysis, part).megabytes + validation.megabytes
    visits = plan.analyses[analysis].parts[part].visits
    rounds = 1 + len(visits.names) if visits else 1
    return Cost(megabytes=size, seconds=20 * rounds + plan.analyses[analysis].samples / 5 + validation.seconds)


def findings(plan: Plan, analysis: str) -> Cost:
    samples = sum(len(part.design.samples) for part in plan.analyses[analysis].parts.values())
    return Cost(megabytes=100 + samples / 10, seconds=5 + samples / 1000)


def differentiate(plan: Plan, analysis: str, part: str) -> Cost:
    cells = plan.source(analysis=analysis, part=part)
    features = feature_megabytes(cells)
    return Cost(megabytes=200 + 8 * features, seconds=5 + features / 3 + cells.atlas_cells / 5000)


def evidence(plan: Plan, analysis: str) -> Cost:
    samples = plan.analyses[analysis].samples
    return Cost(megabytes=100 + samples / 50 + summary(plan, analysis).megabytes, seconds=5 + samples / 500)


def quality_figures(plan: Plan, source: str) -> Cost:
    return _of_samples(len(plan.sources[source].keys))


def atlas_figures(plan: Plan, source: str) -> Cost:
    return _of_atlas(plan.sources[source].atlas_cells)


def evidence_figures(plan: Plan, analysis: str) -> Cost:
    return _of_samples(plan.analyses[analysis].samples)


def difference_figures(plan: Plan, analysis: str, part: str) -> Cost:
    return _of_samples(plan.analyses[analysis].samples)


def map_figures(plan: Plan, analysis: str, part: str) -> Cost:
    return _of_atlas(plan.source(analysis=analysis, part=part).atlas_cells)


def gate_figures(plan: Plan, analysis: str, part: str) -> Cost:
    """It draws a few strategies, of a few thousand cells each."""
    return Cost(megabytes=300, seconds=10)


def batch_figures(plan: Plan, source: str) -> Cost:
    return _of_samples(len(plan.sources[source].keys))


def overview_figure(plan: Plan, analysis: str) -> Cost:
    parts = plan.analyses[analysis].parts
    return map_figures(plan, analysis, next(iter(parts))) if parts else evidence_figures(plan, analysis)


def look_figures(plan: Plan, analysis: str) -> Cost:
    planned = plan.analyses[analysis]
    values = megabytes(planned.samples, planned.variables)
    return Cost(megabytes=300 + 30 * values, seconds=10 + values)


def stability_figures(plan: Plan, analysis: str) -> Cost:
    return _of_samples(plan.analyses[analysis].samples)


def look(plan: Plan, analysis: str) -> Cost:
    variables = plan.analyses[analysis].variables
    correlations = megabytes(variables, variables, 2)
    return Cost(megabytes=look_figures(plan, analysis).megabytes + 6 * correlations, seconds=15 + correlations)


def stability(plan: Plan, analysis: str) -> Cost:
    return Cost(megabytes=400 + megabytes(plan.analyses[analysis].variables, 5 * 500, 6), seconds=30)


def against_clusters(plan: Plan, analysis: str) -> Cost:
    planned = plan.analyses[analysis]
    validation = len(planned.split_chunks) * classify(plan, analysis).seconds
    return Cost(megabytes=300 + 2 * feature_megabytes(plan.source(analysis=analysis)), seconds=20 + 4 * validation)


def report(plan: Plan) -> Cost:
    return Cost(megabytes=200 + sum(map(label_megabytes, plan.sources.values())), seconds=10 * len(plan.analyses))


def _of_samples(samples: int) -> Cost:
    return Cost(megabytes=300 + samples / 2, seconds=10 + samples / 50)


def _of_atlas(cells: int) -> Cost:
    return Cost(megabytes=400 + cells / 200, seconds=10 + cells / 20_000)
