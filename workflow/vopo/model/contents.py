"""The entries of a saved model.

A format only adds to the one before. An entry keeps its name and meaning for good, and a file that lacks an entry is
read as the release that wrote it read it.
"""

from dataclasses import asdict, fields, replace
from typing import Any

import numpy as np
from jsonschema import Draft202012Validator

from vopo.clustering.settings import Clustering
from vopo.clustering.solutions import Solution
from vopo.correction.alignment import Correction
from vopo.correction.stored import StoredCorrection
from vopo.features.recipe import Recipe
from vopo.learners.base import StorablePredictor
from vopo.learners.chain import Chain
from vopo.learners.choice import storable_predictors
from vopo.learners.forest import Forest
from vopo.learners.scaling import Scaling
from vopo.model.archive import Archive
from vopo.model.model import Model, Question
from vopo.model.novelty import CohortRange
from vopo.model.protocol import Protocol
from vopo.outcomes.classes import Classes
from vopo.outcomes.quantity import Quantity
from vopo.outcomes.survival import Survival
from vopo.project.config import config_schema
from vopo.project.panel import Marker, state_columns, used_markers


def describe(model: Model) -> dict[str, object]:
    question = model.question
    classes = list(question.outcomes.class_sizes())
    return {
        "protocol": asdict(model.protocol) | {"features": model.recipe.kinds},
        "question": {
            "outcome": question.outcomes.name,
            "classes": classes,
            "shares": question.prior.tolist() if classes else [],
            "from_baseline": question.from_baseline,
            **({"event": question.outcomes.event} if isinstance(question.outcomes, Survival) else {}),
        },
        "predictor": _predictor_of(model).kind,
        "scaled": model.chain.scaling is not None,
        "corrected": model.correction is not None,
        "views": [solution.view for solution in model.recipe.solutions],
    }


def arrays(model: Model) -> dict[str, np.ndarray]:
    predictor = _predictor_of(model)
    parts: dict[str, object] = {predictor.kind: predictor, "cohort": model.cohort}
    parts |= {f"solution{number}": solution for number, solution in enumerate(model.recipe.solutions)}
    if model.correction:
        parts["correction"] = StoredCorrection.of(model.correction)
    stored = {"selected": model.recipe.selected, "filling": model.chain.filling}
    if scaling := model.chain.scaling:
        assert scaling.logits is None  # only a table's variables get them, and a table has no model
        stored |= {"scaling/mean": scaling.mean, "scaling/deviation": scaling.deviation}
    for name, part in parts.items():
        stored |= {f"{name}/{field}": array for field, array in vars(part).items() if field != "view"}
    return stored


def read(archive: Archive) -> Model:
    """Any exception but InputError means that the file is damaged."""
    description = archive.description()
    protocol = description["protocol"]
    panel = [replace(Marker(**row), aliases=tuple(row["aliases"])) for row in protocol["panel"]]
    views = description["views"]
    recipe = Recipe(
        solutions=[_part(archive, Solution, f"solution{number}", view=view) for number, view in enumerate(views)],
        selected=archive.array("selected"),
        kinds=protocol["features"],
        markers=[marker.marker for marker in used_markers(panel)],
        state=state_columns(panel),
    )
    cells = protocol["cells"]
    if description["format"] == 1:
        cells["amplify_floats"] = True
    kind = description.get("predictor", Forest.kind)
    predictor = _part(archive, storable_predictors()[kind], kind)
    scaling = _part(archive, Scaling, "scaling", logits=None) if description.get("scaled") else None
    model = Model(
        protocol=Protocol(panel, cells, Clustering(**protocol["clustering"])),
        recipe=recipe,
        chain=Chain(archive.array("filling"), scaling, predictor),
        question=_question(**description["question"]),
        cohort=_part(archive, CohortRange, "cohort"),
        correction=_correction(archive, len(recipe.markers)) if description.get("corrected") else None,
    )
    if not _is_sound(model):
        raise ValueError("The model's parts do not fit together.")
    return model


def _predictor_of(model: Model) -> StorablePredictor:
    assert isinstance(model.chain.predictor, StorablePredictor)
    return model.chain.predictor


def _part(archive: Archive, kind: Any, name: str, **given: object) -> Any:
    stored = [field.name for field in fields(kind) if field.name not in given]
    return kind(**given, **{field: archive.array(f"{name}/{field}") for field in stored})


def _correction(archive: Archive, markers: int) -> Correction:
    stored = _part(archive, StoredCorrection, "correction")
    if not stored.is_sound(markers):
        raise ValueError("The correction's parts do not fit together.")
    return stored.unpacked()


def _question(outcome: str, classes: list[str], shares: list[float], from_baseline: bool, event: str = "") -> Question:
    nobody = np.arange(0)
    if event:
        return Question(Survival(outcome, np.empty((0, 2)), nobody, event), np.zeros(1), from_baseline)
    if classes:
        return Question(Classes(outcome, nobody, nobody, classes), np.array(shares, dtype=float), from_baseline)
    return Question(Quantity(outcome, np.empty(0), nobody), np.array([np.nan]), from_baseline)


def _is_sound(model: Model) -> bool:
    """The kernels check no bounds, so everything must fit together before they see it."""
    recipe = model.recipe
    predictor = _predictor_of(model)
    markers = len(recipe.markers)
    widths = {"frequency": 1, "functional": len(recipe.state)}
    columns = recipe.selected.size * sum(widths[kind] for kind in set(recipe.kinds))
    metaclusters = sum(len(solution.centers) for solution in recipe.solutions)
    outputs = model.question.outcomes.targets().shape[1:]
    clustering = {key: value for key, value in asdict(model.protocol.clustering).items() if key != "seed"}
    return (
        Draft202012Validator(config_schema()["properties"]["clustering"]).is_valid(clustering)
        and all(
            each.location.shape == each.scale.shape == each.centers.shape[1:] == (markers,) and len(each.centers)
            for each in recipe.solutions
        )
        and recipe.selected.dtype.kind == "i"
        and recipe.selected.ndim == 1
        and 0 <= recipe.selected.min() <= recipe.selected.max() < metaclusters
        and recipe.selected.size <= metaclusters
        and model.chain.filling.shape == (columns,)
        and model.cohort.typical.shape == model.cohort.tolerance.shape == (markers + 1,)
        and (model.chain.scaling is None or model.chain.scaling.is_sound(columns))
        and predictor.is_sound(columns)
        and (predictor.outputs,) == model.question.prior.shape == outputs
    )
