"""Which of a sheet's columns a new project's analysis should name, where the user hasn't said."""

import re

from vopo.errors import InputError, listed
from vopo.project.batches import is_batch_like
from vopo.project.events import events_beside
from vopo.project.grid import name_key
from vopo.project.numbers import is_missing
from vopo.project.outcome import MOST_CLASSES, is_mostly_numbers
from vopo.project.sheet import Sheet
from vopo.project.subjects import repeats, subject_like_columns

_BOOKKEEPING = re.compile(
    r"(sample|file|tube|well|plate|batch|run|barcode|replicate|operator|instrument|site|panel)(id|no|number|name)?"
    r"|age(\(?years\)?)?|sex|gender|year|.*date|.*split|notes?|comments?|column\d+"
)


def outcome_candidates(sheet: Sheet) -> list[str]:
    """Columns of a few groups or of numbers, apart from those that keep the books."""
    candidates = []
    people = subject_like_columns(sheet)
    for column in sheet.columns:
        labels = [label for label in sheet.labels(column).values() if not is_missing(label)]
        levels = len(set(labels))
        varied = levels > 1 and (levels <= min(MOST_CLASSES, len(labels) / 2) or is_mostly_numbers(labels))
        if varied and column not in people and not _BOOKKEEPING.fullmatch(name_key(column)):
            candidates.append(column)
    return candidates


def guess_outcome(sheet: Sheet) -> str:
    candidates = outcome_candidates(sheet)
    if outcome := sheet.find("outcome"):
        return outcome
    if len(candidates) == 1:
        return candidates[0]
    if len(candidates) == 2 and (times := [each for each in candidates if _has_event(sheet, each, candidates)]):
        return times[0]
    choice = "The candidates are" if candidates else "None looks like an outcome; its columns are"
    raise InputError(
        f"Which column of {sheet.path} is to be predicted? {choice} {listed(candidates or sheet.columns, 20)}.\n"
        "Run this again with --outcome COLUMN."
    )


def times_to(sheet: Sheet, event: str) -> list[str]:
    """The columns that look like the time to this event."""
    return [column for column in outcome_candidates(sheet) if _has_event(sheet, column, [event])]


def _has_event(sheet: Sheet, time: str, among: list[str]) -> bool:
    texts = sheet.columns[time].values()
    is_time = len(set(texts)) > 2 and is_mostly_numbers(list(texts))
    return is_time and any(event in among for event in events_beside(sheet, time, sheet.samples))


def guess_subject(sheet: Sheet, outcome: str) -> str | None:
    """The one column that identifies subjects. Where several repeat, the check asks the user."""
    candidates = [column for column in subject_like_columns(sheet) if column != outcome]
    repeating = [column for column in candidates if repeats(sheet, column, sheet.samples)]
    if not repeating:
        return sheet.find("subject")
    return repeating[0] if len(repeating) == 1 else None


def guess_batch(sheet: Sheet, outcome: str) -> str | None:
    column = sheet.find("batch")
    return column if column and column != outcome and is_batch_like(list(sheet.labels(column).values())) else None
