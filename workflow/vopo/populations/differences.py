"""How each population's frequency and state markers differ with an outcome."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.stats import false_discovery_control

from vopo.arrays import Indices, Mask, Matrix, Vector
from vopo.evaluation.importance import group_importance
from vopo.features.variables import Variables, values_for
from vopo.learners.learners import Learner
from vopo.outcomes.outcomes import Outcomes, number_levels
from vopo.populations.ranks import RankTest
from vopo.populations.records import FREQUENCY, STATE, Differences, Populations
from vopo.populations.tables import by_evidence
from vopo.project.design import Design

ERROR = 0.05
FEWEST_SAMPLES = 4
IMPORTANCE_SPLITS = 20


def compare_populations(populations: Populations, design: Design, importance: Matrix) -> Differences:
    values = measures(design, populations.samples, populations.frequency, populations.state_means, populations.cells)
    outcomes = Outcomes.of(design)
    batches = number_levels(design.batches or [""] * len(values))
    columns = [_compare(each, outcomes, batches) for each in np.moveaxis(values, 1, 0)]
    p_value, ignoring, effect, low, high, sign, compared = np.moveaxis(np.array(columns), 1, 0)
    size = np.where(np.isnan(importance), np.abs(effect), importance)[:, FREQUENCY]
    return Differences(
        test=describe_test(outcomes) + (f", allowing for {design.batch_name}" if design.batches else ""),
        order=by_evidence(p_value[:, FREQUENCY], ignoring[:, FREQUENCY], size),
        direction=np.array([direction(design, *each) for each in np.broadcast(sign, compared)]).reshape(sign.shape),
        effect=effect,
        low=low,
        high=high,
        p_value=p_value,
        p_value_ignoring_batches=ignoring,
        fdr=np.column_stack([_fdr(p_value[:, FREQUENCY]), _fdr(p_value[:, STATE])]),
        importance=importance,
    )


def measures(design: Design, samples: Sequence[str], frequency: Matrix, state_means: Matrix, cells: Vector) -> Matrix:
    """The design's samples x clusters x (log2 frequency, then state markers), less any baselines."""
    # half a cell of a typical sample keeps the logarithm finite, and the samples in their order
    logged = np.log2(frequency.astype(np.float64) + 0.5 / np.median(cells))
    return values_for(design, np.dstack([logged, state_means]), samples)


def direction(design: Design, sign: float, compared: float) -> str:
    """`compared` is the class that was set against the others."""
    if not abs(sign) > 0:
        return "none"
    if not design.classes:
        return f"{'rises' if sign > 0 else 'falls'} with {design.outcome}"
    return f"{'higher' if sign > 0 else 'lower'} in {design.classes[int(compared)]}"


def describe_test(outcomes: Outcomes) -> str:
    varies = [np.ptp(outcomes.values[samples]) > 0 for samples in outcomes.samples_by_subject()]
    between = {0: "Spearman test", 2: "rank-sum test"}.get(
        outcomes.classes, "Kruskal-Wallis test"
    ) + " between subjects"
    within = ("signed-rank" if outcomes.classes == 2 else "aligned rank") + " test within subjects"
    if not any(varies):
        return between
    return within if all(varies) and outcomes.classes else f"{within}, joined with a {between}"


def against_the_rest(outcomes: Outcomes, chosen: int) -> Outcomes:
    return replace(outcomes, values=(outcomes.values == chosen).astype(np.intp), classes=2)


def population_importance(
    populations: Populations,
    variables: Variables,
    kinds: Sequence[str],
    outcomes: Outcomes,
    splits: Mask,
    learner: Learner,
    *,
    seed: int,
) -> Matrix:
    """Populations x measures: what the classifier loses without that measure of all the population's metaclusters."""
    shape = (len(populations.ids), 1 + len(populations.state))
    given = np.flatnonzero(["frequency" in kinds] + ["functional" in kinds] * len(populations.state))
    selected = len(variables.metaclusters) // len(given)
    measure = np.concatenate(
        [np.tile(part, selected) for part in (given[given == FREQUENCY], given[given != FREQUENCY])]
    )
    slots = np.ravel_multi_index((populations.metacluster_populations[variables.metaclusters], measure), shape)
    used = np.unique(slots)
    importance = np.full(shape, np.nan)
    importance[:, given] = 0
    groups = [np.flatnonzero(slots == slot) for slot in used]
    importance.flat[used] = group_importance(variables.values, groups, outcomes, splits, learner, seed=seed)
    return importance


def _compare(values: Matrix, outcomes: Outcomes, batches: Indices) -> Matrix:
    """One population's frequency in every sample, and its state markers in the samples that have it."""
    parts = [part for part in np.hsplit(values, [STATE.start]) if part.size]
    return np.hstack([_compare_present(part, outcomes, batches) for part in parts])


def _compare_present(values: Matrix, outcomes: Outcomes, batches: Indices) -> Matrix:
    """Rows: p, p ignoring batches, the effect, its lower and upper ends, its sign, and the class that it is of."""
    present = ~np.isnan(values[:, 0])
    values, batches = values[present], batches[present]
    outcomes = Outcomes(outcomes.values[present], outcomes.subjects[present], outcomes.classes)
    if len(values) < FEWEST_SAMPLES or np.ptp(outcomes.values) == 0:
        return np.full((7, values.shape[1]), np.nan)
    p_values = [RankTest.of(outcomes, each).p_values(values) for each in (batches, 0 * batches)]
    if outcomes.classes <= 2:
        return np.vstack([*p_values, _effects(values, outcomes, batches, ERROR), np.ones(values.shape[1])])

    # the class that stands out most is picked after looking, so its interval is widened for the number of classes
    classes = np.unique(outcomes.values)
    contrasts = [against_the_rest(outcomes, chosen) for chosen in classes]
    picked = np.argmax([np.abs(_z_scores(values, contrast, batches)) for contrast in contrasts], axis=0)
    effects = np.empty((4, values.shape[1]))
    for each in np.unique(picked):
        effects[:, picked == each] = _effects(values[:, picked == each], contrasts[each], batches, ERROR / len(classes))
    return np.vstack([*p_values, effects, classes[picked]])


def _effects(values: Matrix, outcomes: Outcomes, batches: Indices, error: float) -> Matrix:
    outcome = outcomes.values / (1 if outcomes.classes else outcomes.values.std(ddof=1))
    shifts = RankTest.of(outcomes, batches).shifts(values, outcome - outcome.min(), error=error)
    return np.vstack([shifts, np.sign(_z_scores(values, outcomes, batches))])


def _z_scores(values: Matrix, outcomes: Outcomes, batches: Indices) -> Vector:
    """Within batches, unless they leave nothing to compare."""
    within_batches = RankTest.of(outcomes, batches).z_scores(values)
    return within_batches if within_batches.any() else RankTest.of(outcomes, 0 * batches).z_scores(values)


def _fdr(p_values: Matrix) -> Matrix:
    """Benjamini and Hochberg's, over the tests that could be made."""
    rates, tested = p_values.copy(), ~np.isnan(p_values)
    rates[tested] = false_discovery_control(p_values[tested])
    return rates
