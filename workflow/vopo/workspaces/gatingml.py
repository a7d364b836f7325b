"""The gates of a Gating-ML 2.0 file, with the names and the tailoring to files that Cytobank adds."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from lxml import etree

from vopo.errors import InputError
from vopo.workspaces.document import (
    MOST_PATH_LETTERS,
    Element,
    Irreproducible,
    as_text,
    check_limit,
    checked_shape,
    checked_spectra,
    checked_transform,
    essence,
    kind_of,
)
from vopo.workspaces.namespaces import DATA, GATING, NAMESPACES, TRANSFORMS
from vopo.workspaces.records import (
    OWN_MATRIX,
    Dimension,
    GateDefinition,
    GatedSample,
    NamedGate,
    Operand,
    Shape,
    Spectra,
    Tree,
    Workspace,
    content_name,
    shape_gate,
)

MOST_GATES = 50_000
"""Cytobank repeats a gate for each file that it is tailored to."""
MOST_POPULATIONS = 5_000
MOST_DEPTH = 100
MOST_DIVISIONS = 20
_ID = f"{GATING}id"
_NAME = f"{DATA}name"
_COMPENSATION = f"{GATING}compensation-ref"
_AXIS = f"{GATING}transformation-ref"
_RATIO = f"{DATA}transformation-ref"


@dataclass(frozen=True)
class _Matrix:
    key: str
    detector_of: dict[str, str]


@dataclass(frozen=True)
class _Definitions:
    """What a gate may refer to, by id."""

    transforms: dict[str, Element]
    matrices: dict[str, _Matrix]
    per_tick: float | None


def read_gating_ml(root: Element) -> Workspace:
    elements = [child for child in root.iterfind(f"{GATING}*") if kind_of(child).endswith("Gate")]
    check_limit(len(elements) + len(root.findall(f"*/{GATING}Quadrant")), MOST_GATES, "gates")
    is_cytobank = root.find(f"{DATA}custom_info/cytobank") is not None
    spectra: dict[str, Spectra] = {}
    definitions = _Definitions(
        transforms={each.get(f"{TRANSFORMS}id"): each for each in root.iterfind(f"{TRANSFORMS}transformation")},
        matrices=_matrices(root, spectra),
        per_tick=1.0 if is_cytobank else None,
    )
    general = [element for element in elements if not _cytobank(element, "fcs_file_filename")]
    gates: dict[str, NamedGate] = {}
    for element in general:
        for key, gate in _gates(element, definitions):
            if gates.setdefault(key, gate) is not gate:
                raise InputError(f"two of its gates have the id {key}. Export it again.")
    check_limit(len(gates), MOST_POPULATIONS, "populations")
    parents = _cytobank_parents(gates) if is_cytobank else {key: each["gate"]["parent"] for key, each in gates.items()}
    return Workspace(
        dialect="gating-ml",
        samples=_tailored(elements, general, definitions),
        common=Tree(gates=gates, paths=_paths(gates, parents)),
        matrices=spectra,
    )


def _cytobank(element: Element, field: str) -> str:
    return str(element.findtext(f"{DATA}custom_info/cytobank/{field}", "")).strip()


def _tailored(elements: list[Element], general: list[Element], definitions: _Definitions) -> list[GatedSample]:
    """Populations refer to the general gate, which a file's own replaces."""
    general_id = {_cytobank(element, "gate_id"): element.get(_ID) for element in general}
    trees: dict[str, Tree] = {}
    for element in elements:
        if file := _cytobank(element, "fcs_file_filename"):
            key = general_id.get(_cytobank(element, "gate_id")) or element.get(_ID)
            trees.setdefault(file, Tree(gates={}, paths={}))["gates"][key] = _named_gate(element, definitions)
    return [
        GatedSample(name=file, location=file, keywords={}, events=None, matrix="", tree=tree)
        for file, tree in trees.items()
    ]


def _cytobank_parents(gates: dict[str, NamedGate]) -> dict[str, str | None]:
    """A population is a set of gates, and its parent is the largest population whose gates it has too."""
    sets = {
        key: frozenset((operand["gate"], operand["negated"]) for operand in named["gate"]["operands"])
        for key, named in gates.items()
        if named["gate"]["operator"] == "and"
    }
    largest_first = sorted(sets, key=lambda key: -len(sets[key]))
    parents = {key: next((other for other in largest_first if sets[other] < sets[key]), None) for key in sets}
    return parents or dict.fromkeys(gates)


def _paths(gates: dict[str, NamedGate], parents: dict[str, str | None]) -> dict[str, list[str]]:
    place = {key: number for number, key in enumerate(parents)}
    lineages = []
    for key in parents:
        lineage = [key]
        while parent := parents[lineage[0]]:
            if parent not in parents or len(lineage) >= MOST_DEPTH:
                raise InputError(f"the parents of the gate {key} are missing or have no end. Export it again.")
            lineage.insert(0, parent)
        check_limit(sum(len(gates[each]["name"]) for each in lineage), MOST_PATH_LETTERS, "letters in a gate's path")
        lineages.append(lineage)
    lineages.sort(key=lambda lineage: [place[key] for key in lineage])
    return {lineage[-1]: [gates[key]["name"] for key in lineage] for lineage in lineages}


def _gates(element: Element, definitions: _Definitions) -> Iterator[tuple[str, NamedGate]]:
    for part in _quadrants(element) if kind_of(element) == "QuadrantGate" else [element]:
        yield part.get(_ID, ""), _named_gate(part, definitions)


def _quadrants(element: Element) -> Iterator[Element]:
    """Each as the rectangle that it is, since populations and Boolean gates refer to them singly."""
    dividers = {divider.get(_ID): divider for divider in element.iterfind(f"{GATING}divider")}
    check_limit(max(map(len, dividers.values()), default=0), MOST_DIVISIONS, "values in a divider")
    for quadrant in element.iterfind(f"{GATING}Quadrant"):
        rectangle = etree.Element(f"{GATING}RectangleGate", {**element.attrib, **quadrant.attrib}, NAMESPACES)
        try:
            for position in quadrant.iterfind(f"{GATING}position"):
                divider = dividers[position.get(f"{GATING}divider_ref")]
                rectangle.append(_interval(divider, float(position.get(f"{GATING}location"))))
        except (KeyError, TypeError, ValueError):
            raise InputError(f"the quadrant on line {quadrant.sourceline} is incomplete. Export it again.") from None
        yield rectangle


def _interval(divider: Element, location: float) -> Element:
    values = [float(value.text) for value in divider.iterfind(f"{GATING}value")]
    dimension = essence(divider)
    dimension.tag = f"{GATING}dimension"
    etree.strip_elements(dimension, f"{GATING}value")
    if below := [value for value in values if value <= location]:
        dimension.set(f"{GATING}min", repr(max(below)))
    if above := [value for value in values if value > location]:
        dimension.set(f"{GATING}max", repr(min(above)))
    return dimension


def _named_gate(element: Element, definitions: _Definitions) -> NamedGate:
    parent = element.get(f"{GATING}parent_id")
    name = _cytobank(element, "name") or element.get(_ID, "")
    named = NamedGate(name=name, gate=shape_gate(parent, None), count=None, fault="")
    try:
        if kind_of(element) == "BooleanGate":
            named["gate"] = _boolean(element, parent)
        else:
            named["gate"] = shape_gate(parent, _shape(element, definitions))
        if _cytobank(element, "tailored_per_population") == "true":
            raise Irreproducible("it is tailored per population, which Gating-ML does not describe")
    except Irreproducible as fault:
        named["fault"] = str(fault)
    return named


def _boolean(element: Element, parent: str | None) -> GateDefinition:
    references = element.findall(f"{GATING}*/{GATING}gateReference")
    if not references:
        raise Irreproducible("it refers to no gate")
    operands = [
        Operand(gate=each.get(f"{GATING}ref", ""), negated=each.get(f"{GATING}use-as-complement") in ("true", "1"))
        for each in references
    ]
    return GateDefinition(parent=parent, shape=None, operator=kind_of(references[0].getparent()), operands=operands)


def _shape(element: Element, definitions: _Definitions) -> Shape:
    """Its dimensions become columns that are compensated already, named for their content."""
    copy = checked_shape(element)
    shape = Shape(xml="", dimensions={}, transforms=[])
    for axis in copy.iterfind(f"{GATING}dimension"):
        compensation = axis.get(_COMPENSATION, "uncompensated")
        axis.set(_COMPENSATION, "uncompensated")
        scale = ""
        if _AXIS in axis.attrib:
            scale = _add_transform(shape, _transform(axis.get(_AXIS), definitions))
            axis.set(_AXIS, scale)
        ratio = axis.find(f"{DATA}new-dimension")
        holder = axis if ratio is None else _transform(ratio.get(_RATIO), definitions)
        for parameter in holder.iterfind(f"{DATA}fcs-dimension"):
            dimension = _dimension(parameter.get(_NAME, ""), compensation, definitions)
            parameter.set(_NAME, content_name([dimension, scale]))
            shape["dimensions"][parameter.get(_NAME)] = dimension
        if ratio is not None:
            ratio.set(_RATIO, _add_transform(shape, holder))
            for bound, open_end in {"min": "-INF", "max": "INF"}.items():  # FlowKit needs both on a ratio
                axis.set(f"{GATING}{bound}", axis.get(f"{GATING}{bound}", open_end))
    shape["xml"] = as_text(copy)
    return shape


def _transform(key: str, definitions: _Definitions) -> Element:
    holder = definitions.transforms.get(key)
    element = None if holder is None else holder.find(f"{TRANSFORMS}*")
    if holder is None or element is None:
        raise Irreproducible(f"its transformation {key} is not in the file")
    if {f"{TRANSFORMS}boundMin", f"{TRANSFORMS}boundMax"}.intersection(holder.keys()):
        raise Irreproducible(f"its transformation {key} has bounds, which FlowKit ignores")
    return checked_transform(element)


def _add_transform(shape: Shape, transform: Element) -> str:
    """Returns its id."""
    key = content_name(as_text(transform))
    holder = etree.Element(f"{TRANSFORMS}transformation", {f"{TRANSFORMS}id": key}, NAMESPACES)
    holder.append(transform)
    shape["transforms"].append(as_text(holder))
    return key


def _dimension(name: str, compensation: str, definitions: _Definitions) -> Dimension:
    dimension = Dimension(channel=name, matrix="", per_tick=definitions.per_tick)
    if compensation == OWN_MATRIX:
        dimension["matrix"] = OWN_MATRIX
    elif compensation != "uncompensated":
        if compensation not in definitions.matrices:
            raise Irreproducible(f"its compensation matrix {compensation} is missing or incomplete")
        matrix = definitions.matrices[compensation]
        if name in matrix.detector_of:
            dimension["channel"] = matrix.detector_of[name]
            dimension["matrix"] = matrix.key
    return dimension


def _matrices(root: Element, spectra: dict[str, Spectra]) -> dict[str, _Matrix]:
    """Adds each sound one to `spectra`."""
    matrices = {}
    for element in root.iterfind(f"{TRANSFORMS}spectrumMatrix"):
        dyes = [each.get(_NAME, "") for each in element.iterfind(f"{TRANSFORMS}fluorochromes/*")]
        detectors = [each.get(_NAME, "") for each in element.iterfind(f"{TRANSFORMS}detectors/*")]
        rows = [row.findall(f"{TRANSFORMS}coefficient") for row in element.iterfind(f"{TRANSFORMS}spectrum")]
        with suppress(Irreproducible, np.linalg.LinAlgError):
            found = checked_spectra(detectors, rows)
            if element.get(f"{TRANSFORMS}matrix-inverted-already") in ("true", "1"):
                found["matrix"] = np.linalg.inv(found["matrix"]).tolist()
            key = content_name(found)
            spectra[key] = found
            named = detectors[: len(rows)]
            detector_of = dict(zip(named, named, strict=True)) | dict(zip(dyes, named, strict=False))
            matrices[element.get(f"{TRANSFORMS}id")] = _Matrix(key, detector_of)
    return matrices
