"""Whether groups change differently over the visits."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from benchmarks.findings import Study, enrol, simulate
from scipy import stats

from findings import findings_of
from vopo.figures.courses import draw_courses
from vopo.figures.gallery import open_gallery
from vopo.project.visits import Visits


def followed(study, seed=0):
    design, visits, cases = enrol(study, seed)
    return simulate(study, design, visits, cases, seed=seed), design, visits


def ps6_of_the_first_type(findings):
    rows = findings.parts["cells"].rows
    return next(row for row in rows if (row.cell_type, row.population, row.marker) == (0, None, "pS6"))


def test_two_visits_give_the_rank_sum_test_of_the_changes():
    populations, design, visits = followed(Study(subjects=16, visits=2, effect="courses cross"))
    course = ps6_of_the_first_type(findings_of(populations, design, visits=visits)).course
    changes = np.diff(populations.types.state_means[:, 0, 0].reshape(16, 2)).ravel()
    assert course.p_value == pytest.approx(stats.mannwhitneyu(changes[::2], changes[1::2]).pvalue)
    assert course.effect == pytest.approx(np.median(changes[1::2, None] - changes[::2]), abs=1e-3)
    assert course.wording == "change from day 0 to day 1 higher in group: case"


def test_more_visits_give_simes_test_of_each_change_and_of_their_mean():
    populations, design, visits = followed(Study(subjects=16, visits=3, effect="courses cross"))
    course = ps6_of_the_first_type(findings_of(populations, design, visits=visits)).course
    levels = populations.types.state_means[:, 0, 0].reshape(16, 3)
    changes = np.column_stack([levels[:, 1:], levels[:, 1:].mean(axis=1)]) - levels[:, :1]
    p_values = stats.mannwhitneyu(changes[::2], changes[1::2]).pvalue
    assert course.p_value == pytest.approx(stats.false_discovery_control(p_values).min())


def test_courses_that_cross_are_a_finding_though_the_groups_means_are_equal(tmp_path):
    populations, design, visits = followed(Study(visits=3, effect="courses cross"))
    findings = findings_of(populations, design, visits=visits)
    top = findings.ranked[0]
    assert top is ps6_of_the_first_type(findings)
    assert top.headline is top.course
    assert top.course.low < 0.4 < top.course.high

    courses = findings.parts["cells"].courses
    levels = populations.types.state_means[:, 0, 0].reshape(40, 3)
    assert courses.median[1, :, top.column] == pytest.approx(np.median(levels[1::2], axis=0))
    with open_gallery(tmp_path) as gallery:
        draw_courses(gallery, [top], findings.parts["cells"])
    drawn = pd.read_csv(tmp_path / "courses.tsv", sep="\t").set_index(["subject", "visit"])
    assert drawn.loc[("p3", "day 2"), ["group", "value"]].tolist() == ["case", pytest.approx(levels[3, 2])]


def test_a_shared_course_with_uneven_dropout_is_no_difference():
    p_values = []
    for seed in range(8):
        populations, design, visits = followed(Study(visits=3, dropout=True), seed)
        rows = findings_of(populations, design, visits=visits).parts["cells"].rows
        p_values += [(row.test.p_value, row.course.p_value) for row in rows]
    assert (np.mean(np.array(p_values) <= 0.05, axis=0) < 0.09).all()


def test_a_batch_that_takes_the_cases_later_samples_makes_no_course():
    populations, design, visits = followed(Study(visits=2))
    subjects = design.outcomes.subjects
    is_late = (np.array(visits.of_samples) == 1) & ((subjects % 2 == 1) ^ (subjects < 8))
    populations.types.state_means[is_late, 0, 0] += 3
    design = replace(design, batch_columns={"run": is_late.astype(str).tolist()})
    course = ps6_of_the_first_type(findings_of(populations, design, visits=visits)).course
    assert course.unadjusted_p_value < 0.01
    assert course.p_value > 0.05


def test_changes_since_a_baseline_are_drawn_from_zero_and_not_tested_twice():
    populations, design, _ = followed(Study(subjects=16, visits=2))
    later = replace(design.take(range(1, 32, 2)), baselines=design.samples[::2])
    findings = findings_of(populations, later, visits=Visits("visit", ["pre", "post"], [1] * 16))
    row = ps6_of_the_first_type(findings)
    assert row.course is None
    assert findings.parts["cells"].courses.median[1, :, row.column] == pytest.approx([0, row.medians["case"]])
