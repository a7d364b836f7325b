"""The files' dates as numbers of days, so that they can be put in order."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime

_ISO = "%Y-%m-%d"
_SPELLINGS = ("%d-%m-%Y", "%m-%d-%Y", "%d-%m-%y", "%m-%d-%y", "%y-%m-%d", "%Y%m%d")


def day_numbers(dates: Mapping[str, str]) -> dict[str, float]:
    """For each sample whose date can be read.

    One file's 03/04/2021 could be in March or in April, but a cohort's usually settle it: the spelling is the one
    that reads the most dates, and of several, the one that puts them closest together.
    """
    texts = set(dates.values())
    days = _read(texts, _ISO)
    readings = [days | _read(texts - days.keys(), spelling) for spelling in _SPELLINGS]
    best = min(readings, key=lambda days: (-len(days), max(days.values(), default=0) - min(days.values(), default=0)))
    return {sample: best[text] for sample, text in dates.items() if text in best}


def _read(texts: set[str], spelling: str) -> dict[str, float]:
    days = {}
    for text in texts:
        with suppress(ValueError):
            days[text] = float(datetime.strptime(re.sub(r"[\s/.,]+", "-", text), spelling).toordinal())
    return days
