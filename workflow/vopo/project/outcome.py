"""What kind of outcome a column holds, and each sample's value of it."""

import re
from collections import Counter

import numpy as np

from vopo.errors import InputError, listed, nearest_hint
from vopo.outcomes.base import Outcomes
from vopo.outcomes.classes import Classes
from vopo.outcomes.levels import number_levels
from vopo.outcomes.quantity import Quantity
from vopo.project.config import Settings
from vopo.project.events import event_column
from vopo.project.numbers import is_missing, is_number
from vopo.project.quantities import read_quantity
from vopo.project.sheet import Sheet, label_key
from vopo.project.survival import read_survival

MOST_CLASSES = 20
_FEW_VALUES = 8
# Labels that read as the control group: the whole label, then its beginning, then a word in it.
_CONTROL = re.compile(
    r"^(0|n|no|none|false|nein|non|ref|wt|hc|hd|hv|nr|pre|before|low|absent|alive|mock|sham|naive|term)$|-$"
    r"|^(no|not|never|without|pre)[\s_-]|^non|^healthy|^un(stim|treat|infect|expos|vacc|affect)"
    r"|(?<![a-z])(controls?|ctrl|ctl|healthy|normal|neg|negative|reference|placebo|vehicle|baseline|basal|wild)(?![a-z])"
)


def read_outcomes(
    sheet: Sheet, settings: Settings, subjects: dict[str, str], training: Outcomes | None = None
) -> tuple[list[str], Outcomes]:
    """Which of the samples in `subjects` have an outcome, and those outcomes. A holdout's are read as the `training`'s.

    This is the one place that chooses the type of an outcome.
    """
    column = sheet.column(settings["outcome"])
    if event_column(settings):
        return read_survival(sheet, settings, subjects)
    samples = list(subjects)
    if training is None:
        classes = _read_classes(sheet, samples, column, settings["outcome_type"], settings.get("positive"))
    else:
        classes = list(training.class_sizes())
    known = _class_positions(sheet, samples, column, classes) if classes else read_quantity(sheet, samples, column)
    owners = number_levels(subjects[sample] for sample in known)
    if classes:
        return list(known), Classes(column, np.fromiter(known.values(), np.intp), owners, classes)
    return list(known), Quantity(column, np.fromiter(known.values(), np.float64), owners)


def _read_classes(sheet: Sheet, samples: list[str], column: str, kind: str, positive: str | None) -> list[str]:
    """The classes among these samples, the positive one last; none if the outcome is a quantity."""
    labels = sheet.labels(column)
    present = [labels[sample] for sample in samples if labels[sample]]
    if kind == "continuous":
        present = [label for label in present if not is_missing(label)]
    classes = sorted(set(present), key=_natural)
    if not classes:
        raise InputError(f"{sheet.path}: the column {column} is blank for every sample analysed. Fill it in.")
    if len(classes) == 1:
        raise InputError(
            f'{sheet.path}: the outcome {column} has only one class, "{classes[0]}", among the samples analysed.\n'
            "At least two are needed. Check that column, and any `where` or `holdout`."
        )
    if len(classes) == 2:
        return _positive_last(classes, positive)
    if positive is not None:
        raise InputError(
            f"`positive` is for two classes, but {column} in {sheet.path} has {len(classes)} values: "
            f"{listed(classes)}.\nRemove it, or choose two of them with `where`."
        )
    if kind == "continuous" or (kind == "auto" and _is_quantity(present, f"{sheet.path}: the outcome {column}")):
        return []
    if len(classes) > min(MOST_CLASSES, max(len(present) / 2, 3)):
        raise InputError(
            f"{sheet.path}: the outcome {column} has {len(classes)} classes in {len(present)} samples "
            f"({listed(classes)}).\nName a column of up to {MOST_CLASSES} groups with several subjects each, "
            "or of plain numbers."
        )
    return classes


def _class_positions(sheet: Sheet, samples: list[str], column: str, classes: list[str]) -> dict[str, int]:
    """The position in `classes` of each sample that has an outcome."""
    labels = sheet.labels(column)
    if unknown := [sample for sample in samples if labels[sample] not in classes and not is_missing(labels[sample])]:
        raise InputError(
            f'{sheet.place(unknown)}: {column} is "{labels[unknown[0]]}", which no training sample has '
            f"(they have {listed(classes)}).\nCorrect it, or leave it blank."
        )
    return {sample: classes.index(labels[sample]) for sample in samples if labels[sample] in classes}


def is_mostly_numbers(texts: list[str]) -> bool:
    """Judged by distinct values, so that grades such as 1, 2, 3a and 3b are labels."""
    kinds = Counter(map(is_number, {text for text in texts if not is_missing(text)}))
    return kinds[True] > 2 * kinds[False]


def reads_as_control(label: str) -> bool:
    return bool(_CONTROL.search(label.casefold()))


def _is_quantity(labels: list[str], where: str) -> bool:
    numbers = sorted(set(filter(is_number, labels)), key=_natural)
    if len(numbers) <= 2 or not is_mostly_numbers(labels):
        return False
    if len(numbers) <= min(_FEW_VALUES, len(labels) / 2):
        raise InputError(
            f"{where} has the values {listed(numbers, _FEW_VALUES)}, which could be classes or a quantity.\n"
            "Add `outcome_type: classes` or `outcome_type: continuous` to the analysis."
        )
    return True


def _positive_last(classes: list[str], positive: str | None) -> list[str]:
    if positive is None:
        return sorted(classes, key=lambda label: not reads_as_control(label))
    if label_key(positive) not in map(label_key, classes):
        raise InputError(
            f'`positive` is "{positive}", but the classes are {" and ".join(classes)}.{nearest_hint(positive, classes)}'
        )
    return sorted(classes, key=lambda label: label_key(label) == label_key(positive))


def _natural(label: str) -> tuple[list[str], str]:
    """Sorts day 2 before day 10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", label_key(label))], label
