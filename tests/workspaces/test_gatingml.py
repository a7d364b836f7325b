"""Members are compared with inequalities worked by hand."""

import numpy as np
import pytest

from cells.made_files import spillover_keyword
from vopo.errors import InputError
from workspaces.made_workspaces import (
    FITC,
    FSC,
    PE,
    SSC,
    TIME,
    channel,
    cytobank,
    dimension,
    gate,
    members,
    ml_gate,
    ml_operator,
    write_events,
    write_gating_ml,
)

SPILL = [[1, 0.4], [0.1, 1]]
LARGE = ml_gate("RectangleGate", "Large", dimension("FSC-A", compensation_ref="uncompensated", min=500))


@pytest.fixture
def events(tmp_path):
    keywords = {"$SPILLOVER": spillover_keyword(["FITC-A", "PE-A"], SPILL), "$TIMESTEP": 0.5}
    return write_events(tmp_path / "a.fcs", keywords=keywords)


def inside(folder, name, *parts, file="a.fcs"):
    write_gating_ml(folder / "gates.xml", *parts)
    return members(folder, name, file, workspace="gates.xml")


def transformation(key, inner):
    return f'<transforms:transformation transforms:id="{key}">{inner}</transforms:transformation>'


def test_bounds_are_on_the_transformed_scale_after_the_files_own_compensation(tmp_path, events):
    log = transformation("log", '<transforms:flog transforms:T="10000" transforms:M="4"/>')
    bright = ml_gate(
        "RectangleGate", "P", dimension("PE-A", compensation_ref="FCS", transformation_ref="log", min=0.75)
    )
    compensated = np.linalg.solve(np.transpose(SPILL), events[:, [FITC, PE]].T)
    assert np.array_equal(inside(tmp_path, "P", log, bright), compensated[1] >= 1000)


def test_a_matrix_in_the_file_gives_its_dyes_to_gates_and_markers(tmp_path, events):
    row = '<transforms:spectrum><transforms:coefficient transforms:value="{}"/>'
    row += '<transforms:coefficient transforms:value="{}"/></transforms:spectrum>'
    matrix = (
        '<transforms:spectrumMatrix transforms:id="M">'
        f"<transforms:fluorochromes>{channel('green')}{channel('orange')}</transforms:fluorochromes>"
        f"<transforms:detectors>{channel('FITC-A')}{channel('PE-A')}</transforms:detectors>"
        f"{row.format(1, 0.5)}{row.format(0, 1)}</transforms:spectrumMatrix>"
    )
    bright = ml_gate("RectangleGate", "P", dimension("orange", compensation_ref="M", min=700))
    assert np.array_equal(inside(tmp_path, "P", matrix, bright), events[:, PE] - 0.5 * events[:, FITC] >= 700)
    assert gate(tmp_path, ["a.fcs"], "P", "gates.xml").selections["a.fcs"].compensation.matrix == [[1, 0.5], [0, 1]]


def test_a_quadrant_lies_within_its_parent_and_can_be_one(tmp_path, events):
    dividers = "".join(
        f'<gating:divider gating:id="{key}" gating:compensation-ref="uncompensated">{channel(name)}'
        "<gating:value>300</gating:value><gating:value>2000</gating:value></gating:divider>"
        for key, name in {"x": "FITC-A", "y": "PE-A"}.items()
    )
    position = '<gating:position gating:divider_ref="{}" gating:location="{}"/>'.format
    quadrant = ml_gate("Quadrant", "Q", position("x", 500), position("y", 5000))
    early = ml_gate("RectangleGate", "Early", dimension("Time", compensation_ref="uncompensated", max=500), parent="Q")
    found = inside(tmp_path, "Q/Early", early, ml_gate("QuadrantGate", "Qs", dividers, quadrant, parent="Large"), LARGE)
    in_quadrant = (events[:, FITC] >= 300) & (events[:, FITC] < 2000) & (events[:, PE] >= 2000)
    assert np.array_equal(found, (events[:, FSC] >= 500) & in_quadrant & (events[:, TIME] < 1000))


def test_ratios_ellipses_and_complements(tmp_path, events):
    scatter = channel("FSC-A") + channel("SSC-A")
    parameters = 'transforms:A="1" transforms:B="0" transforms:C="0"'
    ratio = transformation("r", f"<transforms:fratio {parameters}>{scatter}</transforms:fratio>")
    of_ratio = '<gating:dimension gating:compensation-ref="uncompensated" gating:min="2">'
    of_ratio += '<data-type:new-dimension data-type:transformation-ref="r"/></gating:dimension>'
    row = '<gating:row><gating:entry data-type:value="{}"/><gating:entry data-type:value="{}"/></gating:row>'.format
    circle = [
        *(dimension(name, compensation_ref="uncompensated") for name in ("FSC-A", "SSC-A")),
        "<gating:mean>" + '<gating:coordinate data-type:value="500"/>' * 2 + "</gating:mean>",
        f"<gating:covarianceMatrix>{row(1, 0)}{row(0, 1)}</gating:covarianceMatrix>",
        '<gating:distanceSquare data-type:value="160000"/>',
    ]
    gates = [ml_gate("RectangleGate", "Flat", of_ratio), ml_gate("EllipsoidGate", "Round", *circle)]
    both = ml_gate("BooleanGate", "P", ml_operator("and", "Flat", "Round", negated=["Round"]))
    expected = (events[:, FSC] >= 2 * events[:, SSC]) & (np.hypot(*(events[:, [FSC, SSC]] - 500).T) > 400)
    assert np.array_equal(inside(tmp_path, "P", ratio, *gates, both), expected)


def test_cytobanks_populations_have_their_names_and_each_files_tailored_gates(tmp_path, events):
    def cut(key, number, name, bound, file=""):
        about = cytobank(name=name, gate_id=number, fcs_file_filename=file)
        return ml_gate("RectangleGate", key, about, dimension(name, compensation_ref="uncompensated", min=bound))

    parts = [
        cytobank(about="An export"),
        cut("G1", 1, "FSC-A", 500),
        cut("G2", 1, "FSC-A", 800, "b.fcs"),
        cut("G3", 2, "Time", 1200),
        ml_gate("BooleanGate", "S2", cytobank(name="Late"), ml_operator("and", "G1", "G3")),
        ml_gate("BooleanGate", "S1", cytobank(name="Large"), ml_operator("and", "G1", "G1")),
    ]
    write_events(tmp_path / "b.fcs")
    write_events(tmp_path / "b exported.fcs", keywords={"$FIL": "b.fcs"})
    for file, bound in {"a.fcs": 500, "b.fcs": 800, "b exported.fcs": 800}.items():
        expected = (events[:, FSC] >= bound) & (events[:, TIME] >= 1200)
        assert np.array_equal(inside(tmp_path, "Large/Late", *parts, file=file), expected)
    assert "No gate is tailored to a.fcs," in gate(tmp_path, ["a.fcs", "b.fcs"], "Late", "gates.xml").notes[-1]


def test_gates_that_are_each_others_parents_are_refused(tmp_path, events):
    pair = [ml_gate("RectangleGate", key, dimension("FSC-A", min=1), parent=other) for key, other in ("AB", "BA")]
    with pytest.raises(InputError, match="have no end"):
        inside(tmp_path, "A", *pair)
