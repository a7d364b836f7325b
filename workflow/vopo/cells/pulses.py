"""The several measurements that an instrument may store of one detector's pulse."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from vopo.cells.names import detector, fold

Measure = Literal["area", "height", "width", ""]

_PULSE = re.compile(
    r"""(?P<detector>.*?)
        (?: (?:[-_. ]+|(?<=\d-\d\d)) (?:(?P<before>Lin|Log)[-_. ]?)?
            (?P<measure>A|H|W|T|Area|Height|Width|INT|Peak|TOF)? [-_. ]? (?P<after>Lin|Log)? )?
        (?P<compensated>[-_ ]Comp(?:ensated)?)?""",
    re.IGNORECASE | re.VERBOSE,
)
# A time of flight or a time to the peak is, like a width, no measure of brightness.
_MEASURES: dict[str, Measure] = {"a": "area", "i": "area", "h": "height", "p": "height", "w": "width", "t": "width"}


class Pulse(NamedTuple):
    detector: str
    """Folded, so that it is the same for all of a detector's channels."""
    measure: Measure
    is_logarithmic: bool
    is_compensated: bool


@lru_cache(maxsize=4096)
def pulse(channel_name: str) -> Pulse:
    unmarked = detector(channel_name)
    parts = _PULSE.fullmatch(" ".join(unmarked.split()))
    assert parts
    return Pulse(
        detector=fold(parts["detector"]),
        measure=_MEASURES.get((parts["measure"] or "")[:1].lower(), ""),
        is_logarithmic=fold(parts["before"] or parts["after"] or "") == "log",
        is_compensated=unmarked != channel_name or bool(parts["compensated"]),
    )
