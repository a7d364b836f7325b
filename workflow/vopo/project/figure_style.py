"""The config's `figures`: a Matplotlib style file, and the classes' order and colours.

Matplotlib is imported only for a project that has either, since every run would wait for it.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from vopo.errors import InputError, listed, nearest_hint
from vopo.figures.settings import FigureStyle
from vopo.project.config import CONFIG, Settings, typed_path
from vopo.project.design import Design
from vopo.project.grid import read_text, without_code_fence
from vopo.project.problems import Problems
from vopo.project.sheet import label_key

MOST_MEGABYTES = 1
DPI_RANGE = (72, 600)
_BEFORE_COMMENT = re.compile(r"""(?:"[^"]*"|'[^']*'|[^#])*""")
_TYPED_MARKS = str.maketrans("“”‘’\xa0", "\"\"'' ")


def read_figure_style(chosen: Settings, designs: Iterable[Design], directory: Path) -> FigureStyle:
    problems = Problems()
    style = FigureStyle()
    if "style" in chosen:
        with problems.caught():
            style = _read_style_file(typed_path(directory, chosen["style"]))
    known = [name for design in designs for name in design.outcomes.class_sizes()]
    classes: dict[str, str | None] = {}
    for typed, colour in chosen["classes"].items():
        with problems.caught(f"{directory / CONFIG}: figures.classes "):
            classes |= dict.fromkeys(_classes_named(typed, known), _read_colour(typed, colour))
    problems.raise_any()
    return FigureStyle(style.settings, style.cycle, classes)


def _classes_named(typed: str, known: list[str]) -> list[str]:
    if names := [name for name in known if label_key(name) == label_key(typed)]:
        return names
    those = f"The classes are {listed(dict.fromkeys(known), 20)}." if known else "Remove it."
    raise InputError(f'lists "{typed}", which is no class of any analysis.{nearest_hint(typed, known)} {those}')


def _read_colour(name: str, text: str) -> str | None:
    if text.casefold() == "auto":
        return None
    if not text:
        raise InputError(
            f'gives "{name}" no colour. Put quotes around one that begins with #, or YAML takes it for a comment: '
            '"#d55e00". `auto` keeps the usual colour.'
        )
    from matplotlib.colors import CSS4_COLORS, is_color_like, to_hex, to_rgba

    colour = f"#{text}" if re.fullmatch(r"[0-9a-fA-F]{6}", text) else text.casefold().replace(" ", "")
    if not is_color_like(colour) or not to_rgba(colour)[3]:
        raise InputError(
            f'gives "{name}" the colour "{text}", which is not one.{nearest_hint(text, CSS4_COLORS)} '
            'Give a name such as darkorange, a code such as "#d55e00", or `auto`.'
        )
    return to_hex(colour)


def _read_style_file(path: Path) -> FigureStyle:
    """Matplotlib's own reader would skip a bad line with a warning, in the log of every job that draws."""
    from matplotlib import RcParams
    from matplotlib.colors import to_hex

    if not path.is_file():
        raise InputError(f"figures.style: there is no file {path}. Name a Matplotlib style file, or remove the key.")
    problems = Problems()
    settings = {}
    for number, line in _lines_of(path):
        with problems.caught(f"{path}, line {number}: "):
            key, value = _read_setting(line)
            settings[key] = value
    problems.raise_any()
    if "font.sans-serif" in settings:  # which is the family that Matplotlib starts with
        settings.setdefault("font.family", "sans-serif")
    parsed = RcParams(settings)
    _check_fonts(path, parsed)
    cycle = parsed["axes.prop_cycle"].by_key().get("color") if "axes.prop_cycle" in parsed else None
    return FigureStyle(settings, tuple(dict.fromkeys(map(to_hex, cycle)))) if cycle else FigureStyle(settings)


def _lines_of(path: Path) -> Iterator[tuple[int, str]]:
    text = without_code_fence(read_text(path, MOST_MEGABYTES)).translate(_TYPED_MARKS)
    for number, line in enumerate(text.splitlines(), start=1):
        if setting := _BEFORE_COMMENT.findall(line)[0].strip():
            yield number, setting


def _read_setting(line: str) -> tuple[str, str]:
    from matplotlib import RcParams

    key, colon, value = (part.strip() for part in line.partition(":"))
    key = key if key in RcParams.validate else key.casefold()
    if not colon:
        raise InputError(f'"{line[:60]}" is no setting. Write `key: value`, as in `font.size: 7`.')
    if key not in RcParams.validate:
        raise InputError(f'Matplotlib has no setting "{key[:60]}".{nearest_hint(key, RcParams.validate)}')
    if not value and "color" in key:
        raise InputError(f'{key} has no value. Put quotes around a colour that begins with #: "#333333".')
    value = re.sub(r"""^(["'])([^"']*)\1$""", r"\2", value)
    try:
        (parsed,) = RcParams({key: value}).values()
    except ValueError as error:
        raise InputError(f'{key} cannot be "{value[:60]}". {str(error).removeprefix(f"Key {key}: ")}') from None
    if key == "savefig.dpi" and parsed != "figure" and not DPI_RANGE[0] <= parsed <= DPI_RANGE[1]:
        raise InputError(f"savefig.dpi must be from {DPI_RANGE[0]} to {DPI_RANGE[1]}. For more, use the PDFs.")
    if key == "font.size" and not 4 <= parsed <= 24:
        raise InputError("font.size must be from 4 to 24 points. The figures are 7.2 inches wide, and 8 is usual.")
    return key, value


def _check_fonts(path: Path, settings: Mapping[Any, Any]) -> None:
    from matplotlib import rcParamsDefault
    from matplotlib.font_manager import get_font_names

    if "font.family" not in settings:
        return
    lists: dict[Any, Any] = {**rcParamsDefault, **settings}
    wanted = [font for family in settings["font.family"] for font in lists.get(f"font.{family}", [family])]
    installed = get_font_names()
    if not {font.casefold() for font in wanted} & {font.casefold() for font in installed}:
        raise InputError(
            f"{path}: the font {listed(wanted)} is not installed.{nearest_hint(listed(wanted, 1), installed)}\n"
            f"Install it, or name one that is, such as {listed(sorted(set(installed)), 4)}."
        )
