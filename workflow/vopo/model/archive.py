"""A zip of .npy arrays and one JSON description. Opening it runs no code, and its size bounds the memory needed."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import IO, Any, Self
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import numpy as np
from numpy.lib.format import read_array, write_array

from vopo.errors import InputError
from vopo.files import atomically

MOST_BYTES = 2 * 1024**3
MOST_DESCRIPTION_BYTES = 10_000_000
# Real models shrink to no less than about a twentieth. One under ANY_RATIO_BYTES is harmless however it is packed.
MOST_RATIO = 50
ANY_RATIO_BYTES = 50_000_000
_DESCRIPTION = "model.json"


@dataclass(frozen=True)
class Entries:
    description: dict[str, Any]
    arrays: dict[str, np.ndarray]


@dataclass(frozen=True)
class Archive:
    zipped: ZipFile
    folder: str = ""

    def within(self, folder: str) -> Self:
        return replace(self, folder=self.folder + folder)

    def description(self) -> Any:
        with self._open(_DESCRIPTION) as stream:
            # read in full, a zip's entry is unpacked whole whatever size it declares
            text = stream.read(MOST_DESCRIPTION_BYTES + 1)
        if len(text) > MOST_DESCRIPTION_BYTES:
            raise BadZipFile("The description is longer than any model's.")
        return json.loads(text)

    def array(self, name: str) -> np.ndarray:
        with self._open(f"{self.folder}{name}.npy") as stream:
            return read_array(stream, allow_pickle=False)

    def record(self, kind: Any, name: str, **given: object) -> Any:
        """A dataclass whose fields, but for those given, are the arrays in the folder `name`."""
        stored = [field.name for field in fields(kind) if field.name not in given]
        return kind(**given, **{field: self.array(f"{name}/{field}") for field in stored})

    def _open(self, name: str) -> IO[bytes]:
        if self.zipped.getinfo(name).compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise BadZipFile("Other methods cannot be unpacked a piece at a time.")
        return self.zipped.open(name)


def arrays_of(record: object, name: str) -> dict[str, np.ndarray]:
    """What `Archive.record` reads back."""
    return {f"{name}/{field}": value for field, value in vars(record).items() if isinstance(value, np.ndarray)}


def require(is_sound: object) -> None:
    if not is_sound:
        raise ValueError("The archive's parts do not fit together.")


def write_archive(path: Path, description: Mapping[str, object], arrays: Mapping[str, np.ndarray]) -> None:
    with atomically(path) as partial, ZipFile(partial, "w") as zipped:
        # a bare ZipInfo carries no time, so the same model is always the same bytes
        zipped.writestr(ZipInfo(_DESCRIPTION), json.dumps(description, indent=2), ZIP_DEFLATED)
        for name, array in arrays.items():
            entry = ZipInfo(f"{name}.npy")
            entry.compress_type = ZIP_DEFLATED
            with zipped.open(entry, "w") as stream:
                write_array(stream, array, allow_pickle=False)


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    with ZipFile(path) as zipped:
        unpacked = sum(entry.file_size for entry in zipped.infolist())
        packed = path.stat().st_size
        if unpacked > max(MOST_RATIO * packed, ANY_RATIO_BYTES):
            raise InputError(
                f"{path} would unpack from {packed / 1e6:,.1f} MB to {unpacked / 1e6:,.0f} MB, and the limit is "
                f"{MOST_RATIO} times its size. It is padded or damaged: copy it again from the project that made it."
            )
        if unpacked > MOST_BYTES:
            raise InputError(f"{path} unpacks to more than the limit of 2 GB. Train a model with fewer trees.")
        yield Archive(zipped)
