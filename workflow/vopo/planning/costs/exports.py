"""The costs of the jobs that make what users take away: gates to sort with, the workbook and the exports."""

from vopo.planning.costs.units import Cost, megabytes
from vopo.planning.plan import Plan

_MOST_SUBSETS = 150  # types and populations together, in practice
_DRAWN_EVENTS = 250_000


def census(plan: Plan, source: str, chunk: str) -> Cost:
    planned = plan.sources[source]
    keys = planned.census_chunks[int(chunk)]
    sizes = [megabytes(plan.files[key].events, len(planned.cohort.markers) + 10) for key in keys]
    return Cost(megabytes=300 + 4 * max(sizes), seconds=5 + sum(sizes) / 50)


def sorting_gates(plan: Plan, analysis: str, part: str) -> Cost:
    planned = plan.source(analysis=analysis, part=part)
    drawn = megabytes(_DRAWN_EVENTS, len(planned.cohort.markers)) * len(planned.keys) / len(planned.pooled)
    return Cost(megabytes=300 + 6 * drawn, seconds=30 + len(planned.keys) / 100)


def workbook(plan: Plan) -> Cost:
    values = sum(listed.table.values.size for listed in plan.workbook.tables)
    for source in plan.sources.values():
        values += len(source.keys) * _MOST_SUBSETS * (3 + 2 * len(source.cohort.state))
    return Cost(megabytes=200 + values / 20_000, seconds=5 + values / 100_000)


def export_sample(plan: Plan, tube: str, sample: str, format: str) -> Cost:
    cells = plan.source(tube=tube)
    events = plan.files[plan.populations.exports[sample]].events
    size = megabytes(events, len(cells.cohort.markers))
    return Cost(megabytes=300 + 8 * size, seconds=events * cells.metaclusters / 5e7)


def export_atlas(plan: Plan, tube: str) -> Cost:
    return Cost(megabytes=300 + plan.source(tube=tube).atlas_cells / 500, seconds=10)
