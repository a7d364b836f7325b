import math
from datetime import date

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from small_project import write
from vopo.errors import InputError
from vopo.project import grid
from vopo.project.grid import read_grid, read_records, write_records
from vopo.project.numbers import parse_numbers, with_decimal_points
from vopo.project.panel import Marker, read_panel, write_panel

CLEAN = [{"sample": "007", "site": "Zürich"}, {"sample": "NA", "site": "37°"}]


@pytest.mark.parametrize(
    "saved",
    [
        "sample\tsite\n007\tZürich\nNA\t37°".encode(),
        "Sample;site\r\n007;Zürich\r\nNA;37°\r\n;\r\n".encode("cp1252"),
        "sample\tsite\r\n007\tZürich\r\nNA\t37°\r\n".encode("utf-16"),
        '"SAMPLE", "site",\r"007", "Zürich",\r\r NA ,37°,'.encode("utf-8-sig"),
        "```csv\nｓａｍｐｌｅ,site\n007,Zürich\nNA,37°\n```\n".encode(),
        "sep=;\nStudy 4, visit 1\nBy A, B\n\n;sample;site\n;007;Zu\u0308rich\n;sample;site\n;NA;37°".encode(),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, saved):
    (tmp_path / "t.csv").write_bytes(saved)
    assert read_records(tmp_path / "t.csv", ["sample"]).rows == CLEAN


@given(st.lists(st.sampled_from(["é", "°", "µ", "±", "½", "ß", "ñ", "γ", "≥", "患", "ж", "a"]), min_size=1, max_size=4))
def test_utf8_is_never_taken_for_another_encoding(tmp_path_factory, cells):
    path = write(tmp_path_factory.getbasetemp() / "utf8.csv", "\n".join(f"s;{cell}" for cell in cells))
    assert [row[1] for row in read_grid(path).rows] == cells


def test_decimal_commas_are_no_separator_and_rows_keep_their_numbers(tmp_path):
    table = read_grid(write(tmp_path / "t.csv", "a;b;c\n\nx;1,5;2,5\ny;3,5;4,5"))
    assert (table.rows[1], table.lines) == (["x", "1,5", "2,5"], [1, 3, 4])


def test_a_workbook_gives_the_texts_that_excel_shows(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("samples")
    for row in [["Title"], [], ["Sample", "patient", "x"], ["007", 12, date(2020, 1, 1)], [8, None, 0.1 + 0.2]]:
        sheet.append(row)
    sheet.merge_cells("B4:B5")
    book.save(tmp_path / "t.xlsx")
    records = read_records(tmp_path / "t.xlsx", ["sample"])
    assert [list(row.values()) for row in records.rows] == [["007", "12", "2020-01-01"], ["8", "12", "0.3"]]
    assert records.lines == [4, 5]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", b"", "is empty"),
        ("t.csv", b"PK\x03\x04\0\0\xff\x81", "not text"),
        ("t.xlsx", b"sample,group", "cannot be read as a workbook"),
        ("t.csv", b'sample,group\na,"open\nb,c', "row 2: a quotation mark"),
        ("t.csv", b"sample,site,group\na,Paris,x\nb,Paris, Nord,y", "row 3: there are more cells"),
        ("t.csv", b"sample,x,Sample\na,b,c", "more than one column is named sample"),
    ],
)
def test_a_damaged_table_is_refused_with_its_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_records(tmp_path / name, ["sample"])


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "t.csv").open("wb") as stream:
        stream.truncate(grid.MOST_MEGABYTES * 2**20 + 1)
    with pytest.raises(InputError, match="limit"):
        read_grid(tmp_path / "t.csv")


@pytest.mark.parametrize(("cell", "column"), [("Z1048576", 26), ("XFD1048576", 16384)])
def test_a_workbook_with_a_far_stray_cell_is_refused_before_it_is_loaded(tmp_path, cell, column):
    book = openpyxl.Workbook()
    book.active["A1"] = "sample"
    book.active[cell] = "x"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match=f"row 1048576 and column {column}"):
        read_grid(tmp_path / "t.xlsx")


def test_a_far_cell_that_is_only_formatted_or_is_on_a_hidden_sheet_does_no_harm(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = "sample"
    book.active["XFD1048576"].number_format = "0.00"
    hidden = book.create_sheet("old")
    hidden.sheet_state = "hidden"
    hidden["A1"] = hidden["XFD1048576"] = "x"
    book.save(tmp_path / "t.xlsx")
    assert read_records(tmp_path / "t.xlsx", ["sample"]).columns == ["sample"]


def test_a_header_of_thousands_of_flowjo_gates_is_read(tmp_path):
    header = [f"Lymphocytes/Single Cells/Live/CD45+/T cells/Q{gate} | Freq. of Parent (%)" for gate in range(3000)]
    table = read_grid(write(tmp_path / "t.csv", "," + ",".join(header) + "\na.fcs" + ",1.5" * 3000))
    assert table.rows[0][1:] == header


@pytest.mark.parametrize(
    ("encoding", "column", "labels"),
    [
        ("cp1252", "réponse", ["répondeur", "contrôle"]),
        ("cp1252", "T cells/µL", ["niño", "São Paulo"]),
        ("cp932", "診断", ["再発あり", "再発なし"]),
        ("gbk", "分组", ["患者", "健康对照"]),
        ("big5", "組別", ["病人", "健康對照"]),
        ("cp949", "그룹", ["환자", "대조군"]),
        ("cp1251", "группа", ["больной", "здоровый"]),
        ("utf-16", "群", ["é", "ж"]),
        ("utf-16-le", "group", ["é", "b"]),
    ],
)
def test_a_sheet_is_read_in_the_encoding_of_its_country(tmp_path, encoding, column, labels):
    rows = [["sample", "file", column], *([f"P{n}", f"P{n}_day1.fcs", labels[n % 2]] for n in range(30))]
    (tmp_path / "t.csv").write_bytes("\r\n".join(map(",".join, rows)).encode(encoding))
    assert read_grid(tmp_path / "t.csv").rows == rows


def test_written_text_is_no_formula_and_reads_back(tmp_path):
    rows = [{"sample": text} for text in ["=1+1", "+/-", "-3", 'a\t"b"']]
    write_records(tmp_path / "t.tsv", ["sample"], rows)
    assert "\n'=1+1\n" in (tmp_path / "t.tsv").read_text()
    assert read_records(tmp_path / "t.tsv", ["sample"]).rows == rows


@pytest.mark.parametrize(
    ("texts", "separator", "expected"),
    [
        (["1,5", "1.234", "2.000,25 %"], "\t", [1.5, 1234, 2000.25]),
        (["1.5", "1,234", "−2e3", "1 000"], "\t", [1.5, 1234, -2000, 1000]),
        (["1,234", "１２．５"], ",", [1234, 12.5]),
        (["1,234"], ";", [1.234]),
        (["1.234"], "\t", [1.234]),
        (["n/a", "", "<5", "inf", "1e999", "1.2.3"], "", [math.nan, math.nan, None, None, None, None]),
    ],
)
def test_the_decimal_mark_is_decided_from_all_the_numbers(texts, separator, expected):
    assert parse_numbers(texts, "t", separator) == pytest.approx(expected, nan_ok=True)
    assert parse_numbers(with_decimal_points(texts, "t", separator), "t") == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    ("texts", "separator"),
    [(["1,234"], "\t"), (["1.234", "950"], ";"), (["1.400", "620"], "\t"), (["1.5", "2,5"], ",")],
)
def test_an_ambiguous_number_is_not_guessed(texts, separator):
    with pytest.raises(InputError, match=texts[0]):
        parse_numbers(texts, "t", separator)


def test_a_panel_survives_writing_and_editing(tmp_path):
    panel = [Marker("FITC-A", "CD3", "type", 7.5, ("CD3e", "T3")), Marker("Time", "Time", "ignore")]
    write_panel(tmp_path / "p.tsv", panel)
    assert read_panel(tmp_path / "p.tsv") == panel
    edited = 'Panel 2\nRole;Marker;Channel;Cofactor;Aliases\nType;CD3;FITC-A;7,5;"CD3e, T3"\nIGNORE;;Time'
    assert read_panel(write(tmp_path / "p.csv", edited)) == panel


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("channel,marker,role,cofactor\nA,CD3,tpye,5\nB,CD4,type,0", r'(?s)row 2.*mean "type".*row 3.*above 0'),
        ("channel,marker,role\nA,CD3,type\nB,cd3,state", "more than one row"),
        ("channel,marker,role\nA,CD3,ignore", "no marker is used"),
        ("channel,marker\nA,CD3", "no column named role"),
        ("channel,marker,role,cofactors\nA,CD3,type,5", 'mean "cofactor"'),
    ],
)
def test_a_bad_panel_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read_panel(write(tmp_path / "p.csv", text))
