"""Channels as instruments and programs name them. All values are simulated."""

import itertools

import numpy as np
import pytest

from cells.made_files import DYES, METALS, panel_of, stained, survey, write_fcs
from vopo import InputError
from vopo.cells.draft import draft_panel
from vopo.cells.header import Channel
from vopo.cells.kinds import Kind, kind_of
from vopo.cells.names import marker_of
from vopo.project.panel import used_markers


def unlabelled(*names):
    return dict.fromkeys(names, "")


def used(paths):
    """The draft's markers. The draft must also pass the check."""
    draft = draft_panel(paths)
    survey(paths, draft.panel, transform=draft.transform)
    return [row.marker for row in used_markers(draft.panel)]


def with_columns(folder, channels, added, make):
    """Six files of stains, and the `added` channels with the values of `make(file, random)`."""
    return [
        write_fcs(
            folder / f"s{file}.fcs",
            np.c_[stained(file, markers=len(channels)), make(file, np.random.default_rng(file + 100))],
            channels | added,
        )
        for file in range(6)
    ]


@pytest.mark.parametrize(
    ("name", "label", "marker"),
    [
        ("BV421-A", "CD4 : BV421 - Area", "CD4"),
        ("PE-A", "CD8 PE-AREA", "CD8"),
        ("APC-A", "APC - Area", ""),
        ("FL2-A", "FITC-A-Compensated", ""),
        ("405CH7-A", "", ""),
        ("FITC-A", "CD3-A", "CD3"),
        ("PE-A", "HLA-A", "HLA-A"),
        ("PE-A", "HLA-DR-A", "HLA-DR"),
        ("PE-A", "Siglec-H", "Siglec-H"),
        ("PE-A", "I-A/I-E", "I-A/I-E"),
        ("UV1 (375)-T", "", ""),
        ("PerCP-eFluor 710*-A", "", ""),
        ("FL4-A", "Violet610-A", ""),
        ("FL9-A", "V450-PB-A", ""),
        ("FL10-A", "R712-APCA700-A", ""),
        ("FL1-A", "IFN-g B525-FITC-A", "IFN-g"),
        ("FL3-A", "CD8 Y763-PC7-A", "CD8"),
        ("FL3-A", "CD45 KO525-A", "CD45"),
        ("FL5-Log_Height", "FL5 CD25", "CD25"),
        ("FL4-Height", "355-448/59", ""),
        ("FL 6 Log", "Violet 1", ""),
        ("*530/40[488]", "", ""),
        ("E  561/532  586/15", "", ""),
        ("530/40 (488)", "CD3", "CD3"),
        ("CD90 PE (R-phycoerythrin)-A", "", "CD90"),
        ("CD56 (BV) 650-A", "", "CD56"),
        ("Alexa 700 CD3-A", "", "CD3"),
        ("BL1-A", "CD3-BL1-A", "CD3"),
        ("FL7-A", "B1-A", ""),
        ("cFluor BYG710-A", "", ""),
        ("Spark NIR 685-A", "", ""),
        ("NovaFluor Blue 610-70S-A", "", ""),
        ("DAPI-A", "CD4 DAPI-A", "CD4"),
        *[("Alexa Fluor 647-A", name, name) for name in ("GL7", "B220", "B7-H3", "V2 TCR", "F4/80", "4-1BB", "2B4")],
        *[("APC-A", name, name) for name in ("pSTAT1 Y701", "Ag85 tetramer", "Ter119", "Ly108", "33D1", "CD303/304")],
        ("GL7", "", "GL7"),
        ("PE-A", "CAR-T", "CAR-T"),
        ("FL3-A", "CD3 Y585-A", "CD3"),
        ("Mo95Di", "95Mo_CD45", "CD45"),
        ("X89Y_CD45", "", "CD45"),
        ("CD3_asinh", "", "CD3"),
    ],
)
def test_a_marker_is_what_the_label_says_beside_dye_detector_and_pulse(name, label, marker):
    assert marker_of(Channel(name, label)) == marker


@pytest.mark.parametrize(
    ("name", "label", "kind"),
    [
        ("7-AAD-A", "CD69", Kind.STAIN),
        ("DAPI-A", "TdT", Kind.STAIN),
        ("Eu151Di", "151Eu_CD123_EQbeads", Kind.STAIN),
        ("I127Di", "127I_IdU", Kind.STAIN),
        *[
            ("PE-A", label, Kind.STAIN)
            for label in ("HLA-BC", "Clusterin", "DNA-PKcs", "DNAM-1", "SSEA-4", "LIN28", "BCL2", "TIM-3", "CD16/32")
        ],
        ("DAPI-A", "", Kind.VIABILITY),
        ("LiveDeadFixableAqua-A", "", Kind.VIABILITY),
        ("AF Index", "", Kind.AUTOFLUORESCENCE),
        ("BV510-A", "Aqua", Kind.VIABILITY),
        ("FL6-A", "Live_Dead : 7-AAD - Area", Kind.VIABILITY),
        ("Pt198Di", "198Pt_Cisplatin", Kind.VIABILITY),
        ("Ir191Di", "191Ir", Kind.DNA),
        ("Ce140Di", "140Ce", Kind.BEADS),
        ("Ho165Di", "165Ho_Bead", Kind.BEADS),
        ("Event_length", "", Kind.EVENT_LENGTH),
        ("Residual", "", Kind.GAUSSIAN),
        ("Time 2", "", Kind.TIME),
        ("VSSC1-A", "", Kind.SCATTER),
        ("FSC 488/10-A", "size", Kind.SCATTER),
        ("Size (FSC)", "", Kind.IMAGE),
        ("Total Intensity (CD45 PE*)", "", Kind.IMAGE),
        ("BV510-A", "Dump", Kind.DUMP),
        ("FITC-A", "Lin", Kind.DUMP),
        ("FITC-A", "CD3/CD14/CD19", Kind.DUMP),
        ("AF-A", "", Kind.AUTOFLUORESCENCE),
        ("[AF color 2]-A", "[AF color 2] - Area", Kind.AUTOFLUORESCENCE),
        ("ArAr80Di", "80ArAr", Kind.BACKGROUND),
        ("Xe131Di", "131Xe_Xenon", Kind.BACKGROUND),
        ("Pd104Di", "104Pd", Kind.BARCODE),
        ("Cd110Di", "CD45_barcode", Kind.BARCODE),
    ],
)
def test_a_channels_kind_is_told_by_its_label_before_its_detectors_name(name, label, kind):
    assert kind_of(Channel(name, label)) is kind


DETECTORS = [f"{laser}{n} ({400 + 15 * n})-{measure}" for laser in ("UV", "YG") for n in (1, 2) for measure in "AHT"]
LAYOUTS = {
    "FACSDiscover": (
        unlabelled(*DETECTORS, "Delta CoM (SSC (Imaging)/FSC)", "Saturated", "DropId", "Autofluorescence-A")
        | {name: f"{marker}-A" for name, marker in DYES.items()},
        ["CD3", "CD4", "CD45"],
    ),
    "unmixed, with no markers named": (unlabelled(*DETECTORS, *DYES), list(DYES)),
    "Influx": (
        {star + name: label for name, label in [("530/40 (488)", "CD3"), ("670/30 (640)", "CD8")] for star in ("", "*")}
        | unlabelled("Drop Phase", "Trigger Pulse Width"),
        ["CD3", "CD8"],
    ),
    "CytoFLEX": (
        {"FL1-H": "FITC-H", "FL1-A": "FITC-A", "FL2-A": "Violet610-A", "FL3-A": "GFP-A", "FL4-A": "mCherry-A"},
        ["FL1-A", "FL2-A", "GFP", "mCherry"],
    ),
    "ZE5": (unlabelled("TLSW", "Event Info", "FSC 488/10-A", "FITC IgA-A", "BV650 HLA-DR-A"), ["IgA", "HLA-DR"]),
    "columns that programs add": (DYES | unlabelled("GoodVsBad", "QCscore", "Pseudo 7", "File"), list(DYES.values())),
    "a marker added beside the metals": (METALS | unlabelled("CD19", "distance"), [*METALS.values(), "CD19"]),
    "markers alone": (unlabelled("TdT", "MPO", "GL7", "HLA-A", "Area", "centroid-0"), ["TdT", "MPO", "GL7", "HLA-A"]),
    "metals alone": (unlabelled("Nd143Di", "Nd145Di", "Sr88Di", "Pb208Di", "Ir193Di"), ["Nd143Di", "Nd145Di"]),
    "viability named once": ({"FL1-A": "Viability", "FL1-H": "", "FL2-A": "", "FL3-A": ""}, ["FL2-A", "FL3-A"]),
}


@pytest.mark.parametrize("instrument", LAYOUTS)
def test_a_draft_uses_each_stain_once_and_nothing_else(tmp_path, instrument):
    channels, expected = LAYOUTS[instrument]
    assert used([write_fcs(tmp_path / "a.fcs", stained(markers=len(channels)), channels)]) == expected


def test_a_type_that_the_file_states_is_believed(tmp_path):
    path = write_fcs(tmp_path / "a.fcs", stained(), unlabelled("V1-A", "V2-A", "V3-A"), {"$P1TYPE": "Side Scatter"})
    assert used([path]) == ["V2-A", "V3-A"]


@pytest.mark.parametrize(
    ("make", "kind"),
    [
        (lambda file, random: np.full(300, file), Kind.CONSTANT),
        (lambda file, random: random.normal(file, 0.1, 300), Kind.SAMPLE_CODE),
        (lambda file, random: random.normal(10_000 * (file % 2), 20, 300), Kind.SAMPLE_CODE),
        (lambda file, random: np.arange(300) + file, Kind.RECORD),
        (lambda file, random: random.integers(1, 20, 300), Kind.ANALYSIS),
    ],
)
def test_values_give_away_a_column_whose_name_does_not(tmp_path, make, kind):
    paths = with_columns(tmp_path, unlabelled("CD3", "TdT"), unlabelled("Kohorte"), make)
    assert list(draft_panel(paths).kinds.values()) == [Kind.STAIN, Kind.STAIN, kind]


def tagged(codes, channels):
    def make(file, random):
        values = random.normal(0, 50, (300, channels))
        values[:, codes[file]] = random.lognormal(9, 0.4, (300, len(codes[file])))
        return values

    return make


PAIRS = [list(pair) for pair in itertools.combinations(range(4), 2)]
ONE_EACH = [[0], [1], [2], [3], [0], [1]]


@pytest.mark.parametrize(
    ("added", "codes"),
    [
        ({f"Cd{mass}Di": f"CD45_{mass}" for mass in (106, 110, 111, 112, 114)}, PAIRS),
        ({f"{metal}Di": "CD45" for metal in ("Y89", "Pr141", "Bi209", "Pt198")}, ONE_EACH),
        ({f"Pt{mass}Di": f"b2m-{n}" for n, mass in enumerate((194, 195, 196, 198))}, ONE_EACH),
        (
            {
                f"Te{mass}Di": name
                for mass, name in zip((122, 124, 126, 128), ["eins", "zwei", "drei", "vier"], strict=True)
            },
            PAIRS,
        ),
    ],
)
def test_barcodes_are_known_by_their_values_and_the_real_cd45_stays(tmp_path, added, codes):
    stains = {"Nd143Di": "CD3", "Sm154Di": "CD45"}
    assert used(with_columns(tmp_path, stains, added, tagged(codes, len(added)))) == ["CD3", "CD45"]


@pytest.mark.parametrize(
    ("markers", "codes"),
    [
        (["CD34", "CD10", "CD33", "CD7"], PAIRS),
        (["TdT", "MPO", "PAX5", "Lysozyme"], ONE_EACH),
        (["pSTAT1", "pSTAT3", "pSTAT5", "pS6"], PAIRS),
    ],
    ids=["leukaemias", "leukaemias, without CD numbers", "stimulations"],
)
@pytest.mark.parametrize("names", [["Cd111Di", "Nd150Di", "Eu151Di", "Sm152Di"], None])
def test_a_stain_on_all_cells_of_some_samples_and_none_of_others_stays(tmp_path, markers, codes, names):
    stains = METALS if names else unlabelled(*METALS.values())
    paths = with_columns(tmp_path, stains, dict(zip(names or markers, markers, strict=True)), tagged(codes, 4))
    assert used(paths) == [*METALS.values(), *markers]


def test_the_check_stops_at_a_used_channel_that_is_constant_within_files(tmp_path):
    added = {"Gd160Di": "CD14"}
    paths = with_columns(tmp_path, METALS, added, lambda file, random: np.full(300, file))
    with pytest.raises(InputError, match=r"CD14 has the same value in every event of s0\.fcs"):
        survey(paths, panel_of(METALS | added))


@pytest.mark.parametrize(("events", "zeros", "stops"), [(2000, 2000, True), (2000, 1500, False), (100, 100, False)])
def test_a_marker_filled_with_zeros_in_one_file_is_told_from_a_rare_one(tmp_path, events, zeros, stops):
    values = stained(1, events)
    values[:zeros, 1] = 0
    paths = [write_fcs(tmp_path / "a.fcs", stained(), METALS), write_fcs(tmp_path / "b.fcs", values, METALS)]
    assert ("CD4" not in used(paths)) == stops
    if stops:
        with pytest.raises(InputError, match=r"CD4 has the same value in every event of b\.fcs.*leave those files out"):
            survey(paths, panel_of(METALS))


def test_a_marker_in_two_channels_of_some_files_is_not_reported_as_absent(tmp_path):
    layouts = [DYES, DYES, {"BV421-A": "CD3", "BV510-A": "CD3", "PE-A": "CD4", "APC-A": "CD45"}]
    paths = [write_fcs(tmp_path / f"s{n}.fcs", stained(n, markers=len(each)), each) for n, each in enumerate(layouts)]
    assert any("BV421-A and BV510-A each hold it in s2.fcs" in note for note in draft_panel(paths).notes)


def test_real_files_with_hard_panels_get_the_right_draft(shared_data):
    def drafted(name):
        draft = draft_panel([shared_data / "panels" / name])
        return draft, {row.channel: row for row in used_markers(draft.panel)}

    draft, rows = drafted("peacoqc_comp_trans.fcs")
    assert (draft.transform, len(rows)) == ("none", 13)
    assert not rows.keys() & {"B710-A", "V705-A", "V655-A", "V605-A", "V565-A"}
    draft, rows = drafted("bd_influx.fcs")
    assert rows["*B  488  530/30"].marker == "GFP"
    assert all("/" in channel and channel.startswith("*") and "SSC" not in channel for channel in rows)
    assert any(note.startswith("Fluorescence") for note in draft.notes)
    assert list(drafted("bd_facscalibur.B08")[1]) == ["FL1-H", "FL2-H", "FL3-H", "FL4-H"]
