"""Settings that reach their jobs as files."""

import json
from typing import Any

SETTINGS: dict[str, Any] = {}


def set_json(name: str, content: dict[str, Any]) -> None:
    SETTINGS[f"{name}.json"] = json.loads(json.dumps(content))


def set_record(name: str, record: Any) -> None:
    SETTINGS[f"{name}.npz"] = record
