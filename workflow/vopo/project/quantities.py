"""A column of the sheet as numbers."""

from vopo.errors import InputError, listed
from vopo.project.numbers import is_missing, parse_numbers
from vopo.project.sheet import Sheet


def read_quantity(sheet: Sheet, samples: list[str], column: str) -> dict[str, float]:
    """The number of each sample that has one."""
    texts = sheet.columns[column]
    numbers = parse_numbers(list(texts.values()), f"{sheet.path}, column {column}", sheet.separator)
    by_sample = dict(zip(texts, numbers, strict=True))
    if strays := [sample for sample in samples if by_sample[sample] is None]:
        raise InputError(
            f'{sheet.place(strays)}: {column} should hold numbers, but has "{listed(texts[s] for s in strays)}".\n'
            "Make each a plain number, or leave it blank."
        )
    return {s: number for s in samples if (number := by_sample[s]) is not None and not is_missing(texts[s])}
