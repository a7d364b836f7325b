"""model.vopo: a zip of .npy arrays and one JSON description. Opening it runs no code."""

import json
import zlib
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

import numpy as np
from jsonschema import Draft202012Validator
from numpy.lib.format import read_array, write_array

from vopo import __version__
from vopo.clustering.solutions import Solution
from vopo.errors import InputError
from vopo.files import atomically
from vopo.learners.forest import Forest
from vopo.model.model import Model, Protocol, Question
from vopo.model.novelty import CohortRange
from vopo.project.config import config_schema

FORMAT = 1
MOST_BYTES = 2 * 1024**3
_DESCRIPTION = "model.json"
_DAMAGE = (
    BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    TypeError,
    ValueError,
    AttributeError,
    RuntimeError,
    MemoryError,
)


def save_model(path: Path, model: Model) -> None:
    description = {
        "format": FORMAT,
        "written_by": f"vopo {__version__}",
        "protocol": asdict(model.protocol),
        "question": asdict(model.question),
        "views": [solution.view for solution in model.solutions],
    }
    arrays = {"selected": model.selected, "filling": model.filling}
    parts: dict[str, Any] = {"forest": model.forest, "cohort": model.cohort}
    for name, part in (parts | {f"solution{number}": each for number, each in enumerate(model.solutions)}).items():
        arrays |= {f"{name}/{field}": value for field, value in vars(part).items() if field != "view"}
    with atomically(path) as partial, ZipFile(partial, "w") as archive:
        # a bare ZipInfo carries no time, so the same model is always the same bytes
        archive.writestr(ZipInfo(_DESCRIPTION), json.dumps(description, indent=2), ZIP_DEFLATED)
        for name, array in arrays.items():
            entry = ZipInfo(f"{name}.npy")
            entry.compress_type = ZIP_DEFLATED
            with archive.open(entry, "w") as stream:
                write_array(stream, np.asarray(array), allow_pickle=False)


def load_model(path: Path) -> Model:
    if not path.is_file():
        raise InputError(f"{path}: there is no such file. A project's models are results/analyses/NAME/model.vopo.")
    try:
        with ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MOST_BYTES:
                raise InputError(f"{path} unpacks to more than the limit of 2 GB. Train a model with fewer trees.")
            description = json.loads(archive.read(_DESCRIPTION))
            if description["format"] > FORMAT:
                raise InputError(
                    f"{path} is a model of format {description['format']}, and this vopo reads up to format {FORMAT}. "
                    "Upgrade vopo."
                )
            model = _read(archive, description)
            if _is_sound(model):
                return model
    except InputError:
        raise
    except (*_DAMAGE, OSError):
        pass
    raise InputError(f"{path} is damaged, or is not a vopo model. Copy it again from the project that made it.")


def _read(archive: ZipFile, description: dict[str, Any]) -> Model:
    def array(name: str) -> np.ndarray:
        with archive.open(f"{name}.npy") as stream:
            return read_array(stream, allow_pickle=False)

    def part(kind: Any, name: str, **given: Any) -> Any:
        return kind(
            **given, **{each.name: array(f"{name}/{each.name}") for each in fields(kind) if each.name not in given}
        )

    return Model(
        protocol=Protocol(**description["protocol"]),
        question=Question(**description["question"]),
        solutions=[part(Solution, f"solution{number}", view=view) for number, view in enumerate(description["views"])],
        selected=array("selected"),
        filling=array("filling"),
        forest=part(Forest, "forest"),
        cohort=part(CohortRange, "cohort"),
    )


def _is_sound(model: Model) -> bool:
    """The kernels check no bounds, so everything must fit together before they see it."""
    protocol, markers = model.protocol, len(model.protocol.used)
    width = ("frequency" in protocol.features) + ("functional" in protocol.features) * len(protocol.state)
    clustering = {key: value for key, value in protocol.clustering.items() if key != "seed"}
    return (
        Draft202012Validator(config_schema()["properties"]["clustering"]).is_valid(clustering)
        and all(
            each.location.shape == each.scale.shape == each.centers.shape[1:] == (markers,) and len(each.centers)
            for each in model.solutions
        )
        and model.selected.dtype.kind == "i"
        and 0 <= model.selected.min() <= model.selected.max() < sum(len(each.centers) for each in model.solutions)
        and model.filling.shape == (len(model.selected) * width,)
        and model.cohort.typical.shape == model.cohort.tolerance.shape == (markers + 1,)
        and model.forest.is_sound(len(model.filling))
        and model.forest.predict(model.filling[None]).shape[1] == max(len(model.question.classes), 1)
        and len(model.question.shares) == len(model.question.classes)
    )
