"""Members are compared with inequalities worked by hand."""

import numpy as np
import pytest

from cells.made_files import spillover_keyword, write_fcs
from vopo.cells.events import read_header
from vopo.errors import InputError
from vopo.workspaces import counting, document, engine
from workspaces.made_workspaces import (
    CD8,
    CHANNELS,
    FITC,
    FSC,
    PE,
    SSC,
    TIME,
    axis,
    boolean,
    dimension,
    events_of,
    gate,
    members,
    polygon,
    population,
    rectangle,
    sample,
    spillover,
    vertices,
    write_events,
    write_flowjo,
)

LARGE = rectangle("FSC-A", min=500)
DYES = ["FITC-A", "PE-A"]
SPILL = [[1, 0.4], [0.1, 1]]


@pytest.fixture
def events(tmp_path):
    return write_events(tmp_path / "a.fcs")


def one_gate(folder, shape, count=-1, **options):
    write_flowjo(folder / "gates.wsp", sample("a.fcs", population("P", shape, count=count), **options))
    return members(folder, "P")


def test_a_population_lies_within_each_gate_above_it(tmp_path, events, monkeypatch):
    monkeypatch.setattr(engine, "_EVENTS_AT_ONCE", 500)
    monkeypatch.setattr("vopo.cells.fcs.BLOCK_VALUES", 1000)
    triangle = polygon("FSC-A", "SSC-A", [(0, 0), (1000, 0), (0, 1000)])
    dim = population("CD8lo/-", rectangle("530_30-A", inside=0, min=900))
    write_flowjo(tmp_path / "gates.wsp", sample("a.fcs", population("Cells", triangle, dim)))
    expected = (events[:, FSC] + events[:, SSC] < 1000) & (events[:, CD8] < 900)
    found = gate(tmp_path, ["a.fcs"], "CD8lo/-").selections["a.fcs"].population
    header = read_header(tmp_path / "a.fcs")
    assert np.array_equal(found.members(header), expected)
    assert np.array_equal(found.members(header, np.arange(5, 2000, 7)), expected[5::7])


def test_a_polygons_edges_are_straight_on_the_compensated_parameters_own_axes(tmp_path, events):
    axes = "".join(
        axis("linear", dye, minRange=0, maxRange=1e5) + axis("log", f"Comp-{dye}", offset=1, decades=7) for dye in DYES
    )
    shape = polygon("Comp-FITC-A", "Comp-PE-A", [(2, 2), (1e6, 2), (2, 1e6)])
    x, y = np.linalg.solve(np.transpose(SPILL), events[:, [FITC, PE]].T)
    expected = (x > 2) & (y > 2) & (x * y < 2e6)
    assert np.array_equal(one_gate(tmp_path, shape, axes=axes, matrix=spillover(DYES, SPILL)), expected)


def test_a_gate_on_an_uncompensated_parameter_stays_uncompensated(tmp_path, events):
    found = one_gate(tmp_path, rectangle("PE-A", min=1000), matrix=spillover(DYES, SPILL))
    assert np.array_equal(found, events[:, PE] >= 1000)


def test_a_spectral_matrix_unmixes_by_least_squares(tmp_path, events):
    spectra = [[1, 0.3, 0.5], [0.2, 1, 0.7]]
    found = one_gate(tmp_path, rectangle("Comp-PE-A", min=800), matrix=spillover([*DYES, "530_30-A"], spectra))
    abundances = np.linalg.lstsq(np.transpose(spectra), events[:, [FITC, PE, CD8]].T)[0]
    assert np.array_equal(found, abundances[1] >= 800)


def test_a_rectangle_that_passes_the_end_of_a_biex_axis_keeps_the_brightest_events(tmp_path, events):
    short = axis("biex", "PE-A", length=256, maxRange=10_000, neg=0, width=-10, pos=3)
    assert events[:, PE].max() > 10_000
    assert np.array_equal(one_gate(tmp_path, rectangle("PE-A", min=500, max=1e9), axes=short), events[:, PE] >= 500)


def test_an_ellipse_is_placed_on_axes_that_begin_below_zero(tmp_path, events):
    axes = "".join(axis("linear", name, minRange=-280, maxRange=1000) for name in ("FSC-A", "SSC-A"))
    foci = f"<gating:foci>{vertices([(116, 156), (196, 156)])}</gating:foci>"
    edge = f"<gating:edge>{vertices([(106, 156), (206, 156), (156, 126), (156, 186)])}</gating:edge>"
    shape = f"<gating:EllipsoidGate>{dimension('FSC-A')}{dimension('SSC-A')}{foci}{edge}</gating:EllipsoidGate>"
    # a step of the 256 on the screen is 5 units
    expected = np.hypot((events[:, FSC] - 500) / 250, (events[:, SSC] - 500) / 150) < 1
    assert (one_gate(tmp_path, shape, axes=axes) != expected).sum() <= 1


def test_time_is_on_flowjos_own_scale(tmp_path):
    events = write_events(tmp_path / "a.fcs", keywords={"$TIMESTEP": 0.01})
    clock = axis("linear", "Time", 'gain="0.25"', minRange=0, maxRange=500)
    assert np.array_equal(one_gate(tmp_path, rectangle("Time", max=100), axes=clock), events[:, TIME] < 400)


def test_events_that_are_not_numbers_are_outside(tmp_path):
    events = events_of()
    events[:3, PE] = [np.nan, -np.inf, np.nan]
    write_fcs(tmp_path / "a.fcs", events, CHANNELS)
    logicle = axis("logicle", "PE-A", T=262144, W=0.5, M=4.5, A=0)
    assert np.array_equal(one_gate(tmp_path, rectangle("PE-A", min=-500), axes=logicle), events[:, PE] >= -500)


def test_boolean_gates_combine_populations_within_their_parent(tmp_path, events):
    parts = [population("A", rectangle("FITC-A", min=1000)), population("B", rectangle("PE-A", min=1000))]
    both = ("Large/A", "Large/B")
    combined = [boolean("OrNode", "or", *both), boolean("AndNode", "and", *both), boolean("NotNode", "not", "Large/or")]
    write_flowjo(tmp_path / "gates.wsp", sample("a.fcs", population("Large", LARGE, *combined, *parts)))
    a, b = (events[:, [FITC, PE]] >= 1000).T
    for name, expected in {"and": a & b, "or": a | b, "not": ~a & ~b}.items():
        assert np.array_equal(members(tmp_path, name), expected & (events[:, FSC] >= 500))


def test_each_file_has_its_own_gates_though_moved_or_renamed(tmp_path):
    acquired = {"$BTIM": "10:01:02", "$DATE": "01-JAN-2024", "$TOT": 2000}
    bounds = {"day 1/é a.fcs": 200, "day 2/é a.fcs": 400, "renamed.fcs": 600}
    write_flowjo(
        tmp_path / "gates.wsp",
        sample("day 2/É A.FCS", population("P", rectangle("FSC-A", min=400))),
        sample("day 1/É A.FCS", population("P", rectangle("FSC-A", min=200))),
        sample("tube 7.fcs", population("P", rectangle("FSC-A", min=600)), keywords=acquired),
    )
    for name, bound in bounds.items():
        events = write_events(tmp_path / name, keywords=acquired if name == "renamed.fcs" else None)
        assert np.array_equal(members(tmp_path, "P", name), events[:, FSC] >= bound)
    for name, complaint in {"day 3/é a.fcs": "could be any of", "other.fcs": "is not a sample of"}.items():
        write_events(tmp_path / name)
        with pytest.raises(InputError, match=complaint):
            members(tmp_path, "P", name)


def test_a_population_is_named_by_any_ending_of_its_path_that_is_its_alone(tmp_path, events):
    live = population("Live cells", rectangle("PE-A", max=1000))
    trees = [population("Large", LARGE, live), population("Small", rectangle("FSC-A", max=500), live)]
    write_flowjo(tmp_path / "gates.wsp", sample("a.fcs", *trees))
    for name in ("Small/Live cells", "/Small/Live cells", "small / live CELLS "):
        assert np.array_equal(members(tmp_path, name), (events[:, FSC] < 500) & (events[:, PE] < 1000))
    with pytest.raises(InputError, match="one of Large/Live cells, Small/Live cells"):
        members(tmp_path, "Live cells")
    with pytest.raises(InputError, match='Did you mean "Large"'):
        members(tmp_path, "Lrage")


def test_a_count_may_differ_from_flowjos_by_an_edge_but_no_more(tmp_path, events):
    count = int((events[:, FSC] >= 500).sum())
    assert one_gate(tmp_path, LARGE, count=count + 15).sum() == count
    with pytest.raises(InputError, match=rf'a\.fcs: the gate "P" holds {count:,} events, where FlowJo counted 900'):
        one_gate(tmp_path, LARGE, count=900)
    with pytest.raises(InputError, match="has 2,000 events, and had 50,000 when it was gated"):
        one_gate(tmp_path, LARGE, events=50_000)


def test_a_file_that_the_check_passes_over_is_held_to_its_counts_when_read(tmp_path, events, monkeypatch):
    monkeypatch.setattr(counting, "EVENTS_TO_CHECK", 1)
    write_events(tmp_path / "b.fcs")
    wrong = sample("b.fcs", population("Large", LARGE, population("P", rectangle("PE-A", min=0)), count=10))
    write_flowjo(tmp_path / "gates.wsp", sample("a.fcs", population("P", LARGE)), wrong)
    cohort = gate(tmp_path, ["a.fcs", "b.fcs"], "P")
    with pytest.raises(InputError, match=r"b\.fcs: the gate on FSC-A holds .* counted 10\."):
        cohort.selections["b.fcs"].population.members(read_header(tmp_path / "b.fcs"))


@pytest.mark.parametrize(
    ("node", "options", "cause"),
    [
        (population("P", f"<gating:CurlyQuad>{dimension('PE-A')}</gating:CurlyQuad>"), {}, "kind CurlyQuad"),
        (population("P", rectangle("PE-A", min=1)), {"axes": axis("miltenyi", "PE-A")}, "miltenyi axis"),
        (population("P", rectangle("PE-A", min=1)), {"axes": axis("logicle", "PE-A", T=0, M=4)}, "impossible"),
        (population("P", rectangle("PE-A", min=1)), {"axes": axis("biex", "PE-A", length=9)}, "FlowKit cannot"),
        (population("P", rectangle("PE-A", min="NaN")), {}, "not a number"),
        (population("P", rectangle("tSNE_1", min=1)), {}, "no channel tSNE_1"),
        (population("P", polygon("FSC-A", "SSC-A", [(1, 2)] * 3000)), {}, "limit of 2,000 vertices"),
        (population("P", ""), {}, "does not hold its definition"),
        (population("P", rectangle("Comp-FITC-A", min=1)), {"matrix": spillover(DYES, [[1, 0]], "WLS")}, "WLS"),
        (boolean("NotNode", "P", "Gone"), {}, "Gone, which is missing"),
        (boolean("NotNode", "P", "P"), {}, "by way of itself"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_gate_that_cannot_be_reproduced_stops_only_what_needs_it(tmp_path, events, node, options, cause):
    write_flowjo(tmp_path / "gates.wsp", sample("a.fcs", node, population("Large", LARGE), **options))
    with pytest.raises(InputError, match=rf"a\.fcs: .*{cause}"):
        members(tmp_path, "P")
    assert np.array_equal(members(tmp_path, "Large"), events[:, FSC] >= 500)


def test_only_a_matrix_that_was_edited_in_the_workspace_replaces_the_files_own(tmp_path):
    write_events(tmp_path / "a.fcs", keywords={"$SPILLOVER": spillover_keyword(DYES, SPILL)})

    def compensation(matrix, **settings):
        write_flowjo(tmp_path / "gates.wsp", sample("a.fcs", population("P", LARGE), matrix=spillover(DYES, matrix)))
        return gate(tmp_path, ["a.fcs"], "P", **settings).selections["a.fcs"].compensation

    edited = [[1, 0.35], [0.1, 1]]
    assert compensation(SPILL) is None
    assert compensation(edited) == ([FITC, PE], edited)
    assert compensation(edited, compensate="own") is None


_LAUGHS = "".join(f'<!ENTITY a{n + 1} "{f"&a{n};" * 10}">' for n in range(10))


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (lambda: "", "not XML"),
        (lambda: "PK\3\4", "must be unpacked"),
        (lambda: "<Workspace><SampleList><Sample>", "not XML"),
        (lambda: "<bdfacs/>", "neither a FlowJo 10 workspace nor"),
        (lambda: '<Workspace flowJoVersion="9.9"/>', "FlowJo 9.9"),
        (lambda: "<Workspace><SampleList/></Workspace>", "no sample in it has a gate"),
        (lambda: '<!DOCTYPE W [<!ENTITY x SYSTEM "a.fcs">]><Workspace>&x;</Workspace>', "DOCTYPE"),
        (lambda: f'<!DOCTYPE W [<!ENTITY a0 "ha">{_LAUGHS}]><Workspace a="&a10;"/>', "DOCTYPE|not XML"),
        (lambda: "<Workspace>" + "<a>" * 5000, "not XML"),
        (lambda: "<Workspace>" + "<a/>" * 20_000, "limit of 10,000 XML elements"),
        (lambda: "<Workspace><!--" + " " * 12_000_000, "without an XML element|not XML"),
    ],
)
def test_what_is_no_workspace_is_refused_with_its_cause(tmp_path, events, monkeypatch, content, complaint):
    monkeypatch.setattr(document, "MOST_HELD", 10_000)
    (tmp_path / "gates.wsp").write_text(content())
    with pytest.raises(InputError, match=rf"(?s)gates\.wsp: .*({complaint})"):
        members(tmp_path, "P")


def test_a_huge_file_is_refused_unread(tmp_path, events):
    with (tmp_path / "gates.wsp").open("wb") as stream:
        stream.truncate(2**30)
    with pytest.raises(InputError, match="limit of 500 megabytes"):
        members(tmp_path, "P")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "iso-8859-1"])
def test_a_workspace_is_read_in_the_encoding_that_it_declares(tmp_path, events, encoding):
    path = write_flowjo(tmp_path / "gates.wsp", sample("a.fcs", population("Größe", LARGE)))
    text = path.read_text(encoding="utf-8").replace("UTF-8", encoding.removesuffix("-sig")).replace("><", ">\r\n<")
    path.write_bytes(text.encode(encoding))
    assert np.array_equal(members(tmp_path, "größe"), events[:, FSC] >= 500)
