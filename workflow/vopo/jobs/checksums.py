"""Files' checksums, remembered so that only a file that may have changed is read again."""

import json
from contextlib import suppress
from pathlib import Path

from vopo.files import checksum, read_json, write_text
from vopo.jobs.job import WORK

STORE = WORK / "checksums.json"


def signature(path: Path) -> str:
    """Changes whenever the file does. Unlike the time of modification, that of the last change cannot be set."""
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


class Checksums:
    def __init__(self) -> None:
        self._by_signature: dict[str, str] = {}
        self._used: dict[str, str] = {}
        self._stored: dict[str, str] = {}

    def of(self, path: Path) -> str | None:
        """None where there is no such file."""
        try:
            known_as = signature(path)
            if known_as not in self._by_signature:
                self._by_signature[known_as] = checksum(path)
        except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
            return None
        self._used[known_as] = self._by_signature[known_as]
        return self._used[known_as]

    def learn(self, by_signature: dict[str, str]) -> None:
        self._by_signature |= by_signature

    def load(self) -> None:
        with suppress(FileNotFoundError, ValueError):  # a damaged store only costs the time to read the files
            self._stored = read_json(STORE)
        self.learn(self._stored)

    def save(self) -> None:
        if self._used != self._stored:
            self._stored = dict(self._used)
            write_text(STORE, json.dumps(self._stored))
