"""Gates to sort with, as Gating-ML 2.0."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from vopo.cells.header import Header
from vopo.cells.keywords import number_pair
from vopo.cells.reading import Reading
from vopo.sorting.records import Bound, Strategy
from vopo.workspaces.namespaces import NAMESPACES

_MATRIX = "spillover"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ABOUT = (
    "Gates to sort with, by vopo. Bounds are on the linear scale, after any compensation given here and before any "
    "batch correction. Put the gates beneath your own for single, living cells."
)
_FALSE_LOGARITHMS = (
    "The file holds linear floats, but its $PnE calls them logarithmic, and FlowKit believes that. "
    "Gate the copy that the target export_fcs makes, which has the right keywords."
)


@dataclass(frozen=True)
class Wiring:
    """Where a file has the markers, and how it is compensated. Files that agree in this share a document."""

    channels: dict[str, str]
    """By marker."""
    detectors: list[str]
    spillover: list[list[float]]
    caution: str
    """Why a program might read other values from the file than the gates are for."""

    @classmethod
    def of(cls, header: Header, reading: Reading, markers: Sequence[str]) -> Self:
        names = [channel.name for channel in header.channels]
        matrix = np.reshape(reading.spillover, 2 * [len(reading.spillover_columns)])
        # Some instruments list scatter in their matrix, with no spill to or from it, and FlowKit refuses that.
        is_spill = matrix != np.eye(len(matrix))
        mixed = np.flatnonzero(is_spill.any(axis=0) | is_spill.any(axis=1))
        return cls(
            channels={marker: names[column] for marker, column in zip(markers, reading.columns, strict=True)},
            detectors=[names[reading.spillover_columns[place]] for place in mixed],
            spillover=matrix[np.ix_(mixed, mixed)].tolist(),
            caution=_FALSE_LOGARITHMS if _has_false_logarithms(header, reading) else "",
        )


def _has_false_logarithms(header: Header, reading: Reading) -> bool:
    floats = [column for column in {*reading.columns, *reading.spillover_columns} if not header.is_integer(column)]
    scales = [number_pair(header.keywords.get(f"p{column + 1}e", "")) for column in floats]
    return any(scale and scale[0] > 0 for scale in scales)


def gate_ids(strategy: Strategy) -> list[str]:
    """Programs show these as the gates' names. The last is the subset's label, as far as an XML id can spell it."""
    label = re.sub(r"\+", "pos", re.sub(r"(?<=\w)-(?![^\s,)])", "neg", strategy.label))
    name = "_".join(re.findall(r"[A-Za-z\d]+", label, re.ASCII))
    name = name if name[:1].isalpha() else f"_{name}"
    steps = [f"{name}.gate{step}" for step in range(1, len(strategy.gates))]
    return [*steps, name] if strategy.gates else []


def gating_ml(strategies: Sequence[Strategy], wiring: Wiring) -> str:
    root = Element("gating:Gating-ML", {f"xmlns:{prefix}": address for prefix, address in NAMESPACES.items()})
    _add_note(root, f"{_ABOUT} {wiring.caution}".strip())
    if wiring.detectors:
        _add_matrix(root, wiring)
    for strategy in strategies:
        parent: dict[str, str] = {}
        for key, gate in zip(gate_ids(strategy), strategy.gates, strict=True):
            rectangle = SubElement(root, "gating:RectangleGate", {"gating:id": key} | parent)
            _add_note(rectangle, f"{strategy.label}: {' and '.join(map(str, gate.bounds))}. {strategy.caution}".strip())
            for bound in gate.bounds:
                _add_dimension(rectangle, bound, wiring)
            parent = {"gating:parent_id": key}
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{_NOT_XML.sub(" ", tostring(root, encoding="unicode"))}\n'


def _add_note(element: Element, text: str) -> None:
    SubElement(SubElement(element, "data-type:custom_info"), "note").text = text


def _add_matrix(root: Element, wiring: Wiring) -> None:
    matrix = SubElement(root, "transforms:spectrumMatrix", {"transforms:id": _MATRIX})
    for kind, names in (("fluorochromes", map(_compensated, wiring.detectors)), ("detectors", wiring.detectors)):
        holder = SubElement(matrix, f"transforms:{kind}")
        for name in names:
            SubElement(holder, "data-type:fcs-dimension", {"data-type:name": name})
    for row in wiring.spillover:
        spectrum = SubElement(matrix, "transforms:spectrum")
        for spill in row:
            SubElement(spectrum, "transforms:coefficient", {"transforms:value": repr(spill)})


def _add_dimension(rectangle: Element, bound: Bound, wiring: Wiring) -> None:
    channel = wiring.channels[bound.marker]
    is_mixed = channel in wiring.detectors
    ends = {"gating:min": bound.low, "gating:max": bound.high}
    attributes = {name: repr(end) for name, end in ends.items() if math.isfinite(end)}
    attributes["gating:compensation-ref"] = _MATRIX if is_mixed else "uncompensated"
    dimension = SubElement(rectangle, "gating:dimension", attributes)
    SubElement(dimension, "data-type:fcs-dimension", {"data-type:name": _compensated(channel) if is_mixed else channel})


def _compensated(detector: str) -> str:
    return f"Comp-{detector}"
