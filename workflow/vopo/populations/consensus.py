"""Cell types, and the populations nested in them. Every cell is in one of each."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from vopo.arrays import Indices, Mask, Matrix, Vector
from vopo.cell_types.drafts import DraftTypes
from vopo.cell_types.evidence import find_lineages, shared_signs, word_evidence
from vopo.cell_types.fitting import find_types
from vopo.cell_types.rules import Rule, read_rules
from vopo.cell_types.scheme import Scheme, sort_centers
from vopo.cell_types.steadiness import steadiness
from vopo.clustering.pool import Pool, PooledCenters
from vopo.clustering.settings import Cohort
from vopo.clustering.solutions import FittedSolution, Solution
from vopo.populations.clusters import Clusters, Ensemble, find_clusters
from vopo.populations.earlier import Recovered, jaccard, recover
from vopo.populations.ids import POPULATION, TYPE, key_for, numbered
from vopo.populations.merging import Merged, merge
from vopo.populations.naming import draft_nested_names
from vopo.populations.nesting import nest
from vopo.populations.placement import Sorter
from vopo.populations.profiles import center_shares, cross, frequencies_and_means, median_profiles
from vopo.populations.records import CellTypes, Placement, Populations
from vopo.project.earlier_populations import EarlierPopulations

_DRAWS = 5001


def find_populations(
    pool: Pool,
    solutions: Sequence[FittedSolution],
    cohort: Cohort,
    *,
    seed: int,
    rules: Sequence[Rule] = (),
    merges: Sequence[Sequence[str]] = (),
    prefix: str = "",
    earlier: EarlierPopulations | None = None,
) -> Populations:
    """By the built-in `rules` unless given. `merges` are from `ids.merges_in`, and `prefix` begins every id."""
    ensemble = Ensemble.fitted(solutions)
    clusters = find_clusters(pool, ensemble, seed=seed)
    draft = find_types(pool, cohort, rules or read_rules(), seed=seed)

    type_keys = [key_for(TYPE, name) for name in draft.names]
    leaves = merge(np.arange(len(type_keys)), type_keys, draft.names, merges)
    types = _describe_types(pool, ensemble, cohort, draft, leaves, prefix, seed)

    pieces, recovered = _divide(pool, ensemble, cohort, draft, clusters, merges, earlier)
    landmarks = recovered.landmarks.nearest(pool.centers)
    labels = pieces.labels[draft.labels, clusters.labels, landmarks]
    shared = cross(types.labels, labels, (len(types.ids), len(pieces.keys)), center_shares(pool))
    holds = shared > 0
    known = leaves.known | pieces.known | {key: pieces.known[alias] for key, alias in recovered.aliases.items()}
    ids = [*numbered(pieces.keys, prefix), *types.ids]
    overlaps = np.hstack([_overlaps(pool, landmarks, recovered, each) for each in (labels, types.labels)])
    return Populations(
        **_describe(pool, cohort, pieces, labels, prefix),
        recurrence=_recurrence_within_types(ensemble, types, labels, holds),
        parent_frequency=types.frequency @ holds,
        is_unknown=_unknown_populations(pool, draft.doubts, types.labels, types.is_unknown, holds),
        samples=cohort.samples,
        markers=cohort.markers,
        state=np.array(cohort.state, dtype=np.intp),
        cells=np.bincount(pool.owners, pool.counts).astype(np.int64),
        types=types,
        population_types=shared.argmax(axis=0),
        holds=holds,
        metacluster_populations=np.vstack(ensemble.tables(labels)).argmax(axis=1),
        metacluster_types=np.vstack(ensemble.tables(types.labels)).argmax(axis=1),
        metacluster_profiles=clusters.metacluster_profiles,
        placement=Placement(
            draft.scheme.as_text(),
            leaves.labels,
            clusters.metacluster_groups,
            recovered.landmarks,
            pieces.labels[:, clusters.group_clusters],
        ),
        known_ids=list(known),
        known_subsets=np.array(list(known.values())),
        lost_ids=list(recovered.lost),
        nearest_ids=[ids[overlaps[each].argmax()] if overlaps[each].any() else "" for each in recovered.lost.values()],
    )


def place_types(sample: PooledCenters, populations: Populations) -> Indices:
    """The type of each center of a sample that was kept out, by the rule that placed the others."""
    placement = populations.placement
    return placement.leaf_types[Scheme.from_text(placement.scheme).place(sample)]


def place_sample(sample: PooledCenters, solutions: Sequence[Solution], populations: Populations) -> Indices:
    """Likewise, the population of each."""
    return Sorter(populations.placement, populations.metacluster_profiles).place(sample, solutions)


def find_unknown(sample: PooledCenters, populations: Populations) -> tuple[Mask, Mask]:
    """Likewise, its row of `is_unknown`: for the types, and for the populations."""
    scheme = Scheme.from_text(populations.placement.scheme)
    doubts = scheme.doubts(sample)
    labels = populations.placement.leaf_types[sort_centers(sample.centers, doubts, scheme.root)]
    of_types = _unknown_types(sample, doubts, labels, populations.types.rests_on, populations.types.passed_over)
    return of_types[0], _unknown_populations(sample, doubts, labels, of_types, populations.holds)[0]


def _divide(
    pool: Pool,
    ensemble: Ensemble,
    cohort: Cohort,
    draft: DraftTypes,
    clusters: Clusters,
    merges: Sequence[Sequence[str]],
    earlier: EarlierPopulations | None,
) -> tuple[Merged, Recovered]:
    """The population of each piece: leaves x clusters x landmarks."""
    shares = center_shares(pool)
    pieces = nest(pool, ensemble, draft.labels, clusters)
    labels = pieces[draft.labels, clusters.labels]
    parents = np.searchsorted(pieces.max(axis=1), np.arange(pieces.max() + 1))
    profiles = median_profiles(pool, labels, len(parents), draws=_DRAWS)
    sizes = np.bincount(labels, shares)
    names = draft_nested_names(profiles, sizes, clusters.spans, cohort.markers, cohort.state, parents, draft.names)

    recovered = recover(pool, cohort.markers, labels, [key_for(POPULATION, name) for name in names], names, earlier)
    kept = recovered.table[labels, recovered.landmarks.nearest(pool.centers)]
    # one that is cut out stands beside the drafted population that gave it most
    places = cross(kept, labels, (len(recovered.keys), len(names)), shares).argmax(axis=1)
    merges = [[recovered.aliases.get(key, key) for key in group] for group in merges]
    return merge(recovered.table[pieces], recovered.keys, recovered.names, merges, places), recovered


def _overlaps(pool: Pool, landmarks: Indices, recovered: Recovered, subsets: Indices) -> Matrix:
    """Landmarks x subsets."""
    return jaccard(cross(landmarks, subsets, (recovered.table.shape[1], subsets.max() + 1), center_shares(pool)))


def _describe(pool: Pool, cohort: Cohort, merged: Merged, labels: Indices, prefix: str) -> dict[str, Any]:
    """What types and populations have in common."""
    frequency, state_means = frequencies_and_means(pool, labels, cohort.state, len(merged.keys))
    return {
        "ids": numbered(merged.keys, prefix),
        "drafted_names": merged.names,
        "profiles": median_profiles(pool, labels, len(merged.keys), draws=_DRAWS),
        "frequency": frequency,
        "state_means": state_means,
        "labels": labels.astype(np.int16),
    }


def _describe_types(
    pool: Pool, ensemble: Ensemble, cohort: Cohort, draft: DraftTypes, merged: Merged, prefix: str, seed: int
) -> CellTypes:
    labels = merged.labels[draft.labels]
    common = _describe(pool, cohort, merged, labels, prefix)
    sizes = np.bincount(draft.labels, center_shares(pool))
    rows = [np.flatnonzero(merged.labels == each) for each in range(len(merged.keys))]
    parts = [[draft.leaves[leaf] for leaf in each] for each in rows]
    lineages, is_kin = find_lineages(parts, merged.names)
    signs = [shared_signs(part, sizes[each], len(cohort.markers)) for part, each in zip(parts, rows, strict=True)]
    is_gated = [any(leaf.signs for leaf in part) for part in parts]
    columns = np.arange(len(cohort.markers))
    rests_on = np.array([np.isin(columns, [sign.column for leaf in part for sign in leaf.signs]) for part in parts])
    passed_over = np.array([np.isin(columns, [at for leaf in part for at in leaf.passed_over]) for part in parts])
    return CellTypes(
        **common,
        recurrence=np.where(is_gated, steadiness(pool, draft, merged.labels, seed=seed), ensemble.recurrence(labels)),
        parent_frequency=common["frequency"] @ is_kin.T,
        is_unknown=_unknown_types(pool, draft.doubts, labels, rests_on, passed_over),
        lineages=lineages,
        is_kin=is_kin,
        is_named=np.array([len(part) > 1 or part[0].is_named for part in parts]),
        evidence=[word_evidence(part, cohort.markers) for part in parts],
        wanted=np.array([each.wanted for each in signs]),
        agreement=np.array([each.agreement for each in signs]),
        rests_on=rests_on,
        passed_over=passed_over,
    )


def _unknown_types(pool: PooledCenters, doubts: Mask, labels: Indices, rests_on: Mask, passed_over: Mask) -> Mask:
    """Samples x types: those whose names rest on a failed stain, and those that gained cells by it."""
    centers, markers = np.nonzero(doubts)
    has_failed = cross(pool.owners[centers], markers, pool.means.shape) > 0
    is_unknown = has_failed @ rests_on.T
    gained = centers[passed_over[labels[centers], markers]]
    is_unknown[pool.owners[gained], labels[gained]] = True
    return is_unknown


def _unknown_populations(pool: PooledCenters, doubts: Mask, types: Indices, of_types: Mask, holds: Mask) -> Mask:
    """Any marker may divide a type, so any doubt about its cells is one about its parts."""
    in_doubt = cross(pool.owners, types, of_types.shape, doubts.sum(axis=1)) > 0
    return (of_types | (in_doubt & (holds.sum(axis=1) > 1))) @ holds


def _recurrence_within_types(ensemble: Ensemble, types: CellTypes, labels: Indices, holds: Mask) -> Vector:
    """A population that fills its parent is as steady as that is."""
    recurrence = np.array([types.recurrence[parent].min() for parent in holds.T])
    for parent in np.unique(holds, axis=1).T:
        if np.count_nonzero(holds[parent].any(axis=0)) > 1:
            members = parent[types.labels]
            children = np.flatnonzero((parent == holds.T).all(axis=1))
            recurrence[children] = ensemble.among(members).recurrence(labels[members])[children]
    return recurrence
