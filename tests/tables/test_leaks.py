"""Simulated tables of noise, with one column added that knows the outcome."""

import numpy as np
import pandas as pd
import pytest

from small_project import write
from vopo.errors import InputError
from vopo.planning.check import check_project

SIZE = 30
CASE = np.arange(SIZE) % 2
GROUP = np.arange(SIZE) % 3
JITTER = np.random.default_rng(1).uniform(0, 1, SIZE).round(3)
PLAIN = [f"pop{number}" for number in range(8)]
LABELLED = [f"Live/{name} | Freq. of Parent" for name in PLAIN]
T_CELLS = [f"CD{number}+ T cells" for number in range(30)]
TELLING = 10 + 20 * CASE + JITTER
SIX = dict.fromkeys(["crp", "ldh", "ferritin", "albumin", "urea", "lactate"], TELLING)


@pytest.fixture
def variables(tmp_path):
    def variables(gates, added, outcome=CASE, settings=""):
        table = pd.DataFrame(np.random.default_rng(0).uniform(2, 60, (SIZE, len(gates))).round(2), columns=gates)
        table.insert(0, "sample", [f"s{number}" for number in range(SIZE)])
        table.assign(y=outcome, **added).to_csv(tmp_path / "gates.csv", index=False)
        write(tmp_path / "config/config.yaml", f"analyses: {{a: {{table: gates.csv, outcome: y, {settings}}}}}")
        return check_project(tmp_path).tables["a"].variables

    return variables


@pytest.mark.parametrize("gates", [PLAIN, LABELLED])
@pytest.mark.parametrize(
    "added",
    [
        {"relapsed": [None, *CASE[1:]]},
        {"relapsed": ["NA", "1.0", *CASE[2:]]},
        {"pop9": [*(2 - CASE[:-3]), None, None, None]},
        {"rfs_months": 40 - 30 * CASE + JITTER},
        {"Follow-up (days)": 900 * JITTER},
        {"t_followup": 900 * JITTER},
        {"Mean survival": 900 * JITTER},
        {"timeToEvent": 900 * JITTER},
    ],
)
def test_a_copy_of_the_outcome_and_a_follow_up_time_are_no_variables(variables, gates, added):
    assert variables(gates, added) == gates


@pytest.mark.parametrize("name", ["CD4 T cells 6 months", "Tregs_followup", "gate3_followup", "Day7 NK"])
def test_a_gate_that_is_named_with_its_time_is_a_variable(variables, name):
    assert variables(PLAIN, {name: 50 * JITTER}) == [*PLAIN, name]


def test_among_labelled_gates_a_column_without_a_label_is_no_variable_unless_included(variables):
    assert variables(LABELLED, {"crp": JITTER}) == LABELLED
    assert variables(LABELLED, {"crp": JITTER}, settings="include: CRP") == [*LABELLED, "crp"]


@pytest.mark.parametrize(
    ("outcome", "column"),
    [
        (CASE, 10 + 20 * CASE + JITTER),
        (CASE, [1, *CASE[1:]]),
        (CASE, np.where(CASE, 20 * JITTER, np.nan)),
        (CASE, np.where(CASE, 1 + 2 * (JITTER > 0.5), 2)),
        (np.array(list("abc"))[GROUP], 10 * GROUP + JITTER),
        (np.array(list("abc"))[GROUP], 1 * (GROUP == 1)),
        (JITTER, np.exp(-3 * JITTER)),
        (JITTER, 1 * (JITTER > 0.6)),
    ],
)
def test_a_doubtful_column_that_gives_the_outcome_stops_the_run_until_the_user_decides(variables, outcome, column):
    with pytest.raises(InputError, match=r"exclude: \[grade\].*include: \[grade\]"):
        variables(PLAIN, {"grade": column}, outcome)
    assert variables(PLAIN, {"grade": column}, outcome, "exclude: [grade]") == PLAIN
    assert variables(PLAIN, {"grade": column}, outcome, "include: [grade]") == [*PLAIN, "grade"]


@pytest.mark.parametrize(
    ("gates", "added"),
    [
        (PLAIN, {"pop9": (900 * CASE + 99 * JITTER).round()}),
        (LABELLED, {"risk ratio": CASE + JITTER / 2}),
        ([f"{name} MFI" for name in PLAIN], {"risk ratio": CASE + JITTER / 2}),
    ],
)
def test_a_column_of_another_kind_than_the_rest_is_doubtful_whatever_its_name(variables, gates, added):
    with pytest.raises(InputError, match="almost perfectly"):
        variables(gates, added)


@pytest.mark.parametrize(
    ("gates", "name"), [(PLAIN, "pop9"), (PLAIN, "Plasmablasts"), (LABELLED, "Live/X | Freq. of Parent")]
)
def test_a_true_gate_may_separate_the_classes_perfectly(variables, gates, name):
    assert variables(gates, {name: 10 + 20 * CASE + JITTER}) == [*gates, name]


@pytest.mark.parametrize(
    ("suffix", "names"),
    [
        ("", list(SIX)),
        (" (%)", [f"{name} (%)" for name in SIX]),
        ("", ["Months to B cell recovery"]),
        ("", ["Neutrophil engraftment day"]),
        (" day 7", ["Day to B cell recovery"]),
        (" (%)", ["Tumour shrinkage (%)"]),
        (" count", ["Lesion count"]),
        (" at baseline", ["Stage at baseline"]),
    ],
)
def test_clinical_columns_among_named_cells_stop_the_run_whatever_they_share_with_them(variables, suffix, names):
    with pytest.raises(InputError, match="almost perfectly") as stop:
        variables([gate + suffix for gate in T_CELLS], dict.fromkeys(names, TELLING))
    assert all(name in str(stop.value) for name in names)


def test_many_telling_columns_are_the_gates_where_no_header_shows_a_gate(variables):
    assert variables(["alpha", "beta"], SIX) == ["alpha", "beta", *SIX]


def test_a_time_that_all_gates_share_makes_none_doubtful(variables):
    assert "Tregs day 7" in variables([f"{gate} day 7" for gate in T_CELLS], {"Tregs day 7": TELLING})


def test_a_doubtful_column_that_tells_little_is_a_variable(variables):
    assert variables(PLAIN, {"grade": 20 * JITTER + 3 * CASE}) == [*PLAIN, "grade"]


def test_a_misspelt_exclusion_is_an_error(variables):
    with pytest.raises(InputError, match=r'exclude: .* no column named "grde".*"grade"'):
        variables(PLAIN, {"grade": JITTER}, settings="exclude: grde")


def test_the_outcome_cannot_be_included(variables):
    assert variables(PLAIN, {"copy": CASE}, settings="include: [y, copy]") == PLAIN


@pytest.mark.parametrize(
    ("file", "outcome", "count"),
    [
        ("aml_counts/counts.csv", "diagnosis", 378),
        ("chikungunya_paired/assigment_subset_frequencies.csv", "phase", 28),
        ("chikungunya_paired/profiling_subset_frequencies.csv", "phase", 66),
    ],
)
def test_real_strong_gates_do_not_stop_a_run(shared_data, tmp_path, file, outcome, count):
    table = shared_data / "tables" / file
    config = f"samples: {table.parent}/samples.tsv\nanalyses: {{a: {{table: {table}, outcome: {outcome}}}}}"
    write(tmp_path / "config/config.yaml", config)
    assert len(check_project(tmp_path).tables["a"].variables) == count
