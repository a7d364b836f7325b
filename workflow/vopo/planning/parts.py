"""The settings of the jobs that see one block of an analysis's cells, whose samples are files of one panel."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from vopo.evaluation.settings import Way
from vopo.features.settings import FeatureChoice
from vopo.files import slug
from vopo.planning.checked import CheckedProject
from vopo.planning.sources import PlannedSource
from vopo.project.choices import is_installed
from vopo.project.parts import Part
from vopo.project.visits import Visits, find_visits

CLUSTERERS = ("kmeans", "flowsom", "leiden")


@dataclass(frozen=True)
class PlannedDifferentiation:
    samples: list[str]
    statistic: str
    alpha: float


@dataclass(frozen=True)
class PlannedPart(Part):
    features: FeatureChoice
    variables: int
    """At most."""
    differentiation: PlannedDifferentiation
    visits: Visits | None
    ways: dict[str, Way]


def plan_parts(
    project: CheckedProject, name: str, features: FeatureChoice, sources: Mapping[str, PlannedSource]
) -> dict[str, PlannedPart]:
    """By folder among the analysis's results, which is empty for an only part."""
    parts = project.parts.get(name, [])
    chosen = project.config["analyses"][name]["differentiation"]
    scored = set(project.differentiation_samples.get(name, []))
    telling_apart = [*project.config.get("specimen", []), *project.config["analyses"][name]["baseline"]]
    planned = {}
    for folder, part in zip(_folders([part.label for part in parts]), parts, strict=True):
        assert project.sheet is not None  # there are files
        source = sources[part.source]
        own = features if source.cohort.state else replace(features, kinds=["frequency"])
        samples = [sample for sample in part.design.samples if sample in scored]
        planned[folder] = PlannedPart(
            **vars(part),
            features=own,
            variables=_most_features(own, source),
            differentiation=PlannedDifferentiation(samples, chosen["statistic"], chosen["alpha"]),
            visits=find_visits(project.sheet, part.design, telling_apart),
            ways=_plan_ways(own, source),
        )
    return planned


def _folders(labels: list[str]) -> list[str]:
    if len(labels) == 1:
        return [""]
    plain = [re.sub(r"[^A-Za-z0-9-]+", "_", label).strip("_")[:80] for label in labels]
    are_distinct = all(plain) and len(set(map(str.casefold, plain))) == len(plain)
    return [f"sources/{name}/" for name in (plain if are_distinct else map(slug, labels))]


def _most_features(features: FeatureChoice, source: PlannedSource) -> int:
    widths = {"frequency": 1, "functional": len(source.cohort.state)}
    return source.metaclusters * sum(widths[kind] for kind in features.kinds)


def _plan_ways(features: FeatureChoice, source: PlannedSource) -> dict[str, Way]:
    frequencies = replace(features, kinds=["frequency"])
    ways = {
        "ensemble": Way("Ensemble", frequencies),
        "single": Way("Single solution", frequencies, single=True),
        "unselected": Way("Ensemble, no selection", replace(frequencies, keep=source.centers)),
    }
    if source.cohort.state:
        ways["functional"] = Way("Ensemble, functional features", replace(features, kinds=["functional"]))
    for method in CLUSTERERS:
        if method != source.metaclustering.method and is_installed(method):
            ways[method] = Way(f"Ensemble, metaclustered by {method}", frequencies, clusterer=method)
    return ways
