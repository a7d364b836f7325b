"""The sheet's columns as other programs want them: numbers as numbers, and all else as it was typed."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from vopo.errors import InputError
from vopo.project.numbers import parse_numbers
from vopo.project.sheet import Sheet

if TYPE_CHECKING:
    import pandas as pd

Facts = dict[str, list[Any]]
"""By column, an entry per sample: all texts, or all numbers. A missing number is NaN."""

# As a number, a code would lose its leading zeros or its last digits, and a share its sign.
_NO_PLAIN_NUMBER = re.compile(r"^0\d|^\+|^\d{16}|^\d+[eE]\d+$|%")


def typed_facts(sheet: Sheet, samples: Sequence[str]) -> Facts:
    """Without the files' paths, since what holds these may be passed on. A label gets its commonest spelling."""
    facts: Facts = {"sample": list(samples)}
    for name in sheet.columns:
        if name not in ("sample", "file"):
            by_sample = _numbers(sheet, name) or sheet.labels(name)
            facts[name] = [by_sample[sample] for sample in samples]
    return facts


def facts_of(facts: Facts, samples: Sequence[str]) -> Facts:
    rows = {sample: row for row, sample in enumerate(facts["sample"])}
    return {name: [entries[rows[sample]] for sample in samples] for name, entries in facts.items()}


def facts_beside(facts: Facts, taken: Collection[str]) -> "pd.DataFrame":
    """As a table to join to columns of these names. A column that has one of them gets `sheet_` before it."""
    import pandas as pd  # which the planner does without

    names: list[str] = []
    for name in facts:
        distinct = name
        while name != "sample" and (distinct in taken or distinct in names):
            distinct = f"sheet_{distinct}"
        names.append(distinct)
    return pd.DataFrame(dict(zip(names, facts.values(), strict=True)))


def _numbers(sheet: Sheet, name: str) -> dict[str, float]:
    """Empty unless the column is one of numbers."""
    texts = sheet.columns[name]
    distinct = list(dict.fromkeys(texts.values()))
    with suppress(InputError):
        parsed = dict(zip(distinct, parse_numbers(distinct, "", sheet.separator), strict=True))
        numbers = {text: number for text, number in parsed.items() if number is not None}
        known = [number for number in numbers.values() if number == number]
        if known and len(numbers) == len(distinct) and not any(map(_NO_PLAIN_NUMBER.search, distinct)):
            return {sample: numbers[text] for sample, text in texts.items()}
    return {}
