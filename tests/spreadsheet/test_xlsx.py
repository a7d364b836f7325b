import time

import numpy as np
import openpyxl
import pandas as pd
import pytest

from small_project import sheet_of
from vopo.project.facts import facts_beside, typed_facts
from vopo.spreadsheet.xlsx import Worksheet, write_workbook

TEXTS = ["=A1", "{=SUM(A1)}", "+1", "@x", "007", "1-Mar", "http://example.org", "<r>a&</r>", "患者 αβ", "TRUE"]


def worksheet(title="Counts"):
    values = pd.DataFrame(np.arange(2 * len(TEXTS)).reshape(-1, 2) / 4).add_prefix("=c")
    values.iloc[0, :2] = np.nan, np.inf
    return Worksheet(title, "Numbers.", pd.DataFrame({"sample": TEXTS}), values)


def test_text_stays_text_and_what_is_no_number_is_blank(tmp_path):
    write_workbook(tmp_path / "a.xlsx", [worksheet()], ["=note"])
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert list(book["Counts"].values)[:3] == [("sample", "=c0", "=c1"), ("=A1", None, None), (TEXTS[1], 0.5, 0.75)]
    assert [cell.value for cell in book["Counts"]["A"]][1:] == TEXTS
    cells = [cell for sheet in book for row in sheet for cell in row]
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)


def test_the_bytes_do_not_depend_on_when_they_are_written(tmp_path):
    write_workbook(tmp_path / "a.xlsx", [worksheet()], [])
    time.sleep(2.1)  # a zip file's clock ticks every two seconds
    write_workbook(tmp_path / "b.xlsx", [worksheet()], [])
    assert (tmp_path / "a.xlsx").read_bytes() == (tmp_path / "b.xlsx").read_bytes()


def test_columns_past_excels_last_go_on_in_another_worksheet(tmp_path):
    wide = Worksheet("Wide", "", pd.DataFrame({"sample": ["a"]}), pd.DataFrame([range(16_384)]).add_prefix("c"))
    write_workbook(tmp_path / "a.xlsx", [wide], [])
    book = openpyxl.load_workbook(tmp_path / "a.xlsx", read_only=True)
    assert list(book["Wide (2)"].values) == [("sample", "c16383"), ("a", 16_383)]


def test_any_titles_become_ones_that_excel_takes(tmp_path):
    titles = ["a/b: [c]?", "about", "History", "x" * 40, "X" * 40]
    write_workbook(tmp_path / "a.xlsx", [worksheet(title) for title in titles], [])
    written = openpyxl.load_workbook(tmp_path / "a.xlsx").sheetnames
    assert written == ["a b   c", "about (2)", "History (2)", "x" * 31, "X" * 27 + " (2)", "About"]


@pytest.mark.parametrize(
    ("typed", "wanted"),
    [
        ("61 -0.5 NA _", [61, -0.5, np.nan, np.nan]),
        ("1,5 2,25 3 4", [1.5, 2.25, 3, 4]),
        ("007 8 9 10", ["007", "8", "9", "10"]),
        ("1E5 2E3 3 4", ["1E5", "2E3", "3", "4"]),
        ("12345678901234567 2 3 4", ["12345678901234567", "2", "3", "4"]),
        ("NA EU _ NA", ["NA", "EU", "", "NA"]),
        ("yes Yes yes no", ["yes", "yes", "yes", "no"]),
    ],
)
def test_a_column_of_the_sheet_is_numbers_only_if_nothing_is_lost(tmp_path, typed, wanted):
    sheet = sheet_of(tmp_path, sample="1 2 3 4", file="a b c d", fact=typed)
    np.testing.assert_equal(typed_facts(sheet, sheet.samples), {"sample": list("1234"), "fact": wanted})


def test_a_column_of_the_sheet_gives_way_to_one_of_vopos():
    facts = {"sample": ["a"], "event": ["died"], "sheet_event": ["x"]}
    assert facts_beside(facts, ["sample", "event"]).to_dict("list") == {
        "sample": ["a"],
        "sheet_event": ["died"],
        "sheet_sheet_event": ["x"],
    }
