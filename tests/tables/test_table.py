import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from vopo.errors import InputError
from vopo.project.sheet import read_sheet
from vopo.tables.matching import match_table
from vopo.tables.scales import header_scale
from vopo.tables.table import describe, guess_denominator, interpret

SHEET = "sample,file,status\nA,fcs/tube 1.fcs,ill\nB,fcs/tube 2.fcs,well\nC,fcs/tube 3.fcs,ill\n"
FRACTIONS = [[0.125, 0.5], [0.25, np.nan], [0.375, 0.0625]]
FLOWJO = """,Live/T | Freq. of Parent (%),Live/T | Median (Comp-A :: CD3),Live | Count,
Compensation Specimen_Unstained.fcs,,,,
tube 3.fcs,0.5,0.7,40,
tube 1.fcs,4.19E-1,n/a,900,
tube 2.fcs,0,0.2,800,
Mean,0.3,0.45,580,
SD,0.2,0.3,470,
"""


def read_gated_table(path, settings, sheet):
    return interpret(path, match_table(path, settings, sheet), settings)


@pytest.fixture
def read(tmp_path):
    def read(text, sheet=SHEET, using=read_gated_table, **settings):
        (tmp_path / "gates.csv").write_text(text)
        (tmp_path / "sheet.csv").write_text(sheet or "")
        return using(
            tmp_path / "gates.csv", {"outcome": "status"} | settings, sheet and read_sheet(tmp_path / "sheet.csv")
        )

    return read


def test_a_lone_sample_may_head_a_column(read):
    table = read("FCS Filename,tube 2.fcs\nT,0.25\nNK,0.5")
    assert (table.samples, table.variables, table.values.tolist()) == (["B"], ["T", "NK"], [[0.25, 0.5]])


def test_a_flowjo_export_reads_as_it_is(read):
    table = read(FLOWJO)
    assert (table.samples, table.scales) == (["A", "B", "C"], ["proportion", "value", "count"])
    np.testing.assert_allclose(table.values, [[0.00419, np.nan, 900], [0, 0.2, 800], [0.005, 0.7, 40]])
    assert np.argwhere(table.few_events).tolist() == [[2, 0]]
    assert "Compensation Specimen_Unstained.fcs" in "".join(describe(table))


@pytest.mark.parametrize(
    "text",
    [
        "id,T,NK\nA,0.125,0.5\nB,0.25,\nC,0.375,0.0625",
        '"","id","T","NK"\n"1","C",0.375,0.0625\n"2","B",0.25,NA\n"3","A",0.125,0.5',
        "T\tNK\nA\t0.125\t0.5\nB\t0.25\tNA\nC\t0.375\t0.0625",
        "Gates of May\n\nid;T;NK\na;12,5 %;50 %\n;;\nb;25 %;n/a\nc;37,5 %;6,25 %",
        "Gates of May\n,gate,A,B,C\n1,T,12.5,25,37.5\n2,NK,50,,6.25",
        "FCS Filename,tube 1.fcs,tube 2,TUBE 3.FCS\nT,0.125,0.25,0.375\nNK,0.5,,0.0625",
        "A,B,C,gate\n0.125,0.25,0.375,T\n0.5,,0.0625,NK",
        "id,T,NK,Total events\nA,10,40,80\nB,50,,200\nC,600,100,1600",
        "id,Patient ID,age,status,note,T,NK\nA,7,61,1,ok,0.125,0.5\nB,8,45,0,,0.25,\nC,9,70,1,late,0.375,0.0625",
    ],
)
def test_each_export_gives_the_same_fractions(read, text):
    table = read(text)
    assert (table.samples, table.variables, table.scales) == (["A", "B", "C"], ["T", "NK"], ["proportion"] * 2)
    np.testing.assert_allclose(table.values, FRACTIONS)


@pytest.mark.parametrize("stored_as", [1, 100])
def test_a_workbooks_percentages_may_be_stored_as_fractions(tmp_path, stored_as):
    (pd.DataFrame(FRACTIONS, index=list("ABC"), columns=["T %", "NK %"]) * stored_as).to_excel(tmp_path / "gates.xlsx")
    np.testing.assert_allclose(read_gated_table(tmp_path / "gates.xlsx", {}, None).values, FRACTIONS)


def test_row_numbers_are_not_taken_for_numbered_samples(read):
    table = read(",id,T\n1,3,0.3\n2,1,0.1\n3,2,0.2", sheet="sample,status\n1,ill\n2,well\n3,ill")
    assert table.values[:, 0].tolist() == [0.1, 0.2, 0.3]


@pytest.mark.parametrize(
    "text",
    [
        "tube,who,status,later,T,NK\nA.fcs,4,1,9,0.125,0.5\nB.fcs,4,0,7,0.25,\nC.fcs,5,1,2,0.375,0.0625",
        "gate,A,B,C\nwho,4,4,5\nstatus,1,0,1\nlater,9,7,2\nT,0.125,0.25,0.375\nNK,0.5,,0.0625",
    ],
)
def test_a_table_can_be_its_own_sheet_and_no_outcome_is_a_variable(read, text):
    matched = read(text, sheet=None, using=lambda *given: match_table(*given, [{"outcome": "later"}]), subject="who")
    assert list(matched.measured) == ["T", "NK"]
    assert matched.sheet.labels("status") == {"A": "1", "B": "0", "C": "1"}
    assert matched.sheet.labels("who") == {"A": "4", "B": "4", "C": "5"}


def test_the_outcome_under_another_name_is_no_variable(read):
    table = read("id,code,T\nA,1,0.1\nB,0,0.2\nC,1,0.3\nD,0,0.4", sheet=SHEET + "D,d.fcs,well")
    assert table.variables == ["T"]


def test_each_gate_is_divided_by_its_parent(read):
    text = ",Live | Count,Live/T | Count,Live/T/CD4 | Count\nA,1000,200,50\nB,500,40,30\nC,100,0,0"
    table = read(text, denominator="parent")
    np.testing.assert_allclose(table.values, [[0.2, 0.25], [0.08, 0.75], [0, np.nan]])
    assert table.few_events.tolist() == [[False, False], [False, True], [False, True]]
    assert read(text, using=guess_denominator) == "parent"
    np.testing.assert_allclose(read(text, denominator="Live").values[0], [0.2, 0.05])


@pytest.mark.parametrize(
    ("text", "scales"),
    [
        ("id,pSTAT1,pS6\nA,0.1,-0.2\nB,0.9,1.4\nC,0.5,0.3", ["value", "value"]),
        ("id,pSTAT1,pS6,T_Frequency\nA,0.1,0.2,31\nB,0.9,0.4,8.5\nC,0.5,0.3,9", ["value", "value", "proportion"]),
        ("id,T cells/µL,CD3 MFI\nA,900,0.2\nB,40,0.4\nC,0,0.3", ["concentration", "value"]),
    ],
)
def test_values_between_0_and_1_are_not_proportions_for_that_alone(read, text, scales):
    assert read(text).scales == scales


@pytest.mark.parametrize(
    ("header", "scale"),
    [
        ("Counting beads/Mean-high | Freq. of Parent", "percent"),
        ("T cells | Geometric Mean (CD3)", "value"),
        ("cd3_EventCounts", "count"),
        ("cd3_PercentOfParent", "percent"),
        ("Encounter_Monocytes", ""),
        ("Live/Lymphocytes", ""),
    ],
)
def test_a_header_states_its_scale(header, scale):
    assert header_scale(header) == scale


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,T,NK\nA,10,4\nB,50,7\nC,60,1", "scale of T, NK is ambiguous.*percentages or counts"),
        ("id,T,NK\nA,1.5,4\nB,5,7\nC,6,1", "percentages or transformed intensities"),
        ("id,total,T\nA,500,4\nB,500,700\nC,600,1", "B has 700 in T and 500 in total"),
        ("id,CD3,CD4\nA,500,4\nB,800,700\nC,600,1", "denominator: CD3"),
        ("id,T %\nA,10\nB,150\nC,60", r"150 \(B, T %\) is no percent"),
        ("id,T\nA,0.1\nB,O.2\nC,0.3", r'"O.2" \(B, T\)'),
        ("id,T\nA,0.1\nBB,0.2\nC,0.3", "B is not in .* which has BB"),
        ("id,T\nA,0.1\nB,0.2\nB.fcs,0.3", "sample B more than once"),
        ("id,T,T\nA,0.1,0.2\nB,0.2,0.1\nC,0.3,0.1", 'named "T"'),
        ("id,T\nA,0.1\nB,0,2\nC,0.3", '"2" of B belongs to no named variable'),
        ("id,T\nX,0.1\nY,0.2", "names none of the sheet's samples"),
    ],
)
def test_a_problem_is_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("id,T\nA,0.1\nC,0.3", "Left out, as only the sheet has them: B."),
        ("id,T\nFMO,0.1\nA,0.1\nB,0.2\nC,0.3", "Left out, as the sheet doesn't have them: FMO."),
    ],
)
def test_a_sample_on_one_side_only_is_named(read, text, note):
    assert note in describe(read(text))


def test_reading_needs_no_heavy_library():
    code = "import sys, vopo.tables.table; print({'pandas', 'scipy', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_real_flowjo_exports_give_what_pandas_reads(shared_data):
    paths = sorted((shared_data / "tables" / "flowjo_exports").glob("*.csv"))
    assert len(paths) == 13
    for path in paths:
        expected = pd.read_csv(path, index_col=0).drop(["Mean", "SD"]).dropna(how="all").dropna(how="all", axis=1)
        table = read_gated_table(path, {}, None)
        assert (table.variables, len(table.samples)) == (list(expected), len(expected))
        divisors = np.where(expected.columns.str.contains("Freq. of"), 100, 1)
        np.testing.assert_allclose(table.values * divisors, expected.loc[[f"{name}.fcs" for name in table.samples]])


@pytest.mark.parametrize(
    ("file", "shape", "proportions"),
    [
        ("aml_counts/counts.csv", (359, 378), 378),
        ("chikungunya_paired/profiling_subset_frequencies.csv", (86, 66), 66),
        ("stabl_ssi/CyTOF.csv", (93, 1125), 34),
        ("stabl_labor/CyTOF.csv", (150, 1502), 0),
    ],
)
def test_real_tables_read_untouched(shared_data, file, shape, proportions):
    path = shared_data / "tables" / file
    table = read_gated_table(path, {}, read_sheet(path.parent / "samples.tsv"))
    assert (table.values.shape, table.scales.count("proportion")) == (shape, proportions)


def test_without_a_column_of_names_no_variable_is_taken_for_one(read):
    table = read("Gates of May\nT,NK,status\n0.125,0.5,ill\n0.25,,well\n0.375,0.0625,ill", sheet=None)
    assert table.samples == ["row 3", "row 4", "row 5"]
    np.testing.assert_allclose(table.values, FRACTIONS)


def test_the_column_of_names_can_be_the_subject(read):
    matched = read(
        "mouse,status,T\nm1,ill,0.1\nm2,well,0.2\nm3,ill,0.4", sheet=None, using=match_table, subject="mouse"
    )
    assert matched.sheet.labels("mouse") == {"m1": "m1", "m2": "m2", "m3": "m3"}


@pytest.mark.parametrize("footer", ["", "Mean,0.3\nSD,0.158\n", "SEM,0.0707\n"])
@pytest.mark.parametrize("names", [["AB", "CV", "SD", "JK", "TW"], ["AB", "JK", "TW", "CV", "SD"]])
@pytest.mark.parametrize("with_sheet", [False, True])
def test_initials_are_samples_and_summaries_are_not(read, names, footer, with_sheet):
    rows = [f"{name},{value}\n" for name, value in zip(names, [0.1, 0.2, 0.3, 0.4, 0.5], strict=True)]
    sheet = "sample,status\n" + "".join(f"{name},ill\n" for name in names)
    table = read(",T\n" + "".join(rows) + footer, sheet=sheet if with_sheet else None)
    assert dict(zip(table.samples, table.values[:, 0], strict=True)) == {
        name: pytest.approx((row + 1) / 10) for row, name in enumerate(names)
    }


def test_the_summaries_of_each_pasted_table_are_left_out_and_named(read):
    table = read(",T\nA,0.1\nB,0.3\nMean,0.2\nSD,0.14\n,T\nC,0.5\nMean,0.5\nSD,0", sheet=None)
    assert table.samples == ["A", "B", "C"]
    assert "Left out, as they summarise the samples: Mean, SD." in table.notes


def test_paths_in_a_table_become_short_names_that_match_it_again(read):
    text = "file,T\n/home/me/day1/P1.fcs,0.1\n/home/me/day2/P1.fcs,0.2\n/home/me/day2/P2.fcs,0.3"
    assert read(text, sheet=None).samples == ["P2", "day1/P1", "day2/P1"]
    table = read(text, sheet="sample,status\nday1/P1,ill\nday2/P1,well\nP2,ill")
    assert table.values[:, 0].tolist() == [0.3, 0.1, 0.2]


def test_a_page_of_notes_before_the_table_is_passed_over(tmp_path):
    with pd.ExcelWriter(tmp_path / "gates.xlsx") as book:
        pd.DataFrame({"Gated in May": ["See the next page"]}).to_excel(book, sheet_name="notes", index=False)
        pd.DataFrame(FRACTIONS, index=list("ABC"), columns=["T", "NK"]).to_excel(book, sheet_name="gates")
    np.testing.assert_allclose(read_gated_table(tmp_path / "gates.xlsx", {}, None).values, FRACTIONS)


def test_a_sum_of_percentages_is_no_denominator(read):
    table = read("id,T %,NK %,T count,Total\nA,10.5,4,900,914.5\nB,20,5,800,825\nC,30,6,700,736")
    assert table.scales == ["proportion", "proportion", "count"]
