"""Nested records between jobs, as JSON. Large arrays belong in the flat records of `files`."""

import json
from base64 import b64decode, b64encode
from dataclasses import fields, is_dataclass
from enum import Enum
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from vopo.files import write_text

Record = TypeVar("Record")


def save_record(path: Path, record: Any) -> None:
    """Store one of vopo's dataclasses. It may hold others, and enums, arrays, tables, bytes and plain containers."""
    write_text(path, json.dumps(_encode(record)))


def load_record(path: Path, kind: type[Record]) -> Record:
    record = json.loads(path.read_bytes(), object_hook=_decode)
    if not isinstance(record, kind):
        raise TypeError(f"{path} holds a {type(record).__name__}, not a {kind.__name__}")
    return record


def _encode(value: Any) -> Any:
    """Whatever JSON lacks becomes an object that is tagged with its kind."""
    match value:
        case Enum():
            return {"enum": _name_of(type(value)), "value": value.value}
        case np.generic():
            return value.item()
        case None | bool() | int() | float() | str():
            return value
        case list():
            return [_encode(item) for item in value]
        case tuple():
            return {"tuple": _encode(list(value))}
        case dict():
            return {"dict": [_encode([key, item]) for key, item in value.items()]}
        case bytes():
            return {"bytes": b64encode(value).decode()}
        case np.ndarray():
            content = value.ravel().tolist() if value.dtype.hasobject else value.tobytes()
            return {"array": _encode(content), "dtype": value.dtype.str, "shape": value.shape}
        case pd.DataFrame():
            columns = [column.to_numpy() for _, column in value.items()]
            return {
                "table": _encode(columns),
                "headings": _encode(value.columns.tolist()),
                "index": _encode(value.index.to_numpy()),
            }
        case _ if is_dataclass(value):
            by_name = {field.name: getattr(value, field.name) for field in fields(value)}
            return {"record": _name_of(type(value)), "fields": _encode(by_name)}
    raise TypeError(f"A record cannot hold a {type(value).__name__}")


def _decode(tagged: dict[str, Any]) -> Any:
    match tagged:
        case {"enum": name, "value": value}:
            return _named(name)(value)
        case {"tuple": items}:
            return tuple(items)
        case {"dict": pairs}:
            return dict(pairs)
        case {"bytes": text}:
            return b64decode(text)
        case {"array": bytes(content), "dtype": dtype, "shape": shape}:
            return np.frombuffer(bytearray(content), dtype).reshape(shape)
        case {"array": items, "shape": shape}:
            return np.array(items, dtype=object).reshape(shape)
        case {"table": columns, "headings": headings, "index": index}:
            return pd.DataFrame(dict(enumerate(columns)), index).set_axis(headings, axis="columns")
    return _named(tagged["record"])(**tagged["fields"])


def _name_of(kind: type) -> str:
    return f"{kind.__module__}:{kind.__qualname__}"


def _named(name: str) -> Any:
    """Only vopo's own records and enums, so that opening a file runs no other code."""
    kind = resolve_name(name) if name.startswith("vopo.") else None
    if isinstance(kind, type) and _name_of(kind) == name and (is_dataclass(kind) or issubclass(kind, Enum)):
        return kind
    raise TypeError(f"{name} is not one of vopo's records")
