"""The costs of the jobs that correct batches and compare them."""

from vopo.planning.costs.units import Cost, megabytes
from vopo.planning.plan import Plan

_CELLS_PER_BATCH = 50_000


def correction(plan: Plan, source: str) -> Cost:
    planned = plan.sources[source].correction
    yardsticks = megabytes(len(planned.batches), _CELLS_PER_BATCH, len(plan.sources[source].cohort.markers))
    return Cost(megabytes=100 + yardsticks, seconds=yardsticks / 30 + len(planned.yardstick_keys) / 10)


def correct(plan: Plan, sample: str) -> Cost:
    file = plan.files[sample]
    size = megabytes(file.events, len(file.reading.columns))
    return Cost(megabytes=2.1 * size + megabytes(file.events, 10), seconds=size / 60)


def batch_effects(plan: Plan, source: str) -> Cost:
    planned = plan.sources[source]
    pool = megabytes(len(planned.batch_comparison.keys), planned.clustering.centers, len(planned.cohort.markers))
    return Cost(megabytes=200 + 12 * pool, seconds=5 + pool / 3)
