from dataclasses import replace

import numpy as np
import pytest

from designs import design_of
from findings import compared
from vopo.cell_types.fitting import find_types
from vopo.cell_types.rules import read_rules
from vopo.cell_types.scheme import Scheme
from vopo.clustering.centers import find_centers
from vopo.clustering.pool import pool_centers
from vopo.clustering.settings import Cohort
from vopo.clustering.solutions import fit_solution
from vopo.populations.census import Counted, Tally
from vopo.populations.consensus import find_populations, find_unknown, place_sample, place_types
from vopo.populations.keys import frequency_table
from vopo.populations.renaming import rename
from vopo.spreadsheet.settings import ListedCells
from vopo.spreadsheet.statistics import cell_worksheets

PANEL = ["CD3", "CD4", "CD8", "CD7", "CD16", "CD19", "CD14", "HLA-DR", "CD45RA", "CCR7"]
KINDS = {
    "naive CD4 T cells": "CD3 CD4 CD7 CD45RA CCR7",
    "effector memory CD8 T cells": "CD3 CD8 CD7",
    "CD16+ NK cells": "CD7 CD16 CD45RA",
    "B cells": "CD19 HLA-DR CD45RA CCR7",
    "classical monocytes": "CD14 HLA-DR",
}


def sample(seed, kinds=KINDS, tainted="", **gains):
    levels = np.repeat([[4.0 * (marker in each.split()) for marker in PANEL] for each in kinds.values()], 100, axis=0)
    levels *= [gains.get(marker, 1) for marker in PANEL]
    levels[:, np.equal(PANEL, tainted)] = 4
    cells = (levels + np.random.default_rng(seed).normal(0, 0.4, levels.shape)).astype(np.float32)
    return find_centers(cells, method="kmeans", centers=100, standardise=False, seed=1)


def cohort_of(samples):
    return pool_centers([centers for centers, _ in samples]), Cohort(list(map(str, range(len(samples)))), PANEL, [])


def types_of(samples):
    return find_types(*cohort_of(samples), read_rules(), seed=1)


def names_by_kind(draft, leaves, cells):
    return [set(each) for each in np.array(draft.names)[leaves[cells]].reshape(-1, 100)]


@pytest.mark.parametrize(
    ("marker", "expected"),
    [
        ("CD3", {}),
        ("CD8", {"effector memory CD8 T cells": "effector memory CD4- T cells"}),
        ("CCR7", {"naive CD4 T cells": "CD45RA+ CD4 T cells", "effector memory CD8 T cells": "memory CD8 T cells"}),
    ],
)
def test_a_channel_that_is_dead_in_all_samples_names_nothing(marker, expected):
    samples = [sample(seed, **{marker: 0}) for seed in range(2)]
    draft = types_of(samples)
    assert names_by_kind(draft, draft.labels, samples[0][1]) == [{expected.get(kind, kind)} for kind in KINDS]
    assert any(f"not used: {marker}." in leaf.remark for leaf in draft.leaves)


@pytest.mark.parametrize("failures", [1, 6])
@pytest.mark.parametrize(
    ("gains", "expected"),
    [
        ({"CD3": 0}, {"naive CD4 T cells": "unassigned", "effector memory CD8 T cells": "unassigned"}),
        ({"CCR7": 0}, {"naive CD4 T cells": "CD45RA+ CD4 T cells"}),
    ],
)
def test_a_stain_that_failed_in_some_samples_gives_them_no_wrong_name(gains, expected, failures):
    samples = [sample(seed, **(gains if seed < failures else {})) for seed in range(8)]
    draft = types_of(samples)
    assert names_by_kind(draft, draft.labels, samples[0][1]) == [{expected.get(kind, kind)} for kind in KINDS]
    assert names_by_kind(draft, draft.labels[-100:], samples[-1][1]) == [{kind} for kind in KINDS]
    assert np.argwhere(draft.has_failed).tolist() == [[row, PANEL.index(*gains)] for row in range(failures)]


@pytest.mark.parametrize("failures", [1, 5])
def test_a_raised_background_is_blamed_on_its_own_samples_and_makes_no_doublets(failures):
    samples = [sample(seed, tainted="CD19" * (seed < failures)) for seed in range(8)]
    draft = types_of(samples)
    assert np.flatnonzero(draft.has_failed.any(axis=1)).tolist() == list(range(failures))
    assert set(draft.names) == {*KINDS, "unassigned"}


def test_a_dead_stain_is_found_among_files_that_are_gated_on_it():
    t_cells = {name: markers for name, markers in KINDS.items() if "CD3" in markers}
    draft = types_of([sample(seed, t_cells, CD3=int(seed > 0)) for seed in range(6)])
    assert np.argwhere(draft.has_failed).tolist() == [[0, PANEL.index("CD3")]]


def test_t_cells_whose_stain_is_too_weak_to_pass_are_no_nk_cells():
    samples = [sample(0, CD3=0.4), *map(sample, range(1, 8))]
    draft = types_of(samples)
    assert names_by_kind(draft, draft.labels, samples[0][1])[0] <= {"naive CD4 T cells", "unassigned"}


def test_a_sample_that_lacks_the_cells_has_no_failed_stain():
    depleted = {name: markers for name, markers in KINDS.items() if "CD3" not in markers}
    assert not types_of([sample(0, depleted), *map(sample, range(1, 8))]).has_failed.any()


def test_files_of_one_sorted_type_each_have_no_failed_stain():
    assert not types_of([sample(0, {name: markers}) for name, markers in KINDS.items()]).has_failed.any()


def test_a_new_sample_is_checked_against_the_stored_cohort():
    draft = types_of([sample(seed, KINDS | {"unassigned": ""}) for seed in range(4)])
    scheme = Scheme.from_text(draft.scheme.as_text())
    centers, cells = sample(9, CCR7=0)
    found = names_by_kind(draft, scheme.place(pool_centers([centers])), cells)
    assert [names - {"unassigned"} for names in found] == [set(), *({kind} for kind in list(KINDS)[1:])]
    assert scheme.is_sound(len(PANEL), len(draft.names))
    assert not replace(scheme, controls=replace(scheme.controls, kinds=np.zeros((1, 1)))).is_sound(len(PANEL), 99)


def test_a_stain_that_failed_in_most_cases_makes_no_difference_between_the_classes():
    is_case = np.arange(20) < 10
    pool, cohort = cohort_of([sample(seed, CCR7=int(seed >= 7)) for seed in range(20)])
    solutions = [fit_solution(pool, each, clusters=10, views=["absolute"], method="kmeans", seed=1) for each in (0, 1)]
    found = find_populations(pool, solutions, cohort, seed=1)
    rows = compared(found, design_of(is_case.astype(int), ["control", "case"], samples=cohort.samples)).differences.rows
    assert not [row.what for row in rows if row.test.p_value < 0.05]

    naive = found.types.drafted_names.index("naive CD4 T cells")
    shares = frequency_table(found.types, found.samples)[found.types.ids[naive]]
    assert shares.tolist() == pytest.approx([np.nan] * 7 + [0.2] * 13, nan_ok=True)
    assert "CCR7 seems to have failed in 0, 1, 2" in found.types.evidence[naive]
    assert not found.types.is_unknown[:, found.types.drafted_names.index("B cells")].any()


def test_the_workbook_blanks_what_a_failed_stain_spoils_in_a_held_out_sample():
    kinds = KINDS | {"unassigned": ""}
    pool, cohort = cohort_of([sample(seed, kinds) for seed in range(4)])
    solutions = [fit_solution(pool, each, clusters=10, views=["absolute"], method="kmeans", seed=1) for each in (0, 1)]
    found = find_populations(pool, solutions, cohort, seed=1)

    def percents(**gains):
        new = pool_centers([sample(9, kinds, **gains)[0]])
        levels = zip(
            [place_types(new, found), place_sample(new, solutions, found)], find_unknown(new, found), strict=True
        )
        tallies = [Tally(np.bincount(at, new.counts, len(mask))[None], None, None, mask[None]) for at, mask in levels]
        listed = ListedCells("", {"sample": ["new"]}, {}, "none", is_corrected=False)
        sheets = cell_worksheets(listed, Counted(["new"], *tallies), found, rename(found, {}, ""))
        return {sheet.title: sheet.values.iloc[0] for sheet in sheets if "%" in sheet.title}

    assert not any(each.isna().any() for each in percents().values())
    failed = percents(CCR7=0)
    assert failed["Type % of cells"][["naive CD4 T cells", "unassigned"]].isna().all()
    assert failed["Type % of cells"]["B cells"] == pytest.approx(100 / 6)
    assert failed["Population % of cells"].filter(like="naive").isna().all()
    assert failed["Type % of lineage"].filter(like="T cells").isna().all()


def test_a_type_that_fills_one_sample_of_many_keeps_its_name():
    usual = sample(0)[0]
    odd, cells = sample(1, KINDS | {"double-negative T cells": "CD3 CD7"})
    draft = types_of([(odd, cells), *[(usual, None)] * 200])
    assert names_by_kind(draft, draft.labels, cells)[-1] == {"double-negative T cells"}
