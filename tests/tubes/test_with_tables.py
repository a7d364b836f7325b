import numpy as np
import pytest

from tube_projects import SUBJECTS, rows_of, write_rows, write_tubes
from vopo.errors import InputError
from vopo.planning.check import check_project

IL6 = dict(zip(SUBJECTS, [3.5, 1.5, 4.5, 1.25, 5.5, 9.5, 2.5, 6.5], strict=True))
VISITS = {"specimen": ["subject", "visit"]}


def joined(folder, rows, table, analysis=None, **top):
    write_rows(folder / "plasma.tsv", table)
    project = check_project(write_tubes(folder, rows, {"with_tables": "plasma.tsv"} | (analysis or {}), **top))
    block = project.joined_tables["main"]["plasma"].block()
    return {
        name: dict(zip(block.samples, block.values[:, place], strict=True)) for place, name in enumerate(block.names)
    }


@pytest.mark.parametrize("header", ["subject", "Subject ", "patient_id"])
@pytest.mark.parametrize("name", ["{}", "{}_T", "{}_B.fcs"])
def test_a_table_may_name_the_subject_or_any_of_its_files(tmp_path, header, name):
    table = [{header: name.format(subject), "IL6": value} for subject, value in IL6.items()]
    assert joined(tmp_path, rows_of(), table[::-1]) == {"IL6": IL6}


def test_a_table_by_subject_and_visit_gives_each_specimen_its_own_values(tmp_path):
    table = [{"visit": f"d{day}", "subject": each, "IL6": IL6[each] + day} for each in SUBJECTS for day in (0, 7)]
    found = joined(tmp_path, rows_of(visit=["d0", "d7"]), table, **VISITS)["IL6"]
    assert (found["p1, d0"], found["p1, d7"]) == (1.5, 8.5)
    changes = joined(tmp_path, rows_of(visit=["d0", "d7"]), table, {"baseline": {"visit": "d0"}}, **VISITS)["IL6"]
    assert changes == {f"{subject}, d7": 7 for subject in SUBJECTS}


def test_what_is_known_once_of_a_subject_is_not_subtracted_from_itself(tmp_path):
    table = [{"subject": subject, "age": value} for subject, value in IL6.items()]
    found = joined(tmp_path, rows_of(visit=["d0", "d7"]), table, {"baseline": {"visit": "d0"}}, **VISITS)
    assert found == {"age": {f"{subject}, d7": value for subject, value in IL6.items()}}


def test_a_table_with_a_row_for_each_file_gives_columns_for_each_part(tmp_path):
    rows = rows_of("T", stim=["none", "LPS"])
    table = [{"sample": row["sample"], "Tregs %": IL6[row["subject"]] + (row["stim"] == "LPS")} for row in rows]
    found = joined(tmp_path, rows, table, {"join": "stim"}, panel="config/panel_T.tsv")
    np.testing.assert_allclose([found["Tregs % (none)"]["p0"], found["Tregs % (LPS)"]["p0"]], [0.035, 0.045])


def test_a_table_need_not_have_every_row_of_an_analysis_of_one_panel(tmp_path):
    table = [{"subject": subject, "IL6": IL6.get(subject, 1)} for subject in [*SUBJECTS[1:], "p99"]]
    found = joined(tmp_path, rows_of("T"), table, panel="config/panel_T.tsv")
    assert found == {"IL6": {f"{subject}_T": IL6[subject] for subject in SUBJECTS[1:]}}


def test_the_outcome_a_follow_up_time_and_what_is_excluded_are_no_variables(tmp_path):
    table = [
        {"subject": each, "IL6": IL6[each], "relapsed": row % 2, "rfs_months": 9 - row, "score": row + 0.5}
        for row, each in enumerate(SUBJECTS)
    ]
    assert list(joined(tmp_path, rows_of(), table, {"exclude": "score"})) == ["IL6"]
    with pytest.raises(InputError, match=r'exclude: .* has no column named "scores"'):
        joined(tmp_path, rows_of(), table, {"exclude": "scores"})


def test_a_column_that_gives_the_outcome_away_stops_the_check(tmp_path):
    table = [{"subject": each, "IL6": IL6[each], "risk": row % 2 * 50 + row} for row, each in enumerate(SUBJECTS)]
    with pytest.raises(InputError, match="the column risk alone gives group almost perfectly"):
        joined(tmp_path, rows_of(), table)


def test_names_that_match_nothing_are_not_replaced_by_a_column_that_does(tmp_path):
    rows = [row | {"age": IL6[row["subject"]]} for row in rows_of()]
    table = [{"subject": f"x{subject}", "age": value, "IL6": 2 * value + 100} for subject, value in IL6.items()]
    with pytest.raises(InputError, match="names none of the sheet's samples"):
        joined(tmp_path, rows, table)


def test_an_analysis_of_a_table_takes_more_tables_and_may_name_specimens(tmp_path):
    write_rows(tmp_path / "gates.tsv", [{"subject": each, "T %": 2 * IL6[each]} for each in SUBJECTS])
    table = [{"subject": subject, "IL6": value} for subject, value in IL6.items()]
    assert joined(tmp_path, rows_of(), table, {"table": "gates.tsv"}) == {"IL6": IL6}
