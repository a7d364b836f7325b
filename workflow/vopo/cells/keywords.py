"""The keywords of an FCS file, and the numbers in them as software really writes them."""

import math
import re

_MOST_MATRIX_SIZE = 200
_MOST_READINGS = 50
_ENTRY = re.compile(r"-?\d(\.(?!0$)\d+)?(e[-+]?\d+)?", re.IGNORECASE)


def parse_keywords(text: str) -> dict[str, str]:
    """Split TEXT at any delimiter. A doubled one is an empty value after a keyword, and itself within a value."""
    delimiter = text[0]
    mark = re.escape(delimiter)
    pairs = re.findall(rf"([^{mark}]++){mark}?((?:[^{mark}]++|{mark}{mark})*+)", text[1:].rstrip(" \0"))
    keywords: dict[str, str] = {}
    for padded, value in pairs:
        key = padded.strip().lower()
        if key.startswith("$") or key not in keywords:  # $DATE outranks a vendor's DATE
            keywords[key.removeprefix("$")] = value.replace(2 * delimiter, delimiter).strip()
    return {key: value for key, value in keywords.items() if value}


def number(text: str) -> float | None:
    """The number, with either decimal mark. None for NA, Inf and any other text."""
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def whole_number(text: str) -> int | None:
    """Also as R writes it (`1e+05`), or with decimals that are zero."""
    value = number(text)
    return int(value) if value is not None and value.is_integer() else None


def number_pair(text: str) -> tuple[float, float] | None:
    """Two numbers around a comma, as in $PnE. Each may hold a decimal comma of its own."""
    match [field.strip() for field in text.split(",")]:
        case [first, second]:
            pass
        case [first, first_decimals, second, second_decimals]:
            first = f"{first}.{first_decimals}"
            second = f"{second}.{second_decimals}"
        # Software that writes one number without decimals would not write the other as 4,0.
        case [first, "0", decimals]:
            second = f"0.{decimals}"
        case [first, decimals, "0" | "1" as second]:
            first = f"{first}.{decimals}"
        case _:
            return None
    left = number(first)
    right = number(second)
    return None if left is None or right is None else (left, right)


def matrix_entries(fields: list[str], size: int) -> list[str]:
    """The entries of a spillover matrix from the fields between its commas, some of which may be decimal commas.

    Fields that fit no matrix, or several, are returned as they are.
    """
    if len(fields) == 2 * size**2:
        return [f"{whole}.{decimals}" for whole, decimals in zip(fields[::2], fields[1::2], strict=True)]
    if size**2 < len(fields) < 2 * size**2 and size <= _MOST_MATRIX_SIZE:
        return _only_reading(fields, size) or fields
    return fields


def _only_reading(fields: list[str], size: int) -> list[str] | None:
    """Where whole numbers have no decimals, `0,1` is one entry or two. The ones on the diagonal tell which."""
    # For each entry: the fields at which it may end, and for each of those the fields at which it may start.
    steps: list[dict[int, list[int]]] = [{0: []}]
    for entry in range(size**2):
        step: dict[int, list[int]] = {}
        for start in steps[-1]:
            for end in range(start + 1, min(start + 2, len(fields)) + 1):
                if _fits(".".join(fields[start:end]), on_diagonal=entry % (size + 1) == 0):
                    step.setdefault(end, []).append(start)
        if len(step) > max(size, _MOST_READINGS):
            return None
        steps.append(step)

    entries = []
    end = len(fields)
    for step in reversed(steps[1:]):
        if len(step.get(end, [])) != 1:
            return None
        start = step[end][0]
        entries.append(".".join(fields[start:end]))
        end = start
    return entries[::-1]


def _fits(text: str, *, on_diagonal: bool) -> bool:
    return bool(_ENTRY.fullmatch(text)) and (not on_diagonal or abs(float(text) - 1) < 1e-3)
