"""What a column's header says of its kind: measured in the cells, or known of the sample."""

import re

from vopo.project.grid import name_key
from vopo.project.words import phrase_of
from vopo.tables.scales import header_scale, is_total

_DESCRIPTIVE = re.compile(
    r"(sample|specimen|file|tube|well|plate|batch|run|visit|group|replicate|row)(id|no|number|name)?"
    r"|index|#|no|nr|number|code|barcode|id|age(\(?years\)?)?|sex|gender|bmi|weight|height|dose|cohort|site|date"
    r"|year|week|day|time(point)?"
)
_CLINICAL = re.compile(r"age(\(?years\)?)?|sex|gender|bmi|weight|height|dose")
_ID = re.compile(r"[\s_.-](?i:id)$|[a-z]I[Dd]$")  # but not Myeloid
_FOLLOW_UP = re.compile(
    r"\b(follow ?up|fu|fup|os|pfs|rfs|dfs|efs|dss|tte|ttp|ttr|(fu|os|pfs|surv)time|surv|survival|censor\w*"
    r"|(time|days?|weeks?|months?|years?) (to|until|since|from))\b"
)
_DURATION = re.compile(r"\b(time|duration|days|weeks|months|years|yrs)\b")
_TIME = re.compile(
    r"\b(times?|duration|interval|latency|onset|until|since|date|age|(hour|day|week|month|year|hr|wk|mo|mth|yr)s?)\b"
)
_CELL_WORDS = re.compile(
    r"cells?\b|cytes?\b|phils?\b|blasts?\b|\b(lymph|mono|neutro|granulo|baso|eos|macroph|dendritic|treg)"
    r"|^[tb]$|\b(nk|nkt|[cmp]?dcs?|ilc|mait|mdsc|tfh|th|tcm|tem|temra|naive|memory|effector|live|singlets|myeloid)\b"
)
_MARKERS = re.compile(
    r"(?<![a-z])(cd|ccr|cxcr|p?stat|il|ki|pd|foxp)[ -]?\d|(?<![a-z])(hla|tcr|ifn|tnf|ig[adegm](?![a-z]))"
    r"|[a-z\d][+-]($|[\s_/])"
)


def describes_sample(header: str) -> bool:
    """Whether this is headed like an identifier, a trait of the subject or a follow-up time."""
    if _DESCRIPTIVE.fullmatch(name_key(header)) or _ID.search(header):
        return True
    if "|" in header or names_cells(header):
        return False
    words = phrase_of(header)
    if re.search(r"\d", re.sub(r"(?i)\d+ ?(y|yr|year|mo|month)s?", "", header)):
        return False  # such as gate3_followup
    return bool(_FOLLOW_UP.search(words) or _DURATION.search(words)) and header_scale(header) in ("", "value")


def is_clinical(header: str) -> bool:
    """Whether this is a trait of the subject that a clinical table may well hold as a variable."""
    return bool(_CLINICAL.fullmatch(name_key(header)))


def words_of_time(header: str) -> set[str]:
    """Such as `months` and `months to`, or `pfs`."""
    phrase = phrase_of(header)
    return {found[0] for pattern in (_TIME, _FOLLOW_UP) for found in pattern.finditer(phrase)}


def says_it_is_a_gate(header: str) -> bool:
    """By naming a statistic or a path of gates. A total is no gate."""
    return bool(header_scale(header) or "|" in header or header.count("/") > 1) and not is_total(header)


def names_cells(header: str) -> bool:
    """Whether a common type of cell or a marker is named. Many true gates name neither."""
    return bool(_MARKERS.search(header.casefold()) or _CELL_WORDS.search(phrase_of(header)))
