"""What the check has found out of a workspace, so that a run with nothing to do neither parses nor gates."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

from vopo import __version__
from vopo.files import checksum, read_json, slug, write_text
from vopo.jobs.checksums import signature
from vopo.jobs.job import WORK
from vopo.jobs.lease import is_leased
from vopo.workspaces.records import content_name

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Memo:
    project: Path | None = None

    def recall(self, topic: str, source: Path, question: object, find_out: Callable[[], Answer]) -> Answer:
        """One answer is kept for each topic and source, until the source, the question or the code changes."""
        if not self.project:
            return find_out()
        path = self.project / WORK / "workspaces" / topic / f"{slug(str(source.resolve()))}.json"
        key = content_name([signature(source), question, _code()])
        with suppress(OSError, ValueError, LookupError, TypeError):
            answer: Answer = read_json(path)[key]
            return answer
        answer = find_out()
        if is_leased(self.project):  # a check or a dry run writes nothing
            with suppress(OSError):
                write_text(path, json.dumps({key: answer}))
        return answer


@cache
def _code() -> list[str]:
    return [__version__, version("flowkit"), *map(checksum, sorted(Path(__file__).parent.glob("*.py")))]
