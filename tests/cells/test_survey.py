from dataclasses import replace

import numpy as np
import pytest

from cells.made_files import METALS, panel_of, stained, survey, write_fcs
from vopo import InputError
from vopo.cells.survey import read_like_cohort
from vopo.project.panel import Marker

PANEL = panel_of(METALS)


@pytest.fixture
def cohort(tmp_path):
    def write(*layouts):
        return [
            write_fcs(tmp_path / f"s{seed}.fcs", stained(seed, markers=len(channels)), channels)
            for seed, channels in enumerate(layouts)
        ]

    return write


def columns(surveyed):
    return [file.reading.columns for file in surveyed.files.values()]


@pytest.mark.parametrize(
    ("label", "marker"),
    [
        *[
            (label, "CD45RA")
            for label in ("143Nd_CD45RA", "CD45RA (v)", "cd45-ra", "CD45RA-143 (v2)", "Nd143Di CD45RA")
        ],
        *[
            (label, "CD45RA")
            for label in ("CD45RA PE-Cy5.5", "BV421-CD45RA", "CD45RA (Alexa Fluor 700)", "CD45 RA FITC-A")
        ],
        ("CD45RA", "143Nd_CD45RA"),
        ("TCRγδ", "TCRgd"),
        ("116Cd_CD116", "CD116"),
        ("B220 APC/Fire 750", "B220"),
    ],
)
def test_a_marker_is_found_under_any_spelling(cohort, label, marker):
    paths = cohort({"Nd145Di": "CD45", "Nd143Di": label, "Nd146Di": "CD4"})
    assert columns(survey(paths, [Marker("elsewhere", marker, "type")])) == [[1]]


@pytest.mark.parametrize("label", ["CD45", "CD4 CD8", "CD40", "CD14", ""])
def test_a_channel_that_holds_another_marker_in_one_file_is_an_error(cohort, label):
    paths = cohort(METALS, {"Nd143Di": "CD3", "Nd145Di": label})
    with pytest.raises(InputError, match=r"s1\.fcs: no channel holds the marker CD4: Nd145Di"):
        survey(paths, PANEL[:2])


def test_cd4_never_matches_cd45_even_if_every_file_has_it_there(cohort):
    with pytest.raises(InputError, match='Nd145Di holds "CD45"'):
        survey(cohort({"Nd143Di": "CD3", "Nd145Di": "CD45"}), PANEL[:2])


def test_a_missing_marker_is_told_with_its_nearest_and_mended_by_an_alias(cohort):
    paths = cohort(METALS, {"Nd143Di": "CD3", "Gd160Di": "CD4v4"})
    with pytest.raises(InputError, match=r'The nearest is "CD4v4" \(Gd160Di\)'):
        survey(paths, PANEL[:2])
    assert columns(survey(paths, [replace(PANEL[1], aliases=("CD4v4",))])) == [[1], [1]]


def test_markers_are_followed_through_any_order_and_to_other_channels(cohort):
    moved = {"Nd143Di": "CD4", "Gd160Di": "CD45", "Nd145Di": "CD3"}
    surveyed = survey(cohort(METALS, dict(reversed(METALS.items())), moved), PANEL)
    assert columns(surveyed) == [[0, 1, 2], [2, 1, 0], [2, 0, 1]]
    (note,) = surveyed.notes
    assert "s2.fcs" in note and "CD45 from In115Di to Gd160Di" in note


def test_a_moved_marker_keeps_its_kind_of_pulse_and_is_not_guessed_among_two(cohort):
    panel = [Marker("FL1-A", "CD3", "type", 100)]
    assert columns(survey(cohort({"FL2-H": "CD3", "FL2-A": "CD3"}), panel)) == [[1]]
    with pytest.raises(InputError, match="FL2-A and FL3-A each hold CD3"):
        survey(cohort({"FL2-A": "CD3", "FL3-A": "CD3"}), panel)


def test_a_renamed_marker_matches_by_channel_and_holds_new_files_to_the_cohorts_label(cohort):
    same, other = cohort({"Nd143Di": "CD197", "Nd145Di": "CD4"}, {"Nd143Di": "CXCR3", "Nd145Di": "CD4"})
    surveyed = survey([same], [Marker("Nd143Di", "CCR7", "type")])
    settings = surveyed.settings
    assert read_like_cohort(same, surveyed.panel, **settings).columns == [0]
    with pytest.raises(InputError, match='holds "CXCR3"'):
        read_like_cohort(other, surveyed.panel, **settings)
    with pytest.raises(InputError, match="no channel holds the marker CCR7"):
        survey([same, other], [Marker("Nd143Di", "CCR7", "type")])


def test_a_file_that_names_no_marker_matches_by_channel_and_says_so(cohort):
    surveyed = survey(cohort(METALS, dict.fromkeys(reversed(METALS), "")), PANEL)
    assert columns(surveyed) == [[0, 1, 2], [2, 1, 0]]
    assert "No markers are named in s1.fcs" in surveyed.notes[0]


def test_a_row_named_for_its_channel_is_refused_where_the_files_disagree_on_what_that_holds(cohort):
    with pytest.raises(InputError, match='FL1-A holds "CD19"'):
        survey(cohort({"FL1-A": "CD3"}, {"FL1-A": "CD19"}), [Marker("FL1-A", "FL1-A", "type", 100)])


def test_a_gate_on_one_measurement_of_scatter_never_takes_another(cohort):
    panel = [Marker("FL1-A", "CD3", "type", 100), Marker("FSC-A", "FSC-A", "ignore")]
    paths = cohort({"FL1-A": "CD3", "FSC-A": ""}, {"FL1-A": "CD3", "FSC-H": ""})
    with pytest.raises(InputError, match="no channel holds the marker FSC-A"):
        survey(paths, panel, gates={"FSC-A": {"above": 0}})


def test_two_markers_cannot_share_a_channel(cohort):
    with pytest.raises(InputError, match="CD3 and T cells are both its channel Nd143Di"):
        survey(cohort(METALS), [*PANEL, Marker("Nd143Di", "T cells", "type")])


def test_every_problem_is_told_at_once_and_like_ones_together(cohort, tmp_path):
    lacking = {"Nd143Di": "CD3", "Nd145Di": "CD4"}
    paths = cohort(METALS, METALS, lacking, lacking)
    paths[1].write_bytes(paths[1].read_bytes()[:-100])
    paths += [tmp_path / "absent.fcs", write_fcs(tmp_path / "blank.fcs", np.empty((0, 3)), METALS)]
    with pytest.raises(InputError) as raised:
        survey(paths, PANEL)
    causes = [
        "s1.fcs: it is truncated",
        "absent.fcs: there is no such",
        "blank.fcs: it has no events",
        "s2.fcs, s3.fcs",
    ]
    assert all(cause in problem for cause, problem in zip(causes, raised.value.problems, strict=True))


def test_identical_events_are_refused_under_any_header_but_an_identical_start_is_not(tmp_path):
    values = stained()
    first = write_fcs(tmp_path / "a.fcs", values, METALS)
    with pytest.raises(InputError, match="a, b hold identical events"):
        survey([first, write_fcs(tmp_path / "b.fcs", values, METALS, {"$FIL": "b"}, order="big")], PANEL)
    values[-1] += 1
    assert len(survey([first, write_fcs(tmp_path / "b.fcs", values, METALS)], PANEL).files) == 2
