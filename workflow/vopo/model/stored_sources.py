"""The entries of one source of a saved model."""

from dataclasses import asdict, replace
from typing import Any

from jsonschema import Draft202012Validator

from vopo.clustering.settings import Clustering
from vopo.clustering.solutions import Solution
from vopo.correction.stored import StoredCorrection
from vopo.features.recipe import Recipe
from vopo.model.archive import Archive, Entries, arrays_of, require
from vopo.model.novelty import CohortRange, TableRange
from vopo.model.protocol import Excerpt, Protocol
from vopo.model.sources import CellSource, Source, TableSource
from vopo.populations.placement import Sorter
from vopo.populations.records import Landmarks, Placement
from vopo.project.config import config_schema
from vopo.project.panel import Marker, state_columns, used_markers
from vopo.tables.frozen import FrozenTable


def source_entries(source: Source) -> Entries:
    arrays = arrays_of(source.cohort, "cohort")
    if isinstance(source, TableSource):
        return Entries(
            {"table": asdict(source.table), "key": source.key, "excerpts": list(map(asdict, source.excerpts))}, arrays
        )
    arrays["selected"] = source.recipe.selected
    for number, solution in enumerate(source.recipe.solutions):
        arrays |= arrays_of(solution, f"solution{number}")
    if source.correction:
        arrays |= arrays_of(StoredCorrection.of(source.correction), "correction")
    if source.sorter:
        placement = source.sorter.placement
        arrays |= arrays_of(source.sorter, "sorter") | arrays_of(placement, "placement")
        arrays |= arrays_of(placement.landmarks, "landmarks")
    description = {
        "scheme": source.sorter and source.sorter.placement.scheme,
        "protocol": asdict(source.protocol) | {"features": source.recipe.kinds},
        "fewest_cells": source.cohort.fewest_cells,
        "least_deviations": source.cohort.least_deviations,
        "corrected": source.correction is not None,
        "views": [solution.view for solution in source.recipe.solutions],
    }
    return Entries(description, arrays)


def read_source(archive: Archive, description: dict[str, Any]) -> Source:
    return _read_table(archive, description) if "table" in description else _read_cells(archive, description)


def _read_table(archive: Archive, description: dict[str, Any]) -> TableSource:
    excerpts = [Excerpt(**each) for each in description["excerpts"]]
    cohort = archive.record(TableRange, "cohort")
    source = TableSource(FrozenTable(**description["table"]), description["key"], excerpts, cohort)
    require(all(column in range(len(source.table.variables)) for each in excerpts for column in each.columns))
    require(source.table.is_sound() and all(array.dtype.kind == "f" for array in vars(cohort).values()))
    require(cohort.unit.shape == cohort.mean.shape == cohort.deviation.shape == (source.width,))
    require(cohort.typical.shape == cohort.tolerance.shape == (1,))
    return source


def _read_cells(archive: Archive, description: dict[str, Any]) -> CellSource:
    protocol = description["protocol"]
    panel = [replace(Marker(**row), aliases=tuple(row["aliases"])) for row in protocol["panel"]]
    views = description["views"]
    recipe = Recipe(
        solutions=[archive.record(Solution, f"solution{number}", view=view) for number, view in enumerate(views)],
        selected=archive.array("selected"),
        kinds=protocol["features"],
        markers=[marker.marker for marker in used_markers(panel)],
        state=state_columns(panel),
    )
    cohort = archive.record(
        CohortRange,
        "cohort",
        fewest_cells=int(description.get("fewest_cells", 0)),
        least_deviations=list(map(float, description.get("least_deviations", []))),
    )
    require(len(cohort.least_deviations) in (0, len(recipe.markers)))
    clustering = {key: value for key, value in protocol["clustering"].items() if key != "seed"}
    require(Draft202012Validator(config_schema()["properties"]["clustering"]).is_valid(clustering))
    require(_is_sound(recipe) and cohort.typical.shape == cohort.tolerance.shape == (len(recipe.markers) + 1,))

    correction = None
    if description.get("corrected"):
        stored = archive.record(StoredCorrection, "correction")
        require(stored.is_sound(len(recipe.markers)))
        correction = stored.unpacked()
    sorter = None
    if scheme := description.get("scheme"):
        landmarks = archive.record(Landmarks, "landmarks")
        placement = archive.record(Placement, "placement", scheme=scheme, landmarks=landmarks)
        sorter = archive.record(Sorter, "sorter", placement=placement)
        require(sorter.is_sound(sum(len(each.centers) for each in recipe.solutions), len(recipe.markers)))
    return CellSource(
        Protocol(panel, protocol["cells"], Clustering(**protocol["clustering"])), recipe, cohort, correction, sorter
    )


def _is_sound(recipe: Recipe) -> bool:
    metaclusters = sum(len(solution.centers) for solution in recipe.solutions)
    return (
        all(
            each.location.shape == each.scale.shape == each.centers.shape[1:] == (len(recipe.markers),)
            and len(each.centers)
            for each in recipe.solutions
        )
        and recipe.selected.dtype.kind == "i"
        and recipe.selected.ndim == 1
        and 0 <= recipe.selected.min() <= recipe.selected.max() < metaclusters
        and recipe.selected.size <= metaclusters
    )
