import numpy as np
import pandas as pd
import pytest

from vopo.clustering.pool import pool_centers
from vopo.clustering.settings import Cohort
from vopo.errors import InputError
from vopo.populations.census import Counted, Tally
from vopo.populations.consensus import find_populations, place_sample, place_types
from vopo.populations.ids import merges_in
from vopo.populations.keys import key_table, type_table
from vopo.populations.renaming import rename
from vopo.project.earlier_populations import find_earlier_populations
from vopo.spreadsheet.settings import ListedCells
from vopo.spreadsheet.statistics import cell_worksheets


def named(cohort, given, project=None):
    before = cohort.populations
    settings = Cohort(before.samples, before.markers, before.state.tolist())
    earlier = project and find_earlier_populations(project, given)
    after = find_populations(cohort.pool, cohort.solutions, settings, seed=1, merges=merges_in(given), earlier=earlier)
    return after, rename(after, given, "names.tsv")


def id_of(subsets, name):
    return subsets.ids[subsets.drafted_names.index(name)]


def test_populations_nest_in_their_types_and_are_named_after_them(cohort):
    populations = cohort.populations
    types = populations.types
    assert np.array_equal(populations.population_types[populations.labels], types.labels)
    assert populations.drafted_names[cohort.planted] == "effector memory CD8 T cells, HLA-DR+ pSTAT5hi"

    naive = types.drafted_names.index("naive CD4 T cells")
    of_cells = np.array(types.drafted_names)[types.labels[cohort.centers[cohort.owners == 0]]]
    by_hand = np.sum(of_cells == "naive CD4 T cells") / np.sum(np.char.find(of_cells, "CD4 T") >= 0)
    assert types.frequency[0, naive] / types.parent_frequency[0, naive] == pytest.approx(by_hand)
    row = type_table(populations, rename(populations, {}, "")).iloc[naive]
    assert row["lineage"] == "CD4 T cells"
    assert all(f"{sign} (" in row["evidence"] for sign in ("CD3+", "CD4+", "CD8-", "CD45RA+", "CCR7+"))


def test_one_name_merges_populations_or_types_and_later_ids_still_hold(cohort):
    before = cohort.populations
    naive = [id_of(before, f"naive {each} T cells") for each in ("CD4", "CD8")]
    killers = [id_of(before.types, f"CD16{sign} NK cells") for sign in "+-"]
    given = {naive[0]: "Naive T", naive[1]: "naive  T", before.ids[-1]: "Last"} | dict.fromkeys(killers, "NK")
    after, names = named(cohort, given)

    merged = names.names.index("Naive T")
    parts = [before.ids.index(each) for each in naive]
    assert after.frequency[:, merged] == pytest.approx(before.frequency[:, parts].sum(axis=1))
    assert key_table(after, names)["cell_type"][merged] == "naive CD4 T cells + naive CD8 T cells"
    assert np.array_equal(after.labels == names.names.index("Last"), before.labels == len(before.ids) - 1)
    are_killers = np.isin(before.types.labels, [before.types.ids.index(each) for each in killers])
    assert np.array_equal(after.types.labels == names.type_names.index("NK"), are_killers)

    sample, own = pool_centers([cohort.samples[3]]), cohort.pool.owners == 3
    assert np.array_equal(place_sample(sample, cohort.solutions, after), after.labels[own])
    assert np.array_equal(place_types(sample, after), after.types.labels[own])


def write_earlier(path, cohort, labels, shift=0):
    """The table of 0.1.0, for these populations of the centers. The nth has the id `Pn-000n`, counted from 1."""
    pool = cohort.pool
    numbers = np.arange(labels.max() + 1) + 1
    facts = {"population": [f"P{n}-{n:04}" for n in numbers], "name": "", "number": numbers, "drafted_name": "old"}
    facts |= {"mean_frequency": np.bincount(labels, pool.counts) / pool.counts.sum(), "recurrence": 1}
    medians = pd.DataFrame(pool.examples, columns=cohort.populations.markers).groupby(labels).median() + shift
    path.parent.mkdir(parents=True)
    pd.DataFrame(facts).join(medians).to_csv(path, sep="\t", index=False)


def overlap(one, other):
    return (one & other).sum() / (one | other).sum()


def test_names_given_under_the_first_release_keep_their_cells_or_are_listed(cohort, tmp_path):
    """That run had the planted cells apart, all B cells together, and the naive CD4 T cells in two by chance."""
    before = cohort.populations
    types = np.array(before.types.drafted_names)[before.types.labels]
    are_b_cells = np.char.find(types, " B ") >= 0
    is_half = (types == "naive CD4 T cells") & (np.arange(len(types)) % 3 == 0)
    labels = np.select([before.labels == cohort.planted, are_b_cells, is_half], [0, 1, 2], before.labels + 3)
    labels = np.unique(labels, return_inverse=True)[1]
    write_earlier(tmp_path / "results/populations.tsv", cohort, labels)
    given = {"P1-0001": "Responding", "P2-0002": "B", "P3-0003": "Chance", "P4-ffff": "Gone"}
    after, names = named(cohort, given, tmp_path)

    responding = names.names.index("Responding")
    assert after.drafted_names[responding] == before.drafted_names[cohort.planted]
    assert overlap(after.labels == responding, labels == 0) > 0.95
    assert overlap(after.labels == names.names.index("B"), are_b_cells) > 0.95
    assert np.array_equal(after.types.labels, before.types.labels)
    assert {"Chance", "Gone"}.isdisjoint(names.names)
    assert f"now {after.ids[responding]}" in names.earlier[0]
    assert f"of its own, now {after.ids[names.names.index('B')]}" in names.earlier[1]
    assert "The nearest is" in names.earlier[2] and "(naive CD4 T cells)" in names.earlier[2]
    assert names.earlier[3].startswith("Gone (P4-ffff) is not used")

    sample = pool_centers([cohort.samples[3]])
    assert np.array_equal(place_sample(sample, cohort.solutions, after), after.labels[cohort.pool.owners == 3])
    renamed = rename(after, given | {after.ids[responding]: "Newer"}, "names.tsv")
    assert renamed.names[responding] == "Newer"

    first = find_earlier_populations(tmp_path, given)
    (tmp_path / "kept").mkdir()
    (tmp_path / "results").rename(tmp_path / "kept/then")
    (tmp_path / "results").mkdir()
    key_table(after, names).to_csv(tmp_path / "results/populations.tsv", sep="\t", index=False)
    assert find_earlier_populations(tmp_path, given) == first


def test_an_earlier_name_is_not_placed_where_the_scale_has_changed(cohort, tmp_path):
    write_earlier(tmp_path / "results/populations.tsv", cohort, cohort.populations.labels, shift=2)
    assert "Mine" not in named(cohort, {"P1-0001": "Mine"}, tmp_path)[1].names


def test_an_id_that_was_never_drafted_is_refused(cohort):
    with pytest.raises(InputError, match=f"names.tsv names P1-000000.*mean {cohort.populations.ids[0]}"):
        rename(cohort.populations, {"P1-000000": "Mine"}, "names.tsv")


def test_the_workbook_counts_every_subset_of_a_lineage_in_it(cohort):
    naive = [id_of(cohort.populations.types, f"naive {each} T cells") for each in ("CD4", "CD8")]
    found, names = named(cohort, dict.fromkeys(naive, "naive T cells"))
    tallies = [
        Tally(each.frequency, each.state_means, each.state_means, each.is_unknown) for each in (found.types, found)
    ]
    listed = ListedCells("", {"sample": found.samples}, {}, "none", is_corrected=False)
    sheets = {
        each.title: each.values for each in cell_worksheets(listed, Counted(found.samples, *tallies), found, names)
    }
    shares = sheets["Type % of cells"]
    by_hand = 100 * shares["naive T cells"] / shares.filter(like="T cells").sum(axis=1)
    assert sheets["Type % of lineage"]["naive T cells"].to_numpy() == pytest.approx(by_hand.to_numpy())
