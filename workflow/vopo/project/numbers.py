"""Numbers as people type them: `1,5`, `12.3 %`, `1 234`, `n/a`."""

import math
import re
from collections.abc import Iterable

from vopo.errors import InputError

_MISSING = {"", "na", "n/a", "n.a.", "#n/a", "nan", "nd", "n.d.", "null", "#div/0!", "#value!", "-", "–", "—", ".", "?"}
_UNKNOWN = {"unknown", "unk", "missing", "notreported", "notavailable", "notapplicable"}


def _number_pattern(mark: str, thousands: str) -> re.Pattern[str]:
    groups = rf"[1-9]\d{{0,2}}(?:[{thousands}'’\s]\d{{2,3}})*[{thousands}'’\s]\d{{3}}"
    return re.compile(rf"[+−-]?(?:(?:{groups}|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+−-]?\d+)?\s*%?")


_NUMBER = {".": _number_pattern(".．", ","), ",": _number_pattern(",", ".")}

_DECORATION = {mark: re.compile(rf"[^\deE+{mark}-]") for mark in _NUMBER}


def is_missing(text: str) -> bool:
    """Whether this stands for no value, in a column of numbers."""
    return text.casefold() in _MISSING


def may_be_unknown(label: str) -> bool:
    """Whether this is one of the ways in which people and programs write that a label is not known."""
    return is_missing(label) or "".join(label.casefold().split()).strip("[]") in _UNKNOWN


def is_number(text: str) -> bool:
    """Whether this is a number with either decimal mark."""
    return _is_plain(text) or bool(_NUMBER["."].fullmatch(text) or _NUMBER[","].fullmatch(text))


def decimal_mark(texts: Iterable[str], where: str, separator: str = "") -> str:
    """The decimal mark that fits all these texts. `separator` is the file's, and `where` names it in an error."""
    point = comma = either = ""  # the first text that only a point fits, that only a comma fits, and that both do
    longest_whole = 0
    for text in texts:
        if not point and text.isdecimal():
            longest_whole = max(longest_whole, len(text))
        elif "," in text or ("." in text and not point):
            fits_point = _NUMBER["."].fullmatch(text)
            fits_comma = _NUMBER[","].fullmatch(text)
            if fits_point and fits_comma:
                either = either or text
            elif fits_point:
                point = point or text
            elif fits_comma:
                comma = comma or text
    if point and comma:
        raise InputError(f'{where} has both decimal points ("{point}") and decimal commas ("{comma}"). Use one kind.')
    if comma or point or not either:
        return "," if comma else "."
    # Spreadsheets separate by commas where the mark is a point, and by semicolons where it is a comma.
    usual = "," if separator == ";" else "."
    seem_thousands = separator == "\t" and longest_whole == 3  # as 1.400 does beside 620
    if (usual not in either and separator != ",") or seem_thousands:
        raise InputError(
            f'{where}: "{either}" could be a decimal or a number of thousands.\n'
            "Save the table as xlsx, or as comma-separated text with decimal points and no thousands separators."
        )
    return usual


def parse_number(text: str, mark: str = ".") -> float | None:
    """The number, NaN if it is missing, or None if this is other text. A percent sign is dropped: `5%` is 5."""
    if mark == "." and _is_plain(text):
        return float(text)
    if is_missing(text):
        return math.nan
    if not _NUMBER[mark].fullmatch(text):
        return None
    digits = _DECORATION[mark].sub("", text.replace("−", "-").replace("．", "."))
    number = float(digits.replace(",", "."))
    return number if math.isfinite(number) else None


def parse_numbers(texts: list[str], where: str, separator: str = "") -> list[float | None]:
    """`parse_number` of each text, with the decimal mark that fits them all."""
    mark = decimal_mark(texts, where, separator)
    return [parse_number(text, mark) for text in texts]


def with_decimal_points(texts: list[str], where: str, separator: str = "") -> list[str]:
    """The same texts, with each number's decimal mark a point and no comma or point between its thousands."""
    mark = decimal_mark(texts, where, separator)
    plain = str.maketrans(mark, ".", "." if mark == "," else ",")
    return [text.translate(plain) if _NUMBER[mark].fullmatch(text) else text for text in texts]


def _is_plain(text: str) -> bool:
    """Digits with at most one point. Nearly every cell is such, and the full patterns are several times slower."""
    return text.replace(".", "", 1).isdecimal() and len(text) < 300
