"""Which differences become findings, in what order, and what their numbers say."""

from dataclasses import replace

import numpy as np
import pytest
from benchmarks.findings import MARKERS, RARE, STUDIES, Study, enrol, find, simulate
from scipy import stats

from findings import compared, findings_of
from vopo.populations.findings import Measure
from vopo.populations.ranking import focused_rates, rank_findings
from vopo.populations.tables import finding_table


def cohort_of(study, seed=0):
    design, visits, cases = enrol(study, seed)
    return simulate(study, design, visits, cases, seed=seed), design, cases


def row_of(findings, cell_type, population=None, measure=Measure.SHARE, marker=""):
    wanted = (cell_type, population, Measure.STATE if marker else measure, marker)
    rows = next(iter(findings.parts.values())).rows
    return next(row for row in rows if (row.cell_type, row.population, row.measure, row.marker) == wanted)


@pytest.mark.parametrize("study", [each for each in STUDIES if each.leader], ids=lambda study: study.effect)
def test_one_change_makes_one_finding_at_its_own_level(study):
    findings = find(replace(study, subjects=80), seed=0)
    own = [(row.population, row.marker) for row in findings.ranked if row.cell_type == 0]
    assert own == [study.leader]
    assert findings.ranked[0].cell_type == 0


def test_a_share_of_a_lineage_mirrors_a_type_that_lies_deeper_in_it():
    populations, design, cases = cohort_of(Study(subjects=80))
    types = populations.types
    types.lineages[:2] = ["inner", "inner"]
    types.is_kin[:2, 2] = False
    types.frequency[cases == 1, 0] *= 4
    types.parent_frequency[:, :3] = types.frequency @ types.is_kin[:3].T
    findings = findings_of(populations, design)
    mirror = row_of(findings, 2, measure=Measure.SHARE_OF_PARENT)
    assert mirror.test.p_value < 1e-4
    assert 2 not in [row.cell_type for row in findings.ranked]


def test_a_share_of_the_parent_is_tested_as_scipy_would():
    populations, design, cases = cohort_of(Study(subjects=20, effect="population grows"))
    row = row_of(findings_of(populations, design), 0, RARE, Measure.SHARE_OF_PARENT)
    shares = populations.frequency[:, RARE] / populations.frequency[:, : RARE + 1].sum(axis=1)
    exact = stats.mannwhitneyu(shares[cases == 0], shares[cases == 1], method="exact")
    assert row.test.p_value == pytest.approx(exact.pvalue)
    assert row.medians["case"] == pytest.approx(100 * np.median(shares[cases == 1]))
    assert (row.test.direction, row.test.wording) == ("higher in case", "higher in group: case")


def test_with_nothing_folded_the_rates_are_benjamini_and_hochbergs():
    p_values = np.random.default_rng(0).random(60).round(2) ** 3
    rates = focused_rates(60 * p_values, np.full(60, np.inf))
    assert rates == pytest.approx(stats.false_discovery_control(p_values))


def test_restatements_make_no_room_for_other_findings():
    weighted = np.array([0.001] * 10 + [0.3])
    assert focused_rates(weighted, np.full(11, np.inf))[-1] == pytest.approx(0.3 / 11)
    assert focused_rates(weighted, np.array([np.inf] + [0.001] * 9 + [np.inf]))[-1] == pytest.approx(0.3 / 2)


def test_eight_pairs_can_have_findings_where_much_responds():
    populations, design, cases = cohort_of(Study(outcome="pairs", subjects=8))
    populations.types.state_means[cases == 1, :6, :2] += 1
    populations.state_means[cases == 1, :16, :2] += 1
    found = {(row.cell_type, row.population, row.marker) for row in findings_of(populations, design).ranked}
    assert found >= {(cell_type, None, marker) for cell_type in range(6) for marker in MARKERS[:2]}


def test_few_null_cohorts_have_a_finding_though_all_have_a_small_p_value():
    cohorts = [find(Study(subjects=20), seed) for seed in range(30)]
    assert sum(bool(each.ranked) for each in cohorts) <= 4
    assert sum(each.leading[0].test.p_value < 0.05 for each in cohorts) >= 25


def test_several_tubes_share_one_list_and_one_rate():
    populations, design, _ = cohort_of(Study(effect="type shifts"))
    noise, _, _ = cohort_of(Study(), seed=1)
    alone = findings_of(populations, design).ranked[0]
    both = rank_findings([compared(noise, design, part="B"), compared(populations, design, part="T")])
    assert (both.ranked[0].part, both.ranked[0].what) == ("T", "pS6 in C1 C1 (T)")
    assert both.ranked[0].test.fdr == pytest.approx(2 * alone.test.fdr, rel=0.2)
    assert finding_table(both).loc[0, ["finding", "source", "marker"]].tolist() == [1, "T", "pS6"]


def test_an_unstable_population_is_tested_and_never_leads():
    populations, design, _ = cohort_of(Study(effect="population grows"))
    populations.recurrence[RARE] = 0
    findings = findings_of(populations, design)
    assert row_of(findings, 0, RARE).test.p_value < 1e-4
    assert RARE not in [row.population for row in findings.leads]
    assert findings.parts["cells"].rows[-1].population == RARE


def test_ties_go_to_whole_types_and_then_to_the_larger_effect():
    populations, design, cases = cohort_of(Study(outcome="pairs", subjects=14))
    populations.state_means[cases == 1, 5, 3] += 3
    for cell_type, shift in {2: 1, 3: 2, 4: 1.5}.items():
        populations.types.state_means[cases == 1, cell_type, 1] += shift
    ranked = findings_of(populations, design).ranked[:4]
    assert len({row.test.p_value for row in ranked}) == 1
    assert [(row.cell_type, row.population) for row in ranked] == [(3, None), (4, None), (2, None), (1, 5)]


def test_a_tie_goes_to_named_cells_and_doublets_and_unsteady_types_never_lead():
    populations, design, cases = cohort_of(Study(outcome="pairs", subjects=14))
    populations.types.is_named[[5, 6]] = False
    populations.types.drafted_names[6] = "likely doublets"
    populations.types.recurrence[3] = 0.3
    for cell_type, shift in {2: 1, 3: 3, 4: 2, 5: 4, 6: 5}.items():
        populations.types.state_means[cases == 1, cell_type, 1] += shift
    ranked = findings_of(populations, design).ranked
    assert [row.cell_type for row in ranked if row.marker == MARKERS[1]] == [4, 2, 5]


def test_a_type_that_shifts_leads_though_its_cells_also_change_populations():
    populations, design, cases = cohort_of(Study(effect="type switches"))
    populations.types.state_means[cases == 1, 0, 1] += 0.6
    populations.state_means[cases == 1, : RARE + 1, 1] += 0.6
    own = [(row.population, row.marker) for row in findings_of(populations, design).ranked if row.cell_type == 0]
    assert sorted(own) == [(None, "pERK"), (None, "pS6")]


def test_medians_and_dots_agree_with_a_test_that_a_batch_reverses():
    populations, design, cases = cohort_of(Study(batches=True))
    in_first_run = np.array(design.batches) == "run 0"
    populations.types.state_means[:, 7, 2] += 4 * in_first_run + cases
    findings = findings_of(populations, design)
    row = row_of(findings, 7, marker=MARKERS[2])
    assert row.test.direction == "higher in case"
    assert row.unadjusted_medians["case"] < row.unadjusted_medians["control"]
    assert row.medians["case"] - row.medians["control"] == pytest.approx(1, abs=0.2)
    assert np.median(findings.parts["cells"].values_of(row)[cases == 1]) == pytest.approx(row.medians["case"])


def test_every_direction_agrees_with_its_effect_its_medians_and_its_interval():
    populations, design, _ = cohort_of(Study(subjects=16, batches=True))
    populations.frequency[:, 4:9] *= np.random.default_rng(0).random((16, 5)) < 0.2
    rows = findings_of(populations, design).parts["cells"].rows
    signs = np.array([{"higher in case": 1, "lower in case": -1, "none": 0}[row.test.direction] for row in rows])
    effects = np.array([row.test.effect for row in rows])
    gaps = np.array([row.medians["case"] - row.medians["control"] for row in rows])
    assert (effects == 0).any()
    assert np.mean(signs != 0) > 0.6
    assert (np.sign(effects) == signs)[signs != 0].all()
    assert (signs * gaps >= 0).all()
    assert all(row.test.low <= 0 <= row.test.high for row in rows if row.test.p_value > 0.07)


def test_cells_that_most_samples_lack_have_an_effect_where_they_differ():
    populations, design, cases = cohort_of(Study(subjects=100))
    populations.frequency[:, RARE] *= (cases == 1) & (np.arange(100) < 40)
    test = row_of(findings_of(populations, design), 0, RARE).test
    logged = np.log2(populations.frequency[:, RARE] + 0.5 / 10_000)
    # the controls are all alike, so Welch's interval is that of the cases alone
    welch = stats.ttest_1samp(logged[cases == 1] - logged[0], 0).confidence_interval()
    assert test.direction == "higher in case"
    assert test.effect == pytest.approx(np.mean(welch))
    assert test.low == pytest.approx(welch.low, abs=0.1)


def test_a_large_type_that_grows_does_not_make_the_others_lower():
    populations, design, cases = cohort_of(Study(subjects=100))
    growth = np.where(cases == 1, 12, 1)[:, None]
    populations.types.frequency[:, 7:] *= growth
    populations.frequency[:, 17:] *= growth
    total = populations.frequency.sum(axis=1, keepdims=True)
    for level in (populations, populations.types):
        level.frequency /= total
        level.parent_frequency = np.where(level.parent_frequency < 1, level.parent_frequency / total, 1)
    findings = findings_of(populations, design)
    assert findings.parts["cells"].is_crowded
    assert row_of(findings, 5).test.effect < -0.5
    assert [row.cell_type for row in findings.ranked] == [7]
