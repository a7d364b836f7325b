"""What each column measures: its header says, or else the table as a whole does. Its own range never does."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from vopo.arrays import Vector
from vopo.errors import InputError, listed

Columns = dict[str, Vector]

LARGEST_ARCSINH = 10
_TOTAL = r"^(?:total|all|ungated|root)[\s_.|]*(?:cells?|events?)?[\s_.|]*(?:counts?)?$"


class Reading(NamedTuple):
    scale: str
    evidence: str
    """What decided the scale, in words."""


def _word(words: str) -> str:
    return rf"(?<![a-z])(?:{words})(?![a-z])"


# The first that fits decides. A `share` is a fraction or a percentage, as all such columns together show.
_HEADERS = {
    "concentration": rf"(?:/|{_word('per')})[\s_.]*(?:[uµμm]?l|mm3|mm³)(?![a-z])|{_word('conc|concentration')}",
    "value": _word("g?mfi|medians?|means?|geomean|mode|intensity|r?cv|r?sd|percentile|ratio|msi"),
    "percent": rf"%|{_word('percent|percents|percentage|pct|freq[. ]+of')}",
    "fraction": _word("fractions?|frac"),
    "share": _word("freq|frequency|frequencies|proportions?|prop"),
    "count": rf"{_word('counts?|events|eventcounts?')}|^#|#$|{_TOTAL}",
}
_EXPECTED = {"percent": (0, 100), "fraction": (0, 1), "count": (0, np.inf), "concentration": (0, np.inf)}


def header_scale(header: str) -> str:
    """The scale that a header states, or an empty text. In FlowJo's `gate | statistic`, the gate's name is ignored."""
    return _statistic_scale(header.rpartition("|")[2])


@lru_cache(2**14)
def _statistic_scale(text: str) -> str:
    statistic = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|\s+", " ", text).casefold().strip()
    if statistic.startswith(("freq. of", "freq of")):
        return "percent"
    return next((scale for scale, pattern in _HEADERS.items() if re.search(pattern, statistic)), "")


def is_total(header: str) -> bool:
    return bool(re.search(_TOTAL, header.casefold()))


def decide_scales(
    columns: Columns, with_percent_signs: set[str], configured: str, where: str, *, of_gates: bool = True
) -> dict[str, Reading]:
    """A table that need not be of gates, but may be of proteins or clinical values, is not judged as a whole."""
    if configured == "value":
        return dict.fromkeys(columns, Reading("value", "the config"))
    stated = {name: "percent" if name in with_percent_signs else header_scale(name) for name in columns}
    if shares := {name: columns[name] for name in columns if stated[name] == "share"}:
        scale = configured if configured in ("count", "fraction", "percent") else _share_scale(shares)
        stated |= dict.fromkeys(shares, scale)
    if configured == "concentration":  # which is often headed "count"
        stated = {name: "" if scale == "count" else scale for name, scale in stated.items()}
    readings = {name: Reading(scale, "their headers or signs") for name, scale in stated.items()}
    if silent := {name: columns[name] for name in columns if not stated[name]}:
        if configured != "auto":
            reading = Reading(configured, "the config")
        elif not of_gates:
            reading = Reading("value", "their headers, which name no scale")
        elif {"percent", "fraction"} & set(stated.values()) or len(silent) < len(columns) / 2:
            reading = Reading("value", "the table as a whole")  # a table that labels its proportions has no others
        else:
            reading = Reading(_joint_scale(silent, where), "the table as a whole")
        readings |= dict.fromkeys(silent, reading)
    return readings


def out_of_range(values: Vector, scale: str) -> Vector:
    low, high = _EXPECTED.get(scale, (-np.inf, np.inf))
    return (values < low) | (values > high)


def _share_scale(columns: Columns) -> str:
    values = _pooled(columns)
    if values.min() < 0:
        return "value"
    if values.max() > 100 and _whole(values):
        return "count"
    return "fraction" if values.max() <= 1 else "percent"


def _joint_scale(columns: Columns, where: str) -> str:
    values = _pooled(columns)
    if values.min() < 0:
        return "value"
    if values.max() <= 1:
        return "fraction"
    if values.max() > 100:
        return "count" if _whole(values) else "value"
    if not _whole(values) and values.max() > LARGEST_ARCSINH:
        return "percent"
    scale = "count" if _whole(values) else "value"
    rival = "counts" if _whole(values) else "transformed intensities"
    raise InputError(
        f"{where}: the scale of {listed(columns, 3)} is ambiguous. Their headers don't say, and values from "
        f"{values.min():g} to {values.max():g} could be percentages or {rival}.\n"
        f"Add `scale: percent` or `scale: {scale}` to the analysis."
    )


def _pooled(columns: Columns) -> Vector:
    values = np.concatenate(list(columns.values()))
    return values[~np.isnan(values)]


def _whole(values: Vector) -> bool:
    return bool((values == values.round()).all())
