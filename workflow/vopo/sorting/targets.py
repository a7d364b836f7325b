"""Which cells an analysis wants sorted, and from whom."""

from vopo.populations.census import DrawnEvents
from vopo.populations.findings import Findings
from vopo.project.design import Design
from vopo.sorting.strategies import Target


def targets_of(findings: Findings, part: str, events: DrawnEvents) -> list[Target]:
    """The cells of each finding in this part, once each; or, where there is none, those of the first leads."""
    rows = [row for row in findings.ranked if row.part == part] or findings.leading_in(part)
    targets = {}
    for row in rows:
        is_wanted = events.types == row.cell_type if row.population is None else events.populations == row.population
        targets[row.id] = Target(row.id, row.label, is_wanted)
    return list(targets.values())


def subjects_of(design: Design) -> dict[str, str]:
    """By sample, baselines included."""
    of_baselines = dict(zip(design.baselines, design.subjects, strict=False))
    return of_baselines | dict(zip(design.samples, design.subjects, strict=True))
