"""A censored outcome, from the sheet's column of times and its column of events."""

from collections import defaultdict

import numpy as np

from vopo.errors import InputError
from vopo.outcomes.levels import number_levels
from vopo.outcomes.survival import Survival
from vopo.project.config import Settings
from vopo.project.events import is_censoring, read_events
from vopo.project.numbers import is_missing, is_number
from vopo.project.quantities import read_quantity
from vopo.project.sheet import Sheet


def read_survival(sheet: Sheet, settings: Settings, subjects: dict[str, str]) -> tuple[list[str], Survival]:
    """Which of the samples in `subjects` have both a time and an event, and those outcomes."""
    time = sheet.column(settings["outcome"])
    event = sheet.column(settings["event"])
    states = sheet.labels(event)
    # both sides of a holdout, so that a value means the same in each
    chosen = sheet.matching(settings["where"], "where")
    timed = [sample for sample in chosen if not is_missing(sheet.columns[time][sample])]
    _check_is_time(sheet, settings, time, timed)
    happened = read_events(sheet, event, timed, settings.get("positive"))
    if not any(happened.values()):
        raise InputError(f"{sheet.path}: by {event}, nobody analysed had the event, so there is nothing to predict.")
    if all(happened.values()):
        _check_censored_have_times(sheet, time, event, [sample for sample in chosen if states[sample] not in happened])

    times = read_quantity(sheet, list(subjects), time)
    known = {sample: (times[sample], happened[states[sample]]) for sample in times if states[sample] in happened}
    if negative := [sample for sample in known if times[sample] < 0]:
        raise InputError(
            f"{sheet.place(negative)}: {time} is negative, and a time to an event cannot be.\n"
            "Correct it, or leave it blank."
        )
    _check_one_per_subject(sheet, known, subjects, f"{time} or {event}")
    values = np.array(list(known.values()), dtype=np.float64).reshape(-1, 2)
    meaning = f"{event} is {' or '.join(state for state in happened if happened[state])}"
    censoring = ", ".join(state for state in happened if not happened[state])
    return list(known), Survival(time, values, number_levels(subjects[sample] for sample in known), meaning, censoring)


def _check_is_time(sheet: Sheet, settings: Settings, time: str, timed: list[str]) -> None:
    if settings["outcome_type"] == "classes":
        raise InputError("`event` makes the outcome a time, and `outcome_type` says classes. Remove one of them.")
    texts = {sheet.columns[time][sample] for sample in timed}
    if sum(map(is_number, texts)) <= 2 and not any(text.endswith("+") for text in texts):
        raise InputError(
            f"{sheet.path}: with `event`, the outcome must be a time, and {time} does not hold times.\n"
            "As `outcome`, name a column of numbers: the days or months to the event, or to the end of follow-up."
        )


def _check_censored_have_times(sheet: Sheet, time: str, event: str, others: list[str]) -> None:
    """Left out, they would leave a study of only those who fared badly."""
    if untimed := [sample for sample in others if is_censoring(sheet.columns[event][sample])]:
        raise InputError(
            f"{sheet.place(untimed)}: {time} is blank for everyone who did not have the event.\n"
            "Fill in how long each was followed; or, to analyse only those who had it, write `event: none`."
        )


def _check_one_per_subject(
    sheet: Sheet, known: dict[str, tuple[float, bool]], subjects: dict[str, str], columns: str
) -> None:
    samples_of = defaultdict(list)
    for sample in known:
        samples_of[subjects[sample]].append(sample)
    for subject, samples in samples_of.items():
        if subject and len({known[sample] for sample in samples}) > 1:
            raise InputError(
                f"{sheet.place(samples)}: the samples of the subject {subject} differ in {columns}, and a subject has "
                "one time to the event.\nGive them the same values, or choose one sample per subject with `where`."
            )
