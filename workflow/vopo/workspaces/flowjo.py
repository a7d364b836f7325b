"""Each sample of a FlowJo 10 workspace, with its own gates, matrix, axes and counts."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from urllib.parse import unquote

from lxml import etree

from vopo.errors import InputError
from vopo.workspaces.document import (
    MOST_GATES,
    MOST_PATH_LETTERS,
    Element,
    Irreproducible,
    as_text,
    check_limit,
    checked_shape,
    checked_spectra,
    checked_transform,
    kind_of,
    number_in,
)
from vopo.workspaces.matching import IDENTIFYING_KEYWORDS
from vopo.workspaces.namespaces import DATA, GATING, TRANSFORMS
from vopo.workspaces.records import (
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

MOST_SAMPLES = 20_000
MOST_GATES_IN_ALL = 200_000
_OPERATORS = {"AndNode": "and", "OrNode": "or", "NotNode": "not"}
_AXES = ("linear", "log", "logicle", "biex", "fasinh")
_NAME = f"{DATA}name"


@dataclass(frozen=True)
class _Compensation:
    matrix: str = ""
    detector_of: dict[str, str] = field(default_factory=dict)
    """By the name of the compensated parameter."""
    fault: str = ""


def read_flowjo(root: Element, samples: Iterable[Element]) -> Workspace:
    version = root.get("flowJoVersion", "")
    if version.partition(".")[0] in list("123456789"):
        raise InputError(f"it is a workspace of FlowJo {version}. Open it in FlowJo 10, and save it from there.")
    workspace = Workspace(dialect="flowjo", samples=[], common=None, matrices={})
    gates = 0
    for element in samples:
        sample = _sample(element, workspace["matrices"])
        workspace["samples"].append(sample)
        gates += len(sample["tree"]["gates"])
        check_limit(len(workspace["samples"]), MOST_SAMPLES, "samples")
        check_limit(gates, MOST_GATES_IN_ALL, "gates in all its samples")
    return workspace


def _sample(sample: Element, matrices: dict[str, Spectra]) -> GatedSample:
    node = sample.find("SampleNode")
    if node is None:
        raise InputError(f"the sample on line {sample.sourceline} is incomplete. Save the workspace again.")
    compensation = _compensation(sample, matrices)
    axes = {each.get(_NAME): each.getparent() for each in sample.iterfind(f"Transformations/*/{DATA}parameter")}
    keywords = {each.get("name", "").lstrip("$").lower(): each for each in sample.iterfind("Keywords/Keyword")}
    tree = Tree(gates={}, paths={})
    for path, population in _populations(node, []):
        key = "/".join(path)  # as Boolean gates refer to it
        check_limit(len(key), MOST_PATH_LETTERS, "letters in a population's path")
        if key in tree["gates"]:
            raise InputError(f"{node.get('name')} has two populations with the path {key}. Rename one.")
        tree["paths"][key] = path
        tree["gates"][key] = _named_gate(population, "/".join(path[:-1]) or None, axes, compensation)
        check_limit(len(tree["gates"]), MOST_GATES, "gates on one sample")
    return GatedSample(
        name=node.get("name", ""),
        location=unquote(sample.xpath("string(DataSet/@uri)")).replace("\\", "/"),
        keywords={key: keywords[key].get("value", "").strip() for key in IDENTIFYING_KEYWORDS if key in keywords},
        events=_count(node),
        matrix=compensation.matrix,
        tree=tree,
    )


def _populations(node: Element, above: list[str]) -> Iterator[tuple[list[str], Element]]:
    for child in node.iterfind("Subpopulations/*"):
        if child.tag == "Population" or child.tag in _OPERATORS:
            path = [*above, child.get("name", "")]
            yield path, child
            yield from _populations(child, path)


def _count(node: Element) -> int | None:
    """FlowJo writes -1 for what it has not counted."""
    text = node.get("count", "")
    return int(text) if text.isdecimal() and len(text) < 16 else None


def _named_gate(node: Element, parent: str | None, axes: dict[str, Element], compensation: _Compensation) -> NamedGate:
    named = NamedGate(name=node.get("name", ""), gate=shape_gate(parent, None), count=_count(node), fault="")
    dependents = [Operand(gate=each.get("name", ""), negated=False) for each in node.iterfind("Dependents/Dependent")]
    try:
        if node.tag in _OPERATORS and dependents:
            named["gate"] = GateDefinition(
                parent=parent, shape=None, operator=_OPERATORS[node.tag], operands=dependents
            )
        elif node.tag == "Population" and (element := node.find("Gate/*")) is not None:
            named["gate"] = shape_gate(parent, _shape(element, axes, compensation))
        else:
            raise Irreproducible("the workspace does not hold its definition")
    except Irreproducible as fault:
        named["fault"] = str(fault)
    return named


def _shape(element: Element, axes: dict[str, Element], compensation: _Compensation) -> Shape:
    copy = checked_shape(element)
    copy.set("eventsInside", element.get("eventsInside", "1"))
    shape = Shape(xml="", dimensions={}, transforms=[])
    for parameter in copy.iterfind(f"{GATING}dimension/{DATA}fcs-dimension"):
        shown = parameter.get(_NAME, "")
        detector = compensation.detector_of.get(shown)
        if detector and compensation.fault:
            raise Irreproducible(compensation.fault)
        axis = axes.get(shown, axes.get(detector or shown))
        is_scaled_time = shown.casefold() == "time" and axis is not None and "gain" in axis.attrib
        dimension = Dimension(
            channel=detector or shown,
            matrix=compensation.matrix if detector else "",
            per_tick=number_in(axis, "gain") if is_scaled_time else None,
        )
        transform = _transform(axis, shown, is_ellipse=kind_of(element) == "EllipsoidGate")
        name = content_name([shown, transform is not None and as_text(transform)])
        parameter.set(_NAME, name)
        shape["dimensions"][name] = dimension
        if transform is not None:
            etree.SubElement(transform, f"{DATA}parameter", {_NAME: name})
            shape["transforms"].append(as_text(transform))
    shape["xml"] = as_text(copy)
    return shape


def _transform(axis: Element | None, shown: str, *, is_ellipse: bool) -> Element | None:
    """A linear axis matters only to an ellipse, which is stored by its place on the screen."""
    if axis is None and is_ellipse:
        raise Irreproducible(f"the workspace has no axis for {shown}")
    if axis is None or (kind_of(axis) == "linear" and not is_ellipse):
        return None
    if kind_of(axis) not in _AXES:
        raise Irreproducible(f"{shown} has a {kind_of(axis)} axis, and FlowKit knows only {', '.join(_AXES)}")
    transform = checked_transform(axis)
    del transform[:]
    if kind_of(axis) == "linear":  # FlowKit takes this for how far the axis reaches below zero
        transform.set(f"{TRANSFORMS}minRange", repr(-number_in(axis, f"{TRANSFORMS}minRange")))
    return transform


def _compensation(sample: Element, matrices: dict[str, Spectra]) -> _Compensation:
    """Adds the sample's matrix to `matrices`."""
    element = sample.find(f"{TRANSFORMS}spilloverMatrix")
    if element is None:
        return _Compensation()
    rows = {row.get(f"{DATA}parameter", ""): row for row in element.iterfind(f"{TRANSFORMS}spillover")}
    detector_of = {element.get("prefix", "") + dye + element.get("suffix", ""): dye for dye in rows}
    for parameter in element.iterfind(f"{DATA}parameters/*"):
        if (renamed := parameter.get("userProvidedCompInfix")) and renamed not in rows:
            detector_of[renamed] = parameter.get(_NAME)
    try:
        weighting = element.get("weightOptAlgorithmType", "OLS")
        if element.get("spectral") == "1" and weighting != "OLS":
            raise Irreproducible(f"its channels are unmixed by {weighting}, and only plain least squares is known")
        spectra = _spectra(rows)
    except Irreproducible as fault:
        return _Compensation("", detector_of, str(fault))
    key = content_name(spectra)
    matrices[key] = spectra
    return _Compensation(key, detector_of)


def _spectra(rows: dict[str, Element]) -> Spectra:
    """With the dyes' own detectors first, in the order of the rows."""
    by_detector = [{each.get(f"{DATA}parameter", ""): each for each in row} for row in rows.values()]
    detectors = list(dict.fromkeys([*rows, *(by_detector[0] if by_detector else [])]))
    return checked_spectra(detectors, [[row[name] for name in detectors if name in row] for row in by_detector])
