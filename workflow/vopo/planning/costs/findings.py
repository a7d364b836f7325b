"""The costs of the jobs that explain, draw and export."""

from vopo.planning.costs.analyses import classify, select, summary
from vopo.planning.costs.units import Cost, feature_megabytes, label_megabytes, megabytes, pool_megabytes
from vopo.planning.plan import Plan


def populations(plan: Plan) -> Cost:
    labels = label_megabytes(plan.cells)
    return Cost(megabytes=300 + 4 * pool_megabytes(plan.cells) + 3 * labels, seconds=10 + labels / 3)


def quality(plan: Plan) -> Cost:
    pool = pool_megabytes(plan.cells)
    distances = megabytes(len(plan.cells.pooled), len(plan.cells.pooled), 8)
    return Cost(megabytes=4 * pool + 2 * feature_megabytes(plan.cells) + distances, seconds=pool / 10)


def cohort_figures(plan: Plan) -> Cost:
    samples = len(plan.cells.pooled)
    return Cost(megabytes=500 + samples / 2 + plan.cells.atlas_cells / 200, seconds=20 + samples / 20)


def differences(plan: Plan, analysis: str) -> Cost:
    validation = classify(plan, analysis)
    size = select(plan, analysis).megabytes + validation.megabytes
    return Cost(megabytes=size, seconds=20 + plan.analyses[analysis].samples / 10 + validation.seconds)


def differentiate(plan: Plan, analysis: str) -> Cost:
    features = feature_megabytes(plan.cells)
    return Cost(megabytes=200 + 8 * features, seconds=5 + features / 3 + plan.cells.atlas_cells / 5000)


def analysis_figures(plan: Plan, analysis: str) -> Cost:
    samples = plan.analyses[analysis].samples
    return Cost(megabytes=500 + samples / 2 + summary(plan, analysis).megabytes, seconds=30 + samples / 20)


def look(plan: Plan, analysis: str) -> Cost:
    variables = plan.analyses[analysis].variables
    correlations = megabytes(variables, variables, 2)
    return Cost(megabytes=300 + 6 * correlations, seconds=15 + correlations)


def stability(plan: Plan, analysis: str) -> Cost:
    return Cost(megabytes=400 + megabytes(plan.analyses[analysis].variables, 5 * 500, 6), seconds=30)


def against_clusters(plan: Plan, analysis: str) -> Cost:
    return Cost(megabytes=300 + 2 * feature_megabytes(plan.cells), seconds=20 + 4 * classify(plan, analysis).seconds)


def export_sample(plan: Plan, sample: str, format: str) -> Cost:
    events = plan.files[plan.exports[sample]].events
    size = megabytes(events, len(plan.cells.cohort.markers))
    return Cost(megabytes=300 + 8 * size, seconds=events * plan.cells.metaclusters / 5e7)


def report(plan: Plan) -> Cost:
    return Cost(megabytes=200 + label_megabytes(plan.cells), seconds=10 * len(plan.analyses))
