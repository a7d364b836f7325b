"""Reading a job's log."""

import re
from pathlib import Path

_MOST_LINES = 40
_SUCCESS = re.compile(r"Used (\d+ MB and .* of processor time|the files of an earlier attempt)\.")


def complaint_in(log: Path) -> str:
    """The end of the log of a job that failed. Empty if it says nothing, or that the job succeeded."""
    try:
        lines = log.read_text(encoding="utf-8", errors="replace").strip().splitlines()
    except OSError:
        return ""
    if not lines or _SUCCESS.fullmatch(lines[-1]):
        return ""
    return "\n".join(line for line in lines[-_MOST_LINES:] if not _SUCCESS.fullmatch(line))
