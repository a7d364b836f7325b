from hashlib import sha256

import numpy as np
import pytest

from vopo.clustering.pool import pool_centers
from vopo.clustering.settings import Cohort
from vopo.errors import InputError
from vopo.populations.clusters import Ensemble, find_clusters
from vopo.populations.consensus import find_populations, place_sample, place_types
from vopo.populations.ids import merges_in
from vopo.populations.keys import key_table, type_table
from vopo.populations.renaming import rename


def named(cohort, given):
    before = cohort.populations
    settings = Cohort(before.samples, before.markers, before.state.tolist())
    after = find_populations(cohort.pool, cohort.solutions, settings, seed=1, merges=merges_in(given))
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
    assert types.share_of_parent[0, naive] == pytest.approx(by_hand)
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


def test_a_name_given_under_the_first_release_keeps_its_cells_and_never_stops_the_run(cohort):
    def earlier_id(drafted_name):
        return "P7-" + sha256(drafted_name.encode()).hexdigest()[:4]

    gone = earlier_id("CD3+ CD19+")
    after, names = named(cohort, {earlier_id("CD3+ CD8+ pSTAT5hi"): "Responding", gone: "Gone"})
    clusters = find_clusters(cohort.pool, Ensemble.fitted(cohort.solutions), seed=1).labels
    planted = np.bincount(clusters[cohort.centers[cohort.is_planted]]).argmax()
    assert np.array_equal(after.labels == names.names.index("Responding"), clusters == planted)
    assert np.array_equal(after.types.labels, cohort.populations.types.labels)
    assert names.unused == [f"Gone ({gone})"]


def test_an_id_that_was_never_drafted_is_refused(cohort):
    with pytest.raises(InputError, match=f"names.tsv names P1-000000.*mean {cohort.populations.ids[0]}"):
        rename(cohort.populations, {"P1-000000": "Mine"}, "names.tsv")
