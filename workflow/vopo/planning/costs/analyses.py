"""The costs of the jobs that make features and predict from them."""

from vopo.planning.analysis import PlannedAnalysis
from vopo.planning.costs.cells import cluster
from vopo.planning.costs.units import Cost, feature_megabytes, label_megabytes, megabytes, pool_megabytes
from vopo.planning.plan import Plan


def features(plan: Plan, source: str) -> Cost:
    planned = plan.sources[source]
    size = pool_megabytes(planned) + feature_megabytes(planned)
    return Cost(megabytes=3 * size, seconds=label_megabytes(planned) / 10)


def feature_table(plan: Plan, tube: str, kind: str) -> Cost:
    cells = plan.source(tube=tube)
    width = len(cells.cohort.state) if kind == "functional" else 1
    written = len(cells.pooled) * cells.metaclusters * width
    return Cost(megabytes=3 * feature_megabytes(cells) + 2e-5 * written, seconds=written / 3e5)


def other_features(plan: Plan, source: str, method: str) -> Cost:
    cells = plan.sources[source]
    pool = pool_megabytes(cells)
    size = 1000 + 8 * pool + 3 * feature_megabytes(cells)
    return Cost(megabytes=size, seconds=cells.solutions * (15 + pool / 3))


def select(plan: Plan, analysis: str, part: str) -> Cost:
    cells = plan.source(analysis=analysis, part=part)
    values = _values(plan.analyses[analysis])
    return Cost(megabytes=2 * feature_megabytes(cells) + 4 * values, seconds=5 + values)


def join(plan: Plan, analysis: str) -> Cost:
    return Cost(megabytes=8 * _values(plan.analyses[analysis]), seconds=1)


def gated_table(plan: Plan, analysis: str) -> Cost:
    return Cost(megabytes=6 * _values(plan.analyses[analysis]), seconds=1)


def table_variables(plan: Plan, analysis: str) -> Cost:
    return Cost(megabytes=10 * _values(plan.analyses[analysis]), seconds=1)


def classify(plan: Plan, analysis: str, chunk: str = "0") -> Cost:
    planned = plan.analyses[analysis]
    seconds = 5 + len(planned.split_chunks[int(chunk)]) * _fit_seconds(planned, planned.validation.trees)
    return Cost(megabytes=12 * _values(planned) + 8 * len(planned.sources) * _predictions(planned), seconds=seconds)


def null_models(plan: Plan, analysis: str) -> Cost:
    planned = plan.analyses[analysis]
    batches = megabytes(planned.samples, len(set(planned.design.batches)), 2)
    seconds = 3 * planned.validation.splits * (0.01 + batches / 10)
    return Cost(megabytes=6 * batches + 8 * _predictions(planned), seconds=seconds)


def thin(plan: Plan, analysis: str, part: str) -> Cost:
    """If it has anything to do, which is known only once the cells are counted."""
    cells = plan.source(analysis=analysis, part=part)
    files = [cluster(plan, key) for key in cells.pooled]
    size = max(file.megabytes for file in files) + 5 * pool_megabytes(cells) + 3 * feature_megabytes(cells)
    return Cost(megabytes=size, seconds=sum(file.seconds for file in files))


def equal_cells(plan: Plan, analysis: str) -> Cost:
    planned = plan.analyses[analysis]
    seconds = planned.validation.splits * _fit_seconds(planned, planned.validation.trees)
    return Cost(megabytes=16 * _values(planned), seconds=seconds)


def permute(plan: Plan, analysis: str, chunk: str) -> Cost:
    planned = plan.analyses[analysis]
    quick = planned.quick_validation
    tests = 2 if chunk == "0" else 1  # the unadjusted test needs few permutations
    fits = tests * len(planned.permutation_chunks[int(chunk)]) * quick.splits
    return Cost(megabytes=30 * _values(planned), seconds=fits * _fit_seconds(planned, quick.trees))


def source_scores(plan: Plan, analysis: str) -> Cost:
    planned = plan.analyses[analysis]
    sources = len(planned.sources)
    seconds = sources * summary(plan, analysis).seconds + equal_cells(plan, analysis).seconds
    return Cost(megabytes=100 + 16 * _values(planned) + (16 + 6 * sources) * _predictions(planned), seconds=seconds)


def summary(plan: Plan, analysis: str) -> Cost:
    predictions = _predictions(plan.analyses[analysis])
    return Cost(megabytes=100 + 16 * predictions, seconds=5 + 3 * predictions)


def freeze(plan: Plan, analysis: str, part: str) -> Cost:
    pool = pool_megabytes(plan.source(analysis=analysis, part=part))
    return Cost(megabytes=6 * pool + 2 * _values(plan.analyses[analysis]), seconds=2 + pool / 5)


def drivers(plan: Plan, analysis: str) -> Cost:
    pool = max(map(pool_megabytes, plan.sources.values()), default=0)
    return Cost(megabytes=pool + 6 * _values(plan.analyses[analysis]), seconds=2)


def calibrate(plan: Plan, analysis: str) -> Cost:
    planned = plan.analyses[analysis]
    return Cost(megabytes=12 * _values(planned), seconds=2 + 25 * _fit_seconds(planned, planned.validation.trees))


def model(plan: Plan, analysis: str) -> Cost:
    planned = plan.analyses[analysis]
    return Cost(megabytes=20 * _values(planned), seconds=2 + 3 * _fit_seconds(planned, planned.validation.trees))


def holdout(plan: Plan, analysis: str) -> Cost:
    training = model(plan, analysis)
    held = plan.analyses[analysis].holdout
    files = len(held.samples) if held else 0
    of_one = [megabytes(each.clustering.centers, len(each.cohort.markers), 4) for each in plan.sources.values()]
    return Cost(megabytes=training.megabytes + files * max(of_one, default=0), seconds=training.seconds + files / 5)


def explain(plan: Plan, analysis: str) -> Cost:
    planned = plan.analyses[analysis]
    seconds = 5 + 3 * 40 * _fit_seconds(planned, planned.validation.trees)
    return Cost(megabytes=100 + 30 * _values(planned) + 8 * _predictions(planned), seconds=seconds)


def trials(plan: Plan, analysis: str, part: str, way: str) -> Cost:
    cells = plan.source(analysis=analysis, part=part)
    size = feature_megabytes(cells)
    return Cost(megabytes=4 * size, seconds=100 * 20 * (size / 100 + 100 * _tree_seconds(plan.analyses[analysis])))


def bootstrap(plan: Plan, analysis: str, chunk: str) -> Cost:
    values = _values(plan.analyses[analysis])
    return Cost(megabytes=100 + 20 * values, seconds=125 * (0.3 + 5 * values))


def _values(analysis: PlannedAnalysis) -> float:
    return megabytes(analysis.samples, analysis.variables)


def _predictions(analysis: PlannedAnalysis) -> float:
    return megabytes(analysis.validation.splits, analysis.samples, 4)


def _tree_seconds(analysis: PlannedAnalysis) -> float:
    return 3e-7 * analysis.samples**1.2 * (analysis.variables / 2000) ** 0.5 + 1e-5


def _fit_seconds(analysis: PlannedAnalysis, trees: int) -> float:
    other_learner = 0 if analysis.validation.is_forest else 0.5 + _values(analysis)
    if analysis.validation.classifier == "r_forest" and not analysis.design.outcomes.class_sizes():
        trees *= 1 + int(analysis.variables**0.5 / 3)  # a split tries a third of the variables, not their root
    sources = len(analysis.sources)
    fits = 1 if sources == 1 else 4 * sources  # a joined model also fits within the training half
    return _values(analysis) / 100 + fits * other_learner + sources**0.5 * trees * _tree_seconds(analysis)
