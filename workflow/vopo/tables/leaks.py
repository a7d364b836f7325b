"""Stopping where a column that may not come from the cells gives the outcome away."""

import math
from collections import Counter
from pathlib import Path

import numpy as np

from vopo.arrays import Mask, Matrix, Vector
from vopo.errors import InputError
from vopo.project.design import Design
from vopo.project.quoting import quoted
from vopo.project.words import words_of
from vopo.tables.headers import names_cells, words_of_time
from vopo.tables.matching import Matched
from vopo.tables.scales import Columns, header_scale, is_total

TELLING_AUC = 0.95
TELLING_CORRELATION = 0.9
_MOST_LONE = 5  # where nearly all columns are doubtful, more telling ones than this are what the table is about
_NEARLY_ALL = 0.8
_CHANCE = 0.05
_FEWEST_KIN = 3
_FEWEST_VALUES = 6
_MOST_CODES = 10


def check_no_leak(path: Path, matched: Matched, design: Design) -> None:
    """This only stops a run. Choosing variables by the outcome would itself be a leak."""
    doubtful = doubtful_columns(matched)
    row_of = {sample: row for row, sample in enumerate(matched.sheet.samples)}
    rows = [row_of[sample] for sample in design.samples]
    targets = design.outcomes.targets()
    if design.outcomes.values.ndim > 1:  # then each of its parts, such as a time and an event, gives it away too
        targets = np.column_stack([targets, design.outcomes.values])
    level = _CHANCE / max(len(doubtful), 1)
    telling = []
    for name in doubtful:
        values = matched.numbers[name][rows]
        blank = np.isnan(values)
        # Blanks can tell too: only those who relapsed have a time to relapse.
        if _tells(values[~blank], targets[~blank], level) or _tells(blank.astype(float), targets, level):
            telling.append(name)
    are_the_gates = len(telling) > _MOST_LONE and len(doubtful) >= _NEARLY_ALL * len(_variables(matched))
    if telling and not are_the_gates:
        names = ", ".join(map(quoted, telling))
        raise InputError(
            f"{path}: the column {names} alone gives {design.outcome} almost perfectly, and nothing shows that it "
            "was measured in the cells.\n"
            f"If it is known from elsewhere, as a score or a follow-up time is, add `exclude: [{names}]` to the "
            f"analysis. If it is a gate, add `include: [{names}]`."
        )


def doubtful_columns(matched: Matched) -> list[str]:
    """The variables that neither their headers nor their likeness to the others show to be gates."""
    columns = _variables(matched)
    scales = {name: "percent" if name in matched.with_percent_signs else header_scale(name) for name in columns}
    scale_counts = Counter(scales.values())
    words = {name: set(words_of(name)) or {""} for name in columns}
    word_counts = Counter(word for name in columns for word in words[name])
    unlike = _unlike_the_rest({name: columns[name] for name in columns if not scales[name]})
    timed = _with_a_time_of_their_own(columns)
    naming_cells = set(filter(names_cells, columns))
    gates_name_cells = len(naming_cells) >= _NEARLY_ALL * (len(columns) - 1) > 0

    def is_gate(name: str) -> bool:
        if name in matched.included or "|" in name or is_total(name):
            return True
        if name in timed or (gates_name_cells and name not in naming_cells):
            return False
        # Clinical columns are means and ratios too, so that the scale `value` shows nothing.
        is_usual_scale = scales[name] != "value" and scale_counts[scales[name]] >= min(_FEWEST_KIN, len(columns))
        if scales[name] and (is_usual_scale or name in naming_cells):
            return True
        kin = max(word_counts[word] for word in words[name])
        return (name in naming_cells or kin >= max(_FEWEST_KIN, len(columns) / 5)) and name not in unlike

    return [name for name in columns if not is_gate(name)]


def _variables(matched: Matched) -> Columns:
    return {name: values for name, values in matched.numbers.items() if name not in matched.excluded}


def _with_a_time_of_their_own(columns: Columns) -> set[str]:
    """A word of time that nearly all headers have, as in `Tregs day 7`, says when the cells were taken."""
    words = {name: words_of_time(name) for name in columns}
    counts = Counter(word for name in columns for word in words[name])
    usual = max(_NEARLY_ALL * len(columns), _FEWEST_KIN)
    return {name for name in columns if any(counts[word] < usual for word in words[name])}


def _unlike_the_rest(columns: Columns) -> set[str]:
    """Columns with a trait that hardly any other has, such as whole numbers among decimals."""
    if len(columns) <= _FEWEST_KIN:
        return set()
    traits = {name: _traits(values[~np.isnan(values)]) for name, values in columns.items()}
    counts = Counter(trait for name in columns for trait in traits[name])
    rare = {trait for trait, count in counts.items() if count <= min(2, len(columns) / 4)}
    return {name for name in columns if traits[name] & rare}


def _traits(values: Vector) -> set[str]:
    has = {
        "whole": (values == values.round()).all(),
        "codes": len(np.unique(values)) <= min(3, len(values) / 3),
        "negative": values.min() < 0,
        "above 1": values.max() > 1,
        "above 100": values.max() > 100,
    }
    return {trait for trait in has if has[trait]}


def _tells(values: Vector, targets: Matrix, level: float) -> bool:
    """A target is a class against the rest, or a quantity. `level` keeps chance from stopping a small study."""
    if len(values) < _FEWEST_VALUES or np.ptp(values) == 0:
        return False
    for target in targets.T:
        levels = np.unique(target)
        if len(levels) == 2 and _tells_class(values, target == levels[1], level):
            return True
        if len(levels) > 2 and _tells_quantity(values, target, level):
            return True
    return False


def _tells_class(values: Vector, inside: Mask, level: float) -> bool:
    """Whether a threshold, or a set of codes, tells the class from the rest."""
    ranks = _ranks(values)
    membership = inside.astype(float)
    auc = 0.5 + (ranks[inside].mean() - ranks[~inside].mean()) / len(values)
    if max(auc, 1 - auc) >= TELLING_AUC and _p_value(ranks, membership) <= level:
        return True
    codes, code_of = np.unique(values, return_inverse=True)
    if len(codes) > min(_MOST_CODES, len(values) / 5):
        return False
    share_inside = np.bincount(code_of, membership) / np.bincount(code_of)
    return _correlation(share_inside[code_of], membership) >= TELLING_CORRELATION


def _tells_quantity(values: Vector, quantity: Vector, level: float) -> bool:
    """Whether the column ranks the samples as the quantity does, or is the quantity cut into a few steps."""
    ranks = _ranks(values)
    quantity_ranks = _ranks(quantity)
    correlation = _correlation(ranks, quantity_ranks)
    most_that_ties_allow = _correlation(np.sort(np.sign(correlation or 1) * ranks), np.sort(quantity_ranks))
    is_strong = abs(correlation) >= TELLING_CORRELATION * max(most_that_ties_allow, 0.75)
    return is_strong and _p_value(ranks, quantity_ranks) <= level


def _ranks(values: Vector) -> Vector:
    """Ties share their mean rank. Importing SciPy for this would slow every check."""
    _, value_of, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - (counts - 1) / 2)[value_of]


def _correlation(first: Vector, second: Vector) -> float:
    return float(np.corrcoef(first, second)[0, 1]) if np.ptp(first) else 0.0


def _p_value(first: Vector, second: Vector) -> float:
    """Two-sided, by the normal approximation to their correlation under permutation."""
    z = abs(_correlation(first, second)) * math.sqrt(len(first) - 1)
    return math.erfc(z / math.sqrt(2))
