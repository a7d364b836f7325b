"""The table of marker rules that names the cell types. The planner imports this."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from vopo.errors import InputError, listed, nearest_hint
from vopo.project.grid import read_records

BUILT_IN = Path(__file__).with_name("marker_rules.tsv")
MOST_RULES = 2000

NEGATIVE = "-"
POSITIVE = "+"
BRIGHT = "++"

_COLUMNS = ["cell_type", "parent", "markers", "if_measured"]
_PARENT = "*"
_SIGNS = {"+": POSITIVE, "pos": POSITIVE, "++": BRIGHT, "hi": BRIGHT, "high": BRIGHT, "bright": BRIGHT}
_SIGNS |= {"-": NEGATIVE, "neg": NEGATIVE}
_SIGN = r"\+\+|\+|-|pos|neg|high|hi|bright"
# A slash after a sign parts alternatives. Any other is the marker's own, as in F4/80.
_CONDITION = re.compile(rf"(\w[^\s+]*?)({_SIGN})(?:/(?=\w)|$)", re.IGNORECASE)
_AS_TYPED = str.maketrans("\u2010\u2011\u2012\u2013\u2014\u2212\u207b\u207a,;", "-------+  ")


@dataclass(frozen=True)
class Condition:
    marker: str
    sign: str


@dataclass(frozen=True)
class Term:
    alternatives: list[Condition]
    """The first that the panel has is used."""
    is_needed: bool
    """Whether the rule is passed over if the panel has none."""


@dataclass(frozen=True)
class Rule:
    cell_type: str
    parent: str
    """Empty for a lineage."""
    terms: list[Term]


def read_rules(path: Path = BUILT_IN) -> list[Rule]:
    """A rule for each parent of each row, in the table's order."""
    if not path.is_file():
        raise InputError(f"There is no table of marker rules at {path}. Correct or remove populations.rules.")
    records = read_records(path, _COLUMNS)
    if not {"cell_type", "markers"} <= set(records.columns):
        raise InputError(
            f"{path} has the columns {listed(records.columns)}. "
            "It needs cell_type and markers, and may have parent and if_measured."
        )
    for column in set(records.columns) - set(_COLUMNS):
        if hint := nearest_hint(column, set(_COLUMNS) - set(records.columns)):
            raise InputError(f'{path}: the column "{column}" would not be read.{hint}')

    rules: list[Rule] = []
    parents: dict[str, str] = {}
    for line, row in zip(records.lines, records.rows, strict=True):
        try:
            rules += _rules_in(row, parents)
        except InputError as error:
            raise InputError(f"{path}, row {line}: {error}") from None
        if len(rules) > MOST_RULES:
            raise InputError(f"{path} has over {MOST_RULES:,} rules. Keep those that your panel can use.")
    if not rules:
        raise InputError(f"{path} has no rule below its header. Add one, or remove populations.rules.")
    return rules


def _rules_in(row: dict[str, str], parents: dict[str, str]) -> Iterator[Rule]:
    """`parents` holds that of each type so far, and gains this row's."""
    if not row["cell_type"]:
        raise InputError("the cell_type is blank. Name it, or delete the row.")
    terms = [*_terms(row["markers"], is_needed=True), *_terms(row.get("if_measured", ""), is_needed=False)]
    for typed in row.get("parent", "").split(";"):
        parent = _as_first_spelled(typed, parents)
        if parent and parent not in parents:
            raise InputError(f'no row above it names its parent, "{parent}".{nearest_hint(parent, parents)}')
        name = _as_first_spelled(row["cell_type"].replace(_PARENT, parent), parents)
        if not name or parents.setdefault(name, parent) != parent:
            raise InputError(
                f'"{row["cell_type"]}" would name the cells of two parents. Give each its own name, '
                f"or write {_PARENT} where the parent's name belongs."
            )
        yield Rule(name, parent, terms)


def _as_first_spelled(typed: str, names: dict[str, str]) -> str:
    name = " ".join(typed.split())
    return next((each for each in names if each.casefold() == name.casefold()), name)


def _terms(text: str, *, is_needed: bool) -> Iterator[Term]:
    text = re.sub(r"\s*/\s*", "/", text.translate(_AS_TYPED))
    text = re.sub(r"\s+(?=[+-]+(?:[\s/]|$))", "", text)
    # signs may be run together with the next marker, as in CD3+CD4-CD8+
    text = re.sub(r"(?<=\+)(?=\w)|(?<=\w-)(?=CD\d|CCR\d|HLA)", " ", text, flags=re.IGNORECASE)
    for word in text.split():
        found = list(_CONDITION.finditer(word))
        if "".join(each[0] for each in found) != word:
            raise InputError(
                f'"{word}" is no marker with a sign. Write CD3+, CD19- or CD38++, with no space in a marker\'s name.'
            )
        yield Term([Condition(each[1], _SIGNS[each[2].casefold()]) for each in found], is_needed)
