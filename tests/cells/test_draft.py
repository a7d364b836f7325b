from dataclasses import replace

import numpy as np
import pytest

from cells.made_files import DYES, METALS, spillover_keyword, stained, survey, write_fcs
from vopo import InputError
from vopo.cells.cofactors import estimate_cofactor
from vopo.cells.draft import draft_panel
from vopo.project.panel import read_panel, used_markers, write_panel


def roles(tmp_path, channels):
    """The used markers of the draft for such a file, which must pass the check once it is written and read back."""
    path = write_fcs(tmp_path / "a.fcs", stained(markers=len(channels)), channels)
    write_panel(tmp_path / "panel.tsv", draft_panel([path]).panel)
    panel = read_panel(tmp_path / "panel.tsv")
    surveyed, used = survey([path], panel), used_markers(panel)
    assert [list(channels)[column] for column in surveyed.files["a"].reading.columns] == [row.channel for row in used]
    return {row.channel: (row.marker, row.role) for row in used}


def test_a_mass_cytometry_draft_uses_only_the_stains(tmp_path):
    channels = dict.fromkeys(["Time", "Event_length", "Center", "Offset", "Width", "Residual", "Xe131Di"], "")
    channels |= dict.fromkeys(["tSNE1", "UMAP_2", "FlowSOM_cluster_id", "FileNum"], "")
    channels |= {"Ce140Di": "140Ce_EQ_Bead", "Ir191Di": "191Ir_DNA1", "Pt195Di": "195Pt_Cisplatin", "Pd102Di": "BC1"}
    channels |= {"Gd157Di": "157Gd", "Dy161Di": "161Dy_empty", "Nd143Di": "143Nd_CD45RA", "Nd144Di": "144Nd_DNAM-1"}
    channels |= {"Nd150Di": "pSTAT5 (v)", "Sm152Di": "152Sm_Ki-67", "Eu153Di": "PD-1", "Gd155Di": "IFNγ"}
    channels |= {"Gd156Di": "IL-7Ra", "Gd158Di": "perforin", "Tb159Di": "p-ERK1/2"}
    assert dict(roles(tmp_path, channels).values()) == {
        **dict.fromkeys(["CD45RA", "DNAM-1", "PD-1", "IL-7Ra", "perforin"], "type"),
        **dict.fromkeys(["pSTAT5", "Ki-67", "IFNγ", "p-ERK1/2"], "state"),
    }


def test_a_fluorescence_draft_uses_one_measurement_of_each_stain(tmp_path):
    channels = dict.fromkeys(["FSC-A", "SSC-B-H", "Time", "BV605-A"], "")
    channels |= {"FITC-H": "CD3", "FITC-A": "CD3", "FITC-W": "CD3", "FL2-H": "CD4 PE", "FL2-A": ""}
    channels |= {"APC-A": "Zombie NIR", "B710-A": "CD8", "V450-A": "CD8", "CD19 BUV395-A": "", "PE-Cy7-A": "HLA-A"}
    assert {channel: marker for channel, (marker, _) in roles(tmp_path, channels).items()} == {
        "FITC-A": "CD3",
        "FL2-H": "CD4",
        "B710-A": "CD8 (B710-A)",
        "V450-A": "CD8 (V450-A)",
        "CD19 BUV395-A": "CD19",
        "PE-Cy7-A": "HLA-A",
    }


def test_a_file_without_labels_keeps_its_detectors(tmp_path):
    assert list(roles(tmp_path, dict.fromkeys(["FSC-H", "FL1-H", "FL2-H", "FL2-W"], ""))) == ["FL1-H", "FL2-H"]


def test_a_marker_that_some_files_lack_is_ignored_with_a_note(tmp_path):
    layouts = [METALS, METALS, METALS | {"Nd143Di": "CD3+CD10"}]
    paths = [write_fcs(tmp_path / f"s{seed}.fcs", stained(seed), layout) for seed, layout in enumerate(layouts)]
    draft = draft_panel(paths)
    assert [row.marker for row in used_markers(draft.panel)] == ["CD4", "CD45"]
    assert "CD3 is ignored: it is not in s2.fcs." in draft.notes and "CD3+CD10" in draft.notes[-1]
    assert len(survey(paths, draft.panel).files) == 3


def test_files_of_different_panels_get_no_draft(tmp_path):
    layouts = [DYES, dict(zip(DYES, ["CD19", "CD20", "IgD"], strict=True))]
    with pytest.raises(InputError, match="No marker is measured in all"):
        draft_panel([write_fcs(tmp_path / f"{seed}.fcs", stained(seed), each) for seed, each in enumerate(layouts)])


@pytest.mark.parametrize("deviation", [0.3, 40, 3000])
@pytest.mark.parametrize("unstained", [0.02, 0.5, 1])
@pytest.mark.parametrize("floor", [-np.inf, 0])
def test_the_cofactor_is_about_twice_the_noise(deviation, unstained, floor):
    random = np.random.default_rng(0)
    values = random.normal(0, 1, 50_000) + random.lognormal(5, 0.5, 50_000) * (random.random(50_000) > unstained)
    assert estimate_cofactor(np.maximum(deviation * values, floor)) == pytest.approx(2 * deviation, rel=0.25)


def test_log_amplified_data_gets_a_cofactor_near_its_background():
    random = np.random.default_rng(0)
    values = np.concatenate([random.lognormal(np.log(4), 0.5, 5000), random.lognormal(np.log(500), 0.5, 5000)])
    assert 2 < estimate_cofactor(values) < 8


def test_ion_counts_get_five_even_where_the_names_hide_the_metals(tmp_path):
    random = np.random.default_rng(0)
    counts = random.poisson(np.where(random.random((2000, 3)) < [0.1, 0.5, 0.9], 200, 0.5))
    values = np.maximum(counts - random.random(counts.shape), 0)
    draft = draft_panel([write_fcs(tmp_path / "a.fcs", values, dict.fromkeys(METALS.values(), ""))])
    assert [row.cofactor for row in draft.panel] == [5, 5, 5]


def test_cofactors_come_from_compensated_values_whatever_the_files_names_and_order(tmp_path):
    spill = np.full((3, 3), 0.3) + 0.7 * np.eye(3)
    keywords = {"SPILL": spillover_keyword(DYES, spill)}
    paths = [write_fcs(tmp_path / f"{seed}.fcs", stained(seed) @ spill, DYES, keywords) for seed in range(50)]
    panel = draft_panel(paths).panel
    assert [row.cofactor for row in panel] == pytest.approx([100] * 3, rel=0.1)
    renamed = [path.rename(path.with_stem(f"x{99 - seed}")) for seed, path in enumerate(paths)]
    assert draft_panel(sorted(renamed)).panel == panel


def test_each_real_cohort_passes_with_its_own_panel_and_with_a_draft_that_agrees_with_it(shared_data):
    for cohort in (shared_data / "cohorts").iterdir():
        paths = sorted((cohort / "fcs").iterdir())
        draft = draft_panel(paths)
        assert len(survey(paths, draft.panel, transform=draft.transform).files) == len(paths)
        if not (cohort / "panel.tsv").exists():
            continue
        own = [replace(row, cofactor=5) for row in read_panel(cohort / "panel.tsv")]
        assert len(survey(paths, own, transform="auto").files) == len(paths)
        drafted = {row.channel: row.role for row in draft.panel}
        differing = {row.marker for row in used_markers(own) if drafted[row.channel] != row.role}
        assert differing <= {"SS", "CycinB1"}  # scatter, and a misspelt cyclin
