"""Writing and reading the workflow's own files. No reader ever sees half of one."""

import csv
import json
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields, is_dataclass
from hashlib import file_digest, sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, TypeVar

import numpy as np

if TYPE_CHECKING:
    import pandas as pd

Record = TypeVar("Record")

PARTIAL = ".partial-"

_FORMULA = re.compile(r"[=@\t\r]|[+-](?![\d.]+([eE][+-]?\d+)?$|$)")


@dataclass(frozen=True)
class UserFile:
    """As a job's param, a file of the user's on whose content the job depends."""

    path: Path
    sha256: str = ""
    """Filled in when the job starts."""


@contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path for a file or a folder, which becomes `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{PARTIAL}{secrets.token_hex(4)}-{path.name}")
    try:
        yield partial
        if partial.is_dir():
            remove(path)
        partial.replace(path)
    finally:
        remove(partial)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def slug(text: str) -> str:
    """A file name for users' text that is safe in wildcards and commands, and distinct for distinct texts."""
    readable = re.sub(r"[^A-Za-z0-9]+", "_", text)[-40:].strip("_")
    return f"{readable}-{sha256(text.encode(errors='surrogateescape')).hexdigest()[:10]}".lstrip("-")


def save(path: Path, record: Any) -> None:
    """Store a dataclass of arrays, numbers, texts, lists of texts and other such dataclasses as .npz."""
    with atomically(path) as partial, partial.open("wb") as stream:
        write_record(stream, record)


def write_record(stream: BinaryIO, record: Any) -> None:
    np.savez(stream, **dict(_flattened(record)))


def load(path: Path, kind: type[Record]) -> Record:
    """Read back what `save` stored. `kind` may name only some of the fields, and only those are read."""
    with np.load(path) as stored:
        return _assembled(stored, kind)


def _flattened(record: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for field in fields(record):
        value = getattr(record, field.name)
        if is_dataclass(value):
            yield from _flattened(value, f"{prefix}{field.name}.")
        else:
            yield prefix + field.name, value


def _assembled(stored: Any, kind: Any, prefix: str = "") -> Any:
    values = {
        field.name: _assembled(stored, field.type, f"{prefix}{field.name}.")
        if is_dataclass(field.type)
        else _as_saved(stored[prefix + field.name], field.type)
        for field in fields(kind)
    }
    return kind(**values)


def _as_saved(array: np.ndarray, annotation: Any) -> Any:
    return array.tolist() if array.ndim == 0 or annotation == list[str] else array


def write_text(path: Path, text: str) -> None:
    with atomically(path) as partial:
        partial.write_text(text, encoding="utf-8")


def write_json(path: Path, content: Any) -> None:
    write_text(path, json.dumps(content, indent=2, allow_nan=False, default=lambda array: array.tolist()) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def write_table(path: Path, table: "pd.DataFrame") -> None:
    """Write a TSV for people. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    columns = [_spelled(column) for _, column in table.items()]
    with atomically(path) as partial, partial.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream, delimiter="\t", lineterminator="\n")
        writer.writerow(map(_inert, table.columns))
        writer.writerows(zip(*columns, strict=True))


def _spelled(column: "pd.Series") -> np.ndarray:
    """Each distinct value is spelled once, which is several times as fast as pandas' own writer."""
    codes, distinct = column.factorize()
    spell = "{:.7g}".format if column.dtype.kind == "f" else _inert
    texts = [*map(spell, distinct.tolist()), ""]  # the code of a missing value is -1
    return np.array(texts, dtype=object)[codes]


def _inert(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def without_guard(value: Any) -> Any:
    """A text of a TSV as it was before `write_table` guarded it. Any other value stays."""
    return value[1:] if isinstance(value, str) and value.startswith("'") and _FORMULA.match(value, 1) else value


def checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return file_digest(stream, "sha256").hexdigest()
