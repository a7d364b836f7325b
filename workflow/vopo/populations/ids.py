"""Ids that change with the drafted name, so that a user's name for one can never land on other cells."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from hashlib import sha256

TYPE = "C"
POPULATION = "P"

_ID = re.compile(r"([CP])(\d+)-([\da-f]{4}|[\da-f]{6})", re.IGNORECASE)
_FIRST_RELEASE_DIGITS = 4


def key_for(letter: str, drafted_name: str) -> str:
    """An id without its number, which merging changes."""
    return f"{letter}-{sha256(drafted_name.encode()).hexdigest()[:6]}"


def key_of(given_id: str) -> str:
    """Text that is no id stays as it is."""
    parts = _ID.fullmatch(given_id.rpartition(":")[2].strip())
    return f"{parts[1].upper()}-{parts[3].lower()}" if parts else given_id


def is_of_first_release(key: str) -> bool:
    """Its digests were shorter."""
    return bool(re.fullmatch(rf"{POPULATION}-[\da-f]{{{_FIRST_RELEASE_DIGITS}}}", key))


def id_prefixes(tubes: Collection[str]) -> dict[str, str]:
    """Where there are several tubes, an id begins with its tube's name and a colon."""
    return {tube: f"{tube}:" if len(tubes) > 1 else "" for tube in tubes}


def prefix_of(given_id: str) -> str:
    return "".join(given_id.rpartition(":")[:2])


def numbered(keys: Sequence[str], prefix: str = "") -> list[str]:
    return [f"{prefix}{key[0]}{number}{key[1:]}" for number, key in enumerate(keys, start=1)]


def merges_in(given: Mapping[str, str]) -> list[list[str]]:
    """The sets of keys that change which cells belong together. Free of the names, so that renaming redoes little."""
    by_name = defaultdict(set)
    for given_id, name in given.items():
        key = key_of(given_id)
        by_name[key[:1], " ".join(name.casefold().split())].add(key)
    return sorted(sorted(keys) for keys in by_name.values() if len(keys) > 1)
