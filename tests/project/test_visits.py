from pathlib import Path

import pytest

from designs import design_of
from vopo.project.sheet import Sheet
from vopo.project.visits import NO_VISIT, find_visits, in_order_of_time


def visits_in(header, labels, subjects="aaabbb", outcomes=(0, 0, 0, 1, 1, 1), named=(), rows=None, baselines=()):
    samples = [f"s{row:02}" for row in range(len(labels))]
    columns = {"sample": dict(zip(samples, samples, strict=True)), header: dict(zip(samples, labels, strict=True))}
    sheet = Sheet(Path("samples.tsv"), columns, {sample: line for line, sample in enumerate(samples)})
    design = design_of(outcomes, "xy", subjects, samples=[samples[row] for row in rows or range(len(labels))])
    design.baselines.extend(samples[row] for row in baselines)
    return find_visits(sheet, design, named)


@pytest.mark.parametrize(
    "labels",
    [
        ["pre", "1h", "6 h", "24hr", "2wk", "6 weeks"],
        ["D-7", "D0", "D3", "D14", "D100"],
        ["day-1", "day-2", "day-10"],
        ["day -3", "Day 1", "Week 1", "Month 3"],
        ["V1", "V2", "V10"],
        ["Screening", "Baseline", "C1D8", "C1D15", "C2D1", "EOT", "Follow-up"],
        ["Pre-op", "30 min", "1,5 h", "1h post 2 days", "post-op"],
        ["7 days before", "1 day before", "2 days after", "10 days after"],
        ["-7", "0", "2", "10"],
        ["acute", "convalescent"],
        ["28/12/2020", "03/01/2021", "15/01/2021"],
    ],
    ids=lambda labels: labels[0],
)
def test_labels_are_put_in_order_of_time(labels):
    assert in_order_of_time(labels[::-1]) == labels
    assert in_order_of_time(sorted(labels)) == labels


@pytest.mark.parametrize(
    "header", ["visit", "Time Point", "TimePoint", "VISIT_NO", "Day", "time (h)", "days_since_dose"]
)
def test_the_column_is_known_by_its_header(header):
    visits = visits_in(header, ["10", "2", "0", "0", "n/a", "10"])
    assert (visits.column, visits.names, visits.of_samples) == (header, ["0", "2", "10"], [2, 1, 0, 0, NO_VISIT, 2])


def test_labels_that_say_no_time_keep_the_order_of_a_subject_who_has_them_all():
    visits = visits_in("visit", ["autumn", "winter", "spring", "autumn", "winter"], "aabbb", [0, 0, 1, 1, 1])
    assert visits.names == ["spring", "autumn", "winter"]


def test_a_column_of_the_config_counts_if_its_labels_are_times():
    assert visits_in("draw", ["pre", "6h", "1d"] * 2, named=["draw"]).names == ["pre", "6h", "1d"]
    assert visits_in("draw", ["pre", "6h", "1d"] * 2) is None
    assert visits_in("stimulus", ["none", "LPS", "PMA"] * 2, named=["stimulus"]) is None
    assert visits_in("stimulus", ["IL2", "IL6", "IL10"] * 2, named=["stimulus"]) is None


def test_there_is_no_course_where_time_is_the_outcome_or_subjects_come_once():
    assert visits_in("visit", ["pre", "post"] * 3, "aabbcc", [0, 1] * 3) is None
    assert visits_in("visit", ["1", "1", "1", "2", "2", "2"]) is None


def test_an_outcome_may_differ_within_a_visit_but_not_between_visits():
    assert visits_in("visit", ["1", "2", "3"] * 2, outcomes=[0, 1, 1, 0, 0, 1]) is None
    assert visits_in("visit", ["1", "1", "2", "2"] * 2, "aaaabbbb", [0, 1] * 4).of_samples == [0, 0, 1, 1] * 2


def test_days_of_each_subjects_own_are_counted():
    days = [str(30 * visit + subject) for subject in range(6) for visit in (2, 0, 1)]
    visits = visits_in("day", days, [row // 3 for row in range(18)], [row // 9 for row in range(18)])
    assert (visits.names, visits.of_samples) == (["visit 1", "visit 2", "visit 3"], [2, 0, 1] * 6)


def test_a_baseline_is_the_first_visit():
    visits = visits_in("when", ["pre", "6h", "1h"] * 2, "aabb", [0, 0, 1, 1], ["when"], [1, 2, 4, 5], [0, 0, 3, 3])
    assert (visits.names, visits.of_samples) == (["pre", "1h", "6h"], [2, 1, 2, 1])
