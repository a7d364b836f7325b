"""Text is set in a small cut of DejaVu Sans, and in whole fonts only where it needs other characters."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import FontEntry, fontManager, get_font, get_font_names
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator

FAMILY = "DejaVu Sans for vopo"

_REGULAR = Path(__file__).parent / "fonts" / "DejaVuSans.ttf"
_BOLD = _REGULAR.with_stem("DejaVuSans-Bold")
# A character that DejaVu Sans lacks is taken from the first of these that is installed and has it.
_OTHER_SCRIPTS = [
    *["Noto Sans CJK SC", "Noto Sans CJK JP", "Source Han Sans SC", "WenQuanYi Zen Hei", "Droid Sans Fallback"],
    *["Arial Unicode MS", "PingFang SC", "Hiragino Sans", "Apple SD Gothic Neo", "Microsoft YaHei", "Malgun Gothic"],
    *["Noto Sans Devanagari", "Noto Sans Bengali", "Noto Sans Tamil", "Noto Sans Thai", "FreeSerif", "Unifont"],
]

# Under a name of its own, so that no other figure of this process can come to use it.
fontManager.ttflist += [
    FontEntry(fname=str(_REGULAR), name=FAMILY, weight="normal", size="scalable"),
    FontEntry(fname=str(_BOLD), name=FAMILY, weight="bold", size="scalable"),
]


def cover_other_scripts(figure: Figure) -> None:
    for text in _texts_in(figure):
        if not _common_characters().issuperset(text.get_text()):
            chosen = [family for family in text.get_fontfamily() if family != FAMILY]
            text.set_fontfamily([*chosen, *_whole_fonts()])


def _texts_in(artist: Artist) -> Iterator[Text]:
    """But for ticks that Matplotlib chooses: they are numbers, and asking for them would make them too soon."""
    if isinstance(artist, Text):
        yield artist
    elif isinstance(artist, Axis) and not isinstance(artist.get_major_locator(), FixedLocator):
        yield artist.label
    else:
        for child in artist.get_children():
            yield from _texts_in(child)


@cache
def _common_characters() -> frozenset[str]:
    return frozenset({"\n", *map(chr, get_font(str(_REGULAR)).get_charmap())})


@cache
def _whole_fonts() -> list[str]:
    installed = set(get_font_names())
    return ["DejaVu Sans", *(family for family in _OTHER_SCRIPTS if family in installed)]
