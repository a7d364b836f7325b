"""Handing gates and events to FlowKit."""

import warnings
from array import array
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

import flowkit
import numpy as np
from flowio import create_fcs

from vopo.arrays import Mask, Matrix
from vopo.errors import InputError
from vopo.workspaces.columns import Mixture
from vopo.workspaces.gating import EXPORT_INSTEAD, Gating
from vopo.workspaces.namespaces import NAMESPACES
from vopo.workspaces.records import Shape

_EVENTS_AT_ONCE = 50_000
_DECLARATIONS = " ".join(f'xmlns:{prefix}="{address}"' for prefix, address in NAMESPACES.items())
_SAMPLE = "sample"


def apply_gates(
    file: Path, gating: Gating, mixtures: dict[str, Mixture], blocks: Iterable[Matrix]
) -> Iterator[dict[str, Mask]]:
    """Each gate's members, for a run of events at a time."""
    with _flowkit_at_work(file):
        strategy = _strategy(gating)
    for values in _runs(_mixed(block, mixtures) for block in blocks):
        with _flowkit_at_work(file):
            results = strategy.gate_sample(_sample(values, list(mixtures)))
            members = {key: np.asarray(results.get_gate_membership(key)) for key in gating["gates"]}
        yield members


@contextmanager
def _flowkit_at_work(file: Path) -> Iterator[None]:
    """FlowKit meets a malformed gate with whichever exception its code runs into."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except MemoryError:
        raise
    except Exception as error:
        raise InputError(
            f"{file}: FlowKit cannot reproduce one of its gates ({type(error).__name__}: {error}).\n{EXPORT_INSTEAD}"
        ) from error


def _strategy(gating: Gating) -> flowkit.GatingStrategy:
    shapes = {key: gate["shape"] for key, gate in gating["gates"].items() if gate["shape"]}
    parsed = _parse_flowjo(shapes) if gating["dialect"] == "flowjo" else _parse_gating_ml(shapes)
    strategy = flowkit.GatingStrategy()
    for key, transform in parsed.transformations.items():
        strategy.add_transform(key, transform)
    above: dict[str, tuple[str, ...]] = {}
    for key, gate in gating["gates"].items():
        parent = gate["parent"]
        above[key] = (*above[parent], parent) if parent else ("root",)
        references = [
            {"ref": operand["gate"], "path": above[operand["gate"]], "complement": operand["negated"]}
            for operand in gate["operands"]
        ]
        made = parsed.get_gate(key) if key in shapes else flowkit.gates.BooleanGate(key, gate["operator"], references)
        strategy.add_gate(made, above[key])
    return strategy


def _parse_flowjo(shapes: dict[str, Shape]) -> flowkit.GatingStrategy:
    populations = "".join(
        f'<Population name="{key}" owningGroup=""><Gate>{shape["xml"]}</Gate></Population>'
        for key, shape in shapes.items()
    )
    document = (
        f'<Workspace flowJoVersion="10" {_DECLARATIONS}><Groups/><SampleList><Sample><DataSet/><Keywords/>'
        f"<Transformations>{_transforms(shapes)}</Transformations>"
        f'<SampleNode name="{_SAMPLE}" sampleID="1"><Subpopulations>{populations}</Subpopulations></SampleNode>'
        "</Sample></SampleList></Workspace>"
    )
    strategy = flowkit.parse_wsp(BytesIO(document.encode()))["samples"][_SAMPLE]["gating_strategy"]
    for key in shapes:
        _keep_events_off_the_top(strategy.get_gate(key), strategy.transformations)
    return strategy


def _keep_events_off_the_top(gate: flowkit.gates.RectangleGate | flowkit.gates.PolygonGate, transforms: dict) -> None:
    """FlowKit piles events beyond a biex axis on its end, and would leave them out of a rectangle that passes it."""
    for dimension in gate.dimensions:
        transform = transforms.get(dimension.transformation_ref)
        if isinstance(transform, flowkit.transforms.WSPBiexTransform) and dimension.max == transform.apply(np.inf):
            dimension.max = None


def _parse_gating_ml(shapes: dict[str, Shape]) -> flowkit.GatingStrategy:
    gates = "".join(shape["xml"].replace(">", f' gating:id="{key}">', 1) for key, shape in shapes.items())
    document = f"<gating:Gating-ML {_DECLARATIONS}>{_transforms(shapes)}{gates}</gating:Gating-ML>"
    return flowkit.parse_gating_xml(BytesIO(document.encode()))


def _transforms(shapes: dict[str, Shape]) -> str:
    return "".join(dict.fromkeys(transform for shape in shapes.values() for transform in shape["transforms"]))


@np.errstate(all="ignore")
def _mixed(events: Matrix, mixtures: dict[str, Mixture]) -> Matrix:
    sums = [events[:, mixture.columns] @ np.array(mixture.weights) for mixture in mixtures.values()]
    return np.column_stack(sums).astype(np.float32)


def _runs(blocks: Iterable[Matrix]) -> Iterator[Matrix]:
    """Blocks joined, since FlowKit takes milliseconds over a gate however few the events."""
    waiting: list[Matrix] = []
    for block in blocks:
        waiting.append(block)
        if sum(map(len, waiting)) >= _EVENTS_AT_ONCE:
            yield np.concatenate(waiting)
            waiting = []
    if any(map(len, waiting)):
        yield np.concatenate(waiting)


def _sample(values: Matrix, names: list[str]) -> flowkit.Sample:
    """By way of an FCS file in memory: given an array, FlowKit makes a Python float of every value."""
    stream = BytesIO()
    create_fcs(stream, array("f", values.tobytes()), names)
    return flowkit.Sample(stream, sample_id=_SAMPLE, preprocess=False)
