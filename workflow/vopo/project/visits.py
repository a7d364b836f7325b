"""Which column of the sheet says when a subject was sampled, and the order of its labels."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from vopo.project.dates import day_numbers
from vopo.project.design import Design
from vopo.project.numbers import is_missing
from vopo.project.sheet import Sheet
from vopo.project.words import phrase_of, words_of

NO_VISIT = -1
MOST_VISITS = 12

_VISIT_HEADER = re.compile(r"\b(visits?|visite|visita|time ?points?|tp|zeitpunkt|trimester|cycle)\b")
_TIME_HEADER = re.compile(
    r"^((study|sample|sampling|collection|draw) )?(time|hours?|days?|weeks?|months?)( (h|hr|d|min|hours|days|weeks))?$"
    r"|^(hours?|days?|weeks?|months?) (since|post|after|from)\b|^(dpi|gestational age)$"
)
_HOURS = {
    "min mins minute minutes": 1 / 60,
    "h hr hrs hour hours": 1,
    "d day days dpi": 24,
    "w wk wks week weeks": 7 * 24,
    "m mo mos month months": 30.4 * 24,
    "y yr yrs year years": 365.25 * 24,
    "c cycle": 1e6,  # longer than any day within it, as in C2D1
}
_HOURS_IN = {unit: hours for units, hours in _HOURS.items() for unit in units.split()}
_UNIT_AFTER = re.compile(r"(?P<number>-?\d+(?:[.,]\d+)?)[\s_-]*(?P<unit>[a-z]*)")
_UNIT_BEFORE = re.compile(r"(?P<unit>[a-z]*)[\s_]*(?P<number>-?\d+(?:[.,]\d+)?)")
# A label with a number belongs among those that happen `during`, unless it says that it counts backwards.
_STAGES = {
    "screening": "screen(ing)?|scr",
    "baseline": r"base ?line|base|bl|enrol\w*|admission|diagnosis|dx|start|initial|first",
    "before": r"pre(?!g)\w*|before|prior",
    "during": "during|on|mid|acute|early|peak|second",
    "after": r"post\w*|after|late|third|discharge",
    "end": r"end|eot|final|last|convalescen\w+|recover\w+|remission",
    "later": "follow ?up|fu|relapse|progression",
}
_DURING = list(_STAGES).index("during")


@dataclass(frozen=True)
class Visits:
    column: str
    names: list[str]
    """In order of time. Where baselines are subtracted, the first is theirs."""
    of_samples: list[int]
    """The visit of each of the design's samples, or NO_VISIT."""


def find_visits(sheet: Sheet, design: Design, named: Sequence[str] = ()) -> Visits | None:
    """None unless subjects are followed over time while their outcome stays the same.

    `named` are the columns that the config uses to tell a subject's samples apart. Of those, one is also taken whose
    header says nothing, if its labels read as times.
    """
    headed = [column for pattern in (_VISIT_HEADER, _TIME_HEADER) for column in _headed(sheet, pattern)]
    chosen = [sheet.column(name) for name in named]
    timed = [column for column in chosen if column in headed or _are_times(_labels(sheet, column, design).values())]
    return next(filter(None, (_visits(sheet, column, design) for column in timed + headed)), None)


def in_order_of_time(labels: Sequence[str]) -> list[str]:
    """As given, unless every one reads as a date, a time or a stage."""
    times = _times(set(labels))
    return sorted(labels, key=times.__getitem__) if times else list(labels)


def _headed(sheet: Sheet, pattern: re.Pattern[str]) -> list[str]:
    return [column for column in sheet.columns if pattern.search(phrase_of(column))]


def _labels(sheet: Sheet, column: str, design: Design) -> dict[str, str]:
    """Of the samples that have one, in the sheet's order."""
    labels = sheet.labels(column)
    samples = sorted(design.used_samples, key=sheet.lines.__getitem__)
    return {sample: labels[sample] for sample in samples if not is_missing(labels[sample])}


def _visits(sheet: Sheet, column: str, design: Design) -> Visits | None:
    labels = _labels(sheet, column, design)
    series = defaultdict(list)
    keys = dict(zip(design.samples, zip(design.subjects, design.outcomes.labels, strict=True), strict=True))
    for sample in labels:
        if sample in keys:
            series[keys[sample]].append(sample)
    labels_of = {key: list(dict.fromkeys(labels[sample] for sample in own)) for key, own in series.items()}
    if _outcome_changes(labels_of):
        return None
    own_labels = list(labels_of.values())
    first = sorted({labels.get(sample, "") for sample in design.baselines})
    if sum(len(own) + bool(first) > 1 for own in own_labels) < 2:
        return None

    # the subjects with most visits come first, so that one who missed a visit does not decide the order
    names = in_order_of_time(
        list(dict.fromkeys(label for own in sorted(own_labels, key=len, reverse=True) for label in own))
    )
    if set(first) & set(names):  # the baselines differ in something else, such as the stimulation
        first = []
    elif first:
        first = [first[0] if len(first) == 1 and first[0] else "baseline"]
    places = {sample: names.index(labels[sample]) for sample in design.samples if sample in labels}
    if len(names) > MOST_VISITS:
        places = _counted(places, list(series.values()))
        names = [f"visit {number + 1}" for number in range(max(places.values()) + 1)]
    of_samples = [len(first) + places[sample] if sample in places else NO_VISIT for sample in design.samples]
    return Visits(column, first + names, of_samples) if len(first + names) > 1 else None


def _outcome_changes(labels_of: Mapping[tuple[str, str], list[str]]) -> bool:
    """Over time, and not within a visit as a stimulus does. The visits are given by subject and outcome."""
    by_subject = defaultdict(list)
    for (subject, _), own in labels_of.items():
        by_subject[subject].append(set(own))
    are_apart = [not set.intersection(*own) for own in by_subject.values() if len(own) > 1]
    return 2 * sum(are_apart) > len(are_apart)


def _counted(places: Mapping[str, int], series: Sequence[Sequence[str]]) -> dict[str, int]:
    """Where subjects have days of their own, each one's first, second and later visits are set side by side."""
    counted: dict[str, int] = {}
    for samples in series:
        own = sorted({places[sample] for sample in samples if sample in places})
        counted |= {sample: own.index(places[sample]) for sample in samples if sample in places}
    return counted


def _are_times(labels: Collection[str]) -> bool:
    """Beyond doubt: IL2 and IL6 can be put in order too."""
    words = {word for label in labels if not _stages(label) for word in words_of(label)}
    return bool(_times(set(labels))) and words <= {*_HOURS_IN, "v", "t", "tp", "visit"}


def _stages(label: str) -> list[int]:
    words = phrase_of(label)
    return [place for place, pattern in enumerate(_STAGES.values()) if re.search(rf"\b({pattern})\b", words)]


def _times(labels: set[str]) -> Mapping[str, tuple[int, float]]:
    """Each label's stage and its hours within that; or nothing, if one cannot be read."""
    days = day_numbers({label: label for label in labels})
    if len(days) == len(labels):
        return {label: (_DURING, day) for label, day in days.items()}
    times = {label: time for label in labels if (time := _time(label))}
    return times if len(times) == len(labels) else {}


def _time(label: str) -> tuple[int, float] | None:
    stages = _stages(label)
    text = label.casefold().replace("−", "-")
    readings = [
        [(float(each["number"].replace(",", ".")), each["unit"]) for each in pattern.finditer(_without_hyphens(text))]
        for pattern in (_UNIT_BEFORE, _UNIT_AFTER)
    ]
    amounts = max(readings, key=lambda amounts: sum(unit in _HOURS_IN for _, unit in amounts))
    hours = sum(number * _HOURS_IN.get(unit, 1) for number, unit in amounts)
    if not stages:
        return (_DURING, hours) if amounts else None
    if not any(unit in _HOURS_IN for _, unit in amounts):
        return stages[0], hours
    return (stages[0], -abs(hours)) if stages[0] < _DURING else (_DURING, hours)


def _without_hyphens(text: str) -> str:
    """The one in `day-7` joins, and those in `day -7` and `D-7` are signs."""
    return re.sub(r"(?<=[a-z]{2})-|(?<=\d)-", " ", text)
