"""The costs of the jobs that cluster and map cells."""

from vopo.planning.costs.units import Cost, megabytes, pool_megabytes
from vopo.planning.plan import Plan


def cluster(plan: Plan, sample: str) -> Cost:
    file = plan.files[sample]
    cost = _clusterer(file.clustering.method, file.events, len(file.reading.columns))
    if not file.reading.population:
        return cost
    return Cost(megabytes=cost.megabytes + 250, seconds=cost.seconds + 3 + file.events / 300_000)  # for FlowKit


def pool(plan: Plan, source: str) -> Cost:
    size = pool_megabytes(plan.sources[source])
    return Cost(megabytes=5 * size, seconds=size / 50)


def metacluster(plan: Plan, source: str, solution: str) -> Cost:
    planned = plan.sources[source]
    size = pool_megabytes(planned)
    fitting = _clusterer(planned.metaclustering.method, min(planned.centers, 30_000), len(planned.cohort.markers))
    return Cost(megabytes=fitting.megabytes + 4 * size, seconds=fitting.seconds + size / 30)


def embed(plan: Plan, source: str) -> Cost:
    planned = plan.sources[source]
    return Cost(megabytes=400 + planned.atlas_cells / 100, seconds=planned.atlas_cells / 500 + len(planned.pooled) / 20)


def _clusterer(method: str, points: int, markers: int) -> Cost:
    size = megabytes(points, markers)
    return {
        "kmeans": Cost(megabytes=1.1 * size + megabytes(points, 20), seconds=size / 30),
        "flowsom": Cost(megabytes=800 + 6 * size, seconds=30 + 10 * size),
        "leiden": Cost(megabytes=300 + 6e-3 * points, seconds=5 + points / 2000 + (points / 10_000) ** 2),
    }[method]
