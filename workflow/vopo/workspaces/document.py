"""Reading a user's XML within limits, and copying the parts of it that decide a gate."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias

from lxml import etree

from vopo.errors import InputError
from vopo.workspaces.namespaces import DATA, GATING, NAMESPACES, TRANSFORMS
from vopo.workspaces.records import Spectra

Element: TypeAlias = etree._Element

MOST_MEGABYTES = 500
MOST_ELEMENTS = 6_000_000
MOST_HELD = 1_000_000
"""Elements in memory at once: those of one FlowJo sample, or of a whole Gating-ML file."""
MOST_GATES = 5_000
MOST_VERTICES = 2_000
MOST_PATH_LETTERS = 2_000
MOST_DETECTORS = 500
_MOST_DECADES = 50
_CHUNK = 2**16
_MOST_CHUNKS_WITHOUT_ELEMENT = 160
_IS_IT_MEANT = "Is it the file you meant? If so, save a copy that holds only this study's samples and gates."
_IDENTIFIERS = {f"{GATING}id", f"{GATING}parent_id", f"{TRANSFORMS}id"}


class Irreproducible(Exception):
    """What is wrong with one gate. It stops only what needs that gate."""


def read_parts(path: Path) -> Iterator[Element]:
    """Yield the root as it opens, then each FlowJo sample as it closes. A sample is emptied after its turn."""
    held = 0
    seen = 0
    for event, element in _events(path):
        if event == "start":
            held += 1
            seen += 1
            check_limit(seen, MOST_ELEMENTS, "XML elements")
            check_limit(held, MOST_HELD, "XML elements in one place")
            if seen == 1:
                _refuse_doctype(element)
                yield element
        elif element.tag == "Sample" and element.xpath("parent::SampleList"):
            yield element
            held -= sum(1 for _ in element.iterdescendants())
            element.clear()
        elif element.tag == "SampleList":
            return  # layouts and tables follow, which can be far larger


def _events(path: Path) -> Iterator[tuple[str, Element]]:
    check_limit(path.stat().st_size // 2**20, MOST_MEGABYTES, "megabytes")
    parser = etree.XMLPullParser(
        ("start", "end"), resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    idle = 0
    with path.open("rb") as stream:
        try:
            while chunk := stream.read(_CHUNK):
                parser.feed(chunk)
                events = list(parser.read_events())
                idle = 0 if events else idle + 1
                if idle > _MOST_CHUNKS_WITHOUT_ELEMENT:
                    raise InputError(f"it goes on for megabytes without an XML element. {_IS_IT_MEANT}")
                yield from events
            parser.close()
            yield from parser.read_events()
        except etree.XMLSyntaxError as error:
            raise InputError(
                f"it is not XML that can be read ({error.msg[:200]}).\nSave it again as a FlowJo 10 workspace (.wsp) "
                "or as Gating-ML 2.0. An archive (.acs, .zip) must be unpacked, and a .jo file converted."
            ) from None


def _refuse_doctype(root: Element) -> None:
    if root.getroottree().docinfo.doctype:
        raise InputError("it has a DOCTYPE, which no workspace has. Save it again from the program that made it.")


def check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"it has more than the limit of {limit:,} {what}. {_IS_IT_MEANT}")


def kind_of(element: Element) -> str:
    return str(etree.QName(element).localname)


def number_in(element: Element, attribute: str, default: float | None = None) -> float:
    text = element.get(attribute, default)
    try:
        value = float(text)
    except (TypeError, ValueError):
        value = math.nan
    if math.isnan(value):
        raise Irreproducible(f"its {attribute.rpartition('}')[2]} on line {element.sourceline} is not a number")
    return value


def essence(element: Element) -> Element:
    """A copy with only Gating-ML's elements and attributes. FlowJo's own hold colours and the places of labels."""
    attributes = {key: text for key, text in sorted(element.items()) if key[0] == "{" and key not in _IDENTIFIERS}
    copy = etree.Element(element.tag, attributes, NAMESPACES)
    copy.extend(essence(child) for child in element if child.tag[0] == "{" and child.tag != f"{DATA}custom_info")
    return copy


def checked_shape(element: Element) -> Element:
    """The essence of a rectangle, polygon or ellipse."""
    if kind_of(element) not in ("RectangleGate", "PolygonGate", "EllipsoidGate"):
        raise Irreproducible(f"FlowKit has no gates of the kind {kind_of(element)}")
    if len(element) > MOST_VERTICES:
        raise Irreproducible(f"it has more than the limit of {MOST_VERTICES:,} vertices")
    if element.find(f"{GATING}dimension") is None:
        raise Irreproducible("it has no axis")
    for part in element.iter(f"{GATING}*"):
        for attribute in {f"{GATING}min", f"{GATING}max", f"{DATA}value"}.intersection(part.keys()):
            number_in(part, attribute)
    return essence(element)


def checked_transform(element: Element) -> Element:
    """The essence of a transform. One with impossible parameters would put every event in or out, and not fail."""
    value = {key.removeprefix(TRANSFORMS): number_in(element, key) for key in element.attrib if TRANSFORMS in key}
    decades = [value[key] for key in ("M", "pos", "decades") if key in value]
    is_sound = (
        len(element) <= 2
        and all(map(math.isfinite, value.values()))
        and all(0 < each <= _MOST_DECADES for each in decades)
        and value.get("T", 1) > 0
        and 0 <= value.get("W", 0) <= value.get("M", 0)
    )
    if not is_sound:
        raise Irreproducible(f"the {kind_of(element)} axis on line {element.sourceline} has impossible parameters")
    return essence(element)


def checked_spectra(detectors: list[str], rows: list[list[Element]]) -> Spectra:
    """`rows` holds the coefficients of each dye."""
    if not 0 < len(rows) <= len(detectors) <= MOST_DETECTORS or {len(row) for row in rows} != {len(detectors)}:
        raise Irreproducible("its compensation matrix is incomplete")
    matrix = [[number_in(coefficient, f"{TRANSFORMS}value") for coefficient in row] for row in rows]
    return Spectra(detectors=detectors, matrix=matrix)


def as_text(element: Element) -> str:
    """A fragment for a document whose root declares the namespaces."""
    text: str = etree.tostring(element, encoding="unicode")
    for prefix, address in NAMESPACES.items():
        text = text.replace(f' xmlns:{prefix}="{address}"', "")
    return text
