"""Whose sample each is. Splits keep a subject's samples together, so a mistake here would inflate the result."""

import re
from collections import defaultdict
from collections.abc import Iterable

from vopo.errors import InputError, listed
from vopo.project.quoting import quoted
from vopo.project.sheet import Sheet

_WHO = (
    "(patient|patiente|paciente|paziente|subject|subj|sujet|proband|donor|donneur|spender|participant|volunteer"
    "|individual|person|child|infant|mother|recipient|animal|mouse|mice|rat|macaque|monkey|pig|dog)s?"
)
_ID = "(ids?|identifier|no|nr|num|number|code|name|label|key|barcode|initials)"
_SUBJECT_HEADER = re.compile(
    rf"(^| ){_WHO}(en)? ?(study |unique |anon )?{_ID}( |$)|^{_ID} ?(of |de |du )?{_WHO}$|^(study |source )?{_WHO}$"
    rf"|^(pt|pat|sub|ind|indiv|case|record|study) ?{_ID}$|^(pt|pat|id|pid|ptid|mrn|upn|usubjid|ear ?tag)$"
)
_ANSWERS = {"yes", "no", "y", "n", "true", "false", "patient", "control", "healthy", "donor"}


def subject_like_columns(sheet: Sheet) -> list[str]:
    """Columns headed like `Patient ID` or `mouse`, but not like `patient age`, nor ones that hold yes and no."""
    return [
        column
        for column, texts in sheet.columns.items()
        if _SUBJECT_HEADER.search(_words(column))
        and not {text.casefold() for text in texts.values()} <= {"", *_ANSWERS}
    ]


def read_subjects(sheet: Sheet, named: str | None) -> dict[str, str]:
    column = named or sheet.find("subject") or "sample"
    return dict(sheet.columns["sample"]) if sheet.column(column) == "sample" else sheet.labels(column)


def repeats(sheet: Sheet, column: str, samples: list[str]) -> list[list[str]]:
    """The groups of samples that share a value. One value throughout, as under `Study ID`, tells nobody apart."""
    labels = sheet.labels(column)
    members = defaultdict(list)
    for sample in samples:
        members[labels[sample]].append(sample)
    return [group for label, group in members.items() if label and 1 < len(group) < len(samples)]


def check_no_hidden_subject(
    sheet: Sheet, samples: list[str], subjects: dict[str, str], outcome: str, specimen: Iterable[str]
) -> None:
    """Refuse a column that says some of these supposedly different subjects are one."""
    columns = subject_like_columns(sheet)
    of_specimen = [name for name in map(sheet.find, specimen) if name and name != outcome]
    if of_specimen and not sheet.find("subject"):  # whatever its header, there are more subjects than visits
        columns.append(max(of_specimen, key=lambda name: len(set(sheet.labels(name).values()))))
    for column in columns:
        joined = [group for group in repeats(sheet, column, samples) if len({subjects[s] for s in group}) > 1]
        if joined and column != outcome:
            raise InputError(
                f'{sheet.place(joined[0])}: the column {column} repeats ("{sheet.columns[column][joined[0][0]]}"), '
                "but the analysis names no `subject`.\n"
                "One subject's samples would be used both to train and to test, which inflates the result. "
                f"Add `subject: {quoted(column)}` to the analysis; "
                f"or, if these really are different subjects, `subject: {quoted(sheet.find('subject') or 'sample')}`."
            )


def check_one_side(sheet: Sheet, subjects: dict[str, str], holdout: set[str]) -> None:
    held = {subjects[sample] for sample in holdout if sample in subjects} - {""}
    if strays := [sample for sample in sheet.samples if subjects[sample] in held and sample not in holdout]:
        raise InputError(
            f"{sheet.place(strays)}: the subject {listed(sorted({subjects[sample] for sample in strays}))} "
            "has samples both in and out of the holdout.\nPut all of a subject's samples on one side."
        )


def _words(header: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub(r"\(.*\)", "", header))
    return " ".join(re.findall(r"[a-z]+", spaced.casefold().replace("#", " no ")))
