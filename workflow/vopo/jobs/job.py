"""One job, as its rule describes it."""

import json
from dataclasses import dataclass, fields, is_dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from vopo.files import UserFile

RESULTS = Path("results")
WORK = Path("work")
LOGS = Path("logs")
FOLDER_WILDCARDS = ("tube", "part")
"""Each is empty, or a folder with its closing slash."""


@dataclass(frozen=True)
class Job:
    rule: str
    wildcards: dict[str, str]
    inputs: dict[str, list[Path]]
    params: dict[str, Any]
    outputs: dict[str, Path]

    @cached_property
    def name(self) -> str:
        return job_name(self.rule, self.wildcards)

    @property
    def log(self) -> Path:
        return LOGS / f"{self.name}.log"

    @property
    def input_paths(self) -> list[Path]:
        return [path for paths in self.inputs.values() for path in paths]

    @property
    def user_files(self) -> dict[str, UserFile]:
        return {name: value for name, value in self.params.items() if isinstance(value, UserFile)}

    @property
    def results(self) -> list[Path]:
        return list(filter(is_result, self.outputs.values()))

    @cached_property
    def settings(self) -> str:
        """The params as a text that is the same whenever they are."""
        return json.dumps(self.params, default=_as_json)


def job_name(rule: str, wildcards: dict[str, str]) -> str:
    folder = "".join(wildcards.get(name, "") for name in FOLDER_WILDCARDS)
    return folder + "/".join([rule, *(text for name, text in wildcards.items() if name not in FOLDER_WILDCARDS)])


def is_result(path: Path) -> bool:
    return path.parts[0] == RESULTS.name


def _as_json(value: Any) -> Any:
    if is_dataclass(value):
        content = {field.name: getattr(value, field.name) for field in fields(value)}
        return {"class": f"{type(value).__module__}:{type(value).__name__}", "fields": content}
    if isinstance(value, np.ndarray) and value.dtype != object:
        return [value.dtype.str, value.shape, sha256(value.tobytes()).hexdigest()]
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, Path | range):
        return str(value)
    raise TypeError(f"A job's params cannot hold a {type(value).__name__}, since it has no stable text.")
