"""Columns that say whether an event happened, as people type them."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from vopo.errors import InputError, listed, nearest_hint
from vopo.project.config import Settings
from vopo.project.numbers import may_be_unknown
from vopo.project.sheet import Sheet, label_key
from vopo.project.words import phrase_of

NO_EVENT = "none"
"""In the config: nothing is censored, so the outcome is a plain quantity."""
_MOST_STATES = 8

_YES = {"1", "yes", "y", "true", "t", "ja", "oui", "si", "sí", "sim"}
_NO = {"0", "no", "n", "false", "f", "nein", "non", "não"}
# Words that spell one event share a pattern. Two different events in a column leave open which is meant.
_EVENTS = {
    "death": "dead|died|deaths?|deceased|expired|dod|mortality|nonsurvivor|verstorben|tot|tod|décédé|décès|fallecido",
    "relapse": "relaps\\w*|recur\\w*|progress\\w*|rezidiv|rechute",
    "failure": "fail\\w*|reject\\w*",
    "event": "events?|evt|ereignis",
}
_EVENT = "|".join(_EVENTS.values())
_STILL_WAITING = re.compile(
    rf"\b(alive|living|survivor|survived|censor\w*|remission|ned|awd|ongoing|lost|ltfu|lebend|lebt|vivant|vivo)\b"
    rf"|\b(no|not|non|without) ?({_EVENT})\b|free$"
)
# Beside an event's name, as in "no disease progression" or "dead of other causes", these may mean censored.
_DOUBT = re.compile(
    r"\b(other|unrelated|no|not|non|none|never|without|free|absent|neg|negative|false|kein\w*|nicht|ohne|pas|sans)\b"
)
# Under these headers a 1 or a yes may well mean that nothing happened.
_CONTRARY_HEADER = re.compile(rf"{_STILL_WAITING.pattern}|\b(cens|cnsr|vital)\b|\bfree\b(?! surv)|^survival$")
_ENDPOINT = r"os|pfs|rfs|dfs|efs|dss|lfs|dmfs|pfi|dfi|tte|ttp|ttr|surv|survival|survie|überleben"
_TIME_HEADER = re.compile(
    rf"\b({_ENDPOINT})(time)?\b|\b(time|days?|weeks?|months?|mos?|years|yrs|hours|duration|follow ?up|fu|fup|futime"
    r"|zeit|tage|monate|jours|mois|dias|días|meses)\b"
)
_NO_FOLLOW_UP = re.compile(r"\b(age|aged|gestation\w*|ga|point|visit)\b")
_STATUS_HEADER = re.compile(rf"(({_ENDPOINT}|status|stat|fustat|outcome|patient|last|fu|follow ?up|ind|flag) ?)+")


def event_column(settings: Settings) -> str | None:
    """The column that the analysis names, if its outcome is censored."""
    name = settings.get("event", NO_EVENT)
    return None if name.casefold() == NO_EVENT else name


def read_events(sheet: Sheet, column: str, samples: list[str], positive: str | None) -> dict[str, bool]:
    """Whether the event happened, for each value that these samples have but those that mean unknown."""
    labels = sheet.labels(column)
    present = sorted({labels[sample] for sample in samples if not may_be_unknown(labels[sample])})
    if not present:
        raise InputError(f"{sheet.path}: the event {column} is blank for every sample analysed. Fill it in.")
    if len(present) > _MOST_STATES:
        raise InputError(
            f"{sheet.path}: the event {column} has {len(present)} different values ({listed(present, 3)}).\n"
            "Name a column that says whether the event happened, such as 1 and 0 or dead and alive."
        )
    happened = _named_events(column, present, positive) if positive else _evident_events(column, present)
    if happened is None:
        raise InputError(
            f"{sheet.path}: the event {column} has the values {listed(present, _MOST_STATES)}, and it is not certain "
            f"which of them means that the event happened.\nAdd `positive: ` and that value to the analysis, with "
            "commas between several. All other values then mean censored."
        )
    blank = [sample for sample in samples if not labels[sample]]
    if blank and len(happened) == len(present):
        raise InputError(
            f"{sheet.place(blank)}: {column} is blank, and no row says that the event did not happen.\n"
            "Write 0 or no where the subject was censored, and NA where it is not known."
        )
    return {label: label in happened for label in present}


def events_beside(sheet: Sheet, time: str, samples: list[str]) -> list[str]:
    """If this column is headed like a time, those that look like its event. A namesake, as os_event, comes alone."""
    time_words = phrase_of(time)
    if not _TIME_HEADER.search(time_words) or _NO_FOLLOW_UP.search(time_words):
        return []
    topic = set(re.findall(_ENDPOINT, time_words)) | set(_TIME_HEADER.sub("", time_words).split()) - {"to", "of", "in"}
    namesakes = []
    others = []
    for column, texts in sheet.columns.items():
        states = {label_key(text): text for text in {texts[sample] for sample in samples} if not may_be_unknown(text)}
        has_blanks = not all(texts[sample] for sample in samples)
        if column == time or len(states) > _MOST_STATES or len(states) + has_blanks < 2:
            continue
        header = phrase_of(column)
        is_flag = bool(states) and states.keys() <= {*_YES, *_NO, "2"}
        tells_of_event = any(_kind(text) not in (None, "yes", "no") for text in states.values())
        if not (is_flag or tells_of_event or (_is_headed_like_event(header) and len(states) == 2)):
            continue
        if topic & set(header.split()):
            namesakes.append(column)
        elif tells_of_event or (is_flag and _is_headed_like_event(header)):
            others.append(column)
    return namesakes or others


def is_censoring(text: str) -> bool:
    return _kind(text) in ("no", "waiting")


def _is_headed_like_event(header: str) -> bool:
    names_event = re.search(rf"\b({_EVENT})\b", header)
    return bool(names_event or _CONTRARY_HEADER.search(header) or _STATUS_HEADER.fullmatch(header))


def _kind(label: str) -> str | None:
    """yes or no for a flag, waiting for a word such as alive, or else the event's name. None if it is none of these."""
    if label_key(label) in _YES | _NO:
        return "yes" if label_key(label) in _YES else "no"
    words = re.sub(r"\bnon survivor", "nonsurvivor", phrase_of(label))
    events = [name for name, pattern in _EVENTS.items() if re.search(rf"\b({pattern})\b", words)]
    if not _STILL_WAITING.search(words):
        return events[0] if len(events) == 1 and not _DOUBT.search(words) else None
    is_denied = re.search(r"\b(no|not|non|without)\b|free$", words)
    return "waiting" if len(events) <= bool(is_denied) else None


def _evident_events(column: str, present: Collection[str]) -> list[str] | None:
    """The values that mean the event, unless another reading is plausible. 1 and 2 are used both ways round."""
    kinds = {label: _kind(label) for label in present}
    events = Counter(kind for kind in kinds.values() if kind not in ("no", "waiting"))
    has_flags = bool({"yes", "no"} & set(kinds.values()))
    if None in events or len(events) > 1 or (has_flags and _CONTRARY_HEADER.search(phrase_of(column))):
        return None
    happened = [label for label, kind in kinds.items() if kind in events]
    # relapse+ and relapse- have the same words, so the words are not what tells them apart
    return happened if len(set(map(phrase_of, happened))) == len(happened) else None


def _named_events(column: str, present: list[str], positive: str) -> list[str]:
    by_key = {label_key(label): label for label in present}
    named: Iterable[str] = [positive] if label_key(positive) in by_key else map(str.strip, positive.split(","))
    happened = []
    for name in named:
        if label_key(name) not in by_key:
            raise InputError(
                f'`positive` is "{name}", but the values of the event {column} are '
                f"{listed(present, _MOST_STATES)}.{nearest_hint(name, present)}"
            )
        happened.append(by_key[label_key(name)])
    # yes and 1 are one answer, and so are dead and died
    kinds = {_kind(label) for label in happened} & {"yes", "no", "death"}
    return [label for label in present if label in happened or _kind(label) in kinds]
