"""Users' names, as figures and sentences give them."""

import re
from collections.abc import Iterable
from itertools import count

_WORDS = re.compile(r"[^\W_]+[\W_]*|[\W_]+")


def class_label(outcome: str, name: str) -> str:
    """Like "relapse: yes", since "yes" alone says nothing."""
    return f"{outcome}: {name}"


def shorten(text: str, most: int = 32) -> str:
    """A label that fits. Its middle goes, because names tend to differ at their ends."""
    line = " ".join(text.split())
    if len(line) <= most:
        return line
    return f"{line[: most // 2]}…{line[-((most - 1) // 2) :]}"


def shorten_all(names: Iterable[str], most: int = 32) -> list[str]:
    """Labels that differ wherever the names do. Words that all share go first, and they are longer if they must be."""
    lines = [" ".join(name.split()) for name in names]
    distinct = len(set(lines))
    if max(map(len, lines), default=0) <= most:
        return lines
    shared = set.intersection(*(set(_WORDS.findall(line)) for line in lines)) if distinct > 1 else set()
    telling = [_without(line, shared) for line in lines]
    if len(set(telling)) < distinct:
        telling = lines
    attempts = ([shorten(line, room) for line in telling] for room in count(most))
    return next(labels for labels in attempts if len(set(labels)) == distinct)


def _without(line: str, shared: set[str]) -> str:
    kept = "".join("…" if word in shared else word for word in _WORDS.findall(line))
    return re.sub("…+", "…", kept)
