"""What a file of events says about itself, whatever its format."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Protocol

from vopo.arrays import Indices, Matrix
from vopo.cells.keywords import number
from vopo.errors import InputError

MOST_CHANNELS = 2_000
MOST_EVENTS = 200_000_000
EVENTS_TO_BE_SURE = 20_000  # what the check reads where a file's first few leave doubt
BLOCK_VALUES = 2**18  # a block stays in the processor's cache while it is decoded and transformed

_DATE_FORMATS = ("%d-%b-%Y", "%d-%b-%y", "%Y-%b-%d", "%Y-%m-%d", "%d-%B-%Y", "%b-%d-%Y", "%B-%d-%Y")


class Channel(NamedTuple):
    name: str
    """$PnN, numbered where a file repeats it."""
    label: str
    """$PnS, or else FCS 3.2's $PnANALYTE, or empty."""


class Store(Protocol):
    """A file's events: all channels, on the linear scale, not compensated."""

    def capacity(self) -> int:
        """A number of events that the file does not exceed."""

    def first(self, count: int) -> Matrix: ...

    def blocks(self, rows: Indices | None = None) -> Iterator[Matrix]:
        """Every event, or those of `rows` in that order."""


@dataclass(frozen=True)
class Header:
    path: Path
    events: int
    """For a long CSV file, an estimate from its size."""
    channels: tuple[Channel, ...]
    keywords: dict[str, str]
    """By their names in lower case, without the `$`."""
    store: Store
    more_data_sets: bool = False
    """Whether the file goes on with a data set that is not read."""

    def number(self, keyword: str) -> float | None:
        """None where the keyword is missing or holds no number."""
        return number(self.keywords.get(keyword, ""))

    def is_integer(self, column: int) -> bool:
        """Whether the file stores this channel as integers."""
        return data_type(self.keywords, column + 1) == "I"

    @property
    def date(self) -> str:
        """FCS 3.2 puts $BEGINDATETIME, which is ISO 8601, in the place of $DATE."""
        return iso_date(self.keywords.get("begindatetime", "")) or iso_date(self.keywords.get("date", ""))

    @property
    def instrument(self) -> str:
        return " ".join(filter(None, (self.keywords.get("cyt"), self.keywords.get("cytsn"))))


def data_type(keywords: dict[str, str], n: int) -> str:
    """The nth channel's. Since FCS 3.2 it may differ from the file's."""
    return (keywords.get(f"p{n}datatype") or keywords.get("datatype", "")).upper()


@lru_cache
def iso_date(text: str) -> str:
    """YYYY-MM-DD where the spelling allows only one reading; otherwise the text, or nothing if it holds no digit."""
    day = re.sub(r"[ T]\d+:.*", "", text)
    for spelling in _DATE_FORMATS:
        with suppress(ValueError):
            return datetime.strptime(re.sub(r"[\s/.,]+", "-", day), spelling).date().isoformat()
    return day if re.search(r"\d", day) else ""


def distinct_channels(names: list[str], labels: list[str]) -> tuple[Channel, ...]:
    """Channels in which a name that recurs becomes `NAME_2`, `NAME_3` and so on."""
    channels: dict[str, Channel] = {}
    for name, label in zip(names, labels, strict=True):
        distinct = name
        copy = 1
        while distinct in channels:
            copy += 1
            distinct = f"{name}_{copy}"
        channels[distinct] = Channel(distinct, label)
    return tuple(channels.values())


def check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"it claims {count:,} {what}, and the limit is {limit:,}. Export a part of it, or a new copy.")
