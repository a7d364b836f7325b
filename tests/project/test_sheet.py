from itertools import permutations

import pytest

from small_project import sheet_of, write
from vopo.errors import InputError
from vopo.project.folder import cell_files, match_files
from vopo.project.problems import Problems
from vopo.project.sample_files import locate_files
from vopo.project.sheet import read_sheet


def located(path):
    problems = Problems()
    files = locate_files(read_sheet(path), problems)
    problems.raise_any()
    return files


def test_samples_take_their_files_names(tmp_path):
    sheet = read_sheet(write(tmp_path / "s.csv", "File Name,g\nC:\\x\\007.FCS,a\nd1/p.1.fcs,b\nd2/p.1.fcs,b"))
    assert sheet.samples == ["007", "d1/p.1", "d2/p.1"]
    assert sheet.column("file_name") == "file"


def test_spellings_of_a_label_are_one_whatever_the_order_of_rows(tmp_path):
    for rows in permutations(["a,Non  responder", "b,non responder", "c,YES", "d,yes"]):
        labels = read_sheet(write(tmp_path / "s.csv", "\n".join(["sample,Group", *rows]))).labels("GROUP")
        assert labels == {"a": "non responder", "b": "non responder", "c": "YES", "d": "YES"}


def test_labels_that_only_look_alike_stay_apart(tmp_path):
    texts = "007 7 NA no CD4+ CD4- 1.1 1.10"
    assert list(sheet_of(tmp_path, x=texts).labels("x").values()) == texts.split()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sample,g\nA,x\nb,y\na,y", r'repeated: "a" \(rows 2, 4\)'),
        ("sample,g\n,x", "row 2: there is no sample name"),
        ("tube,g\na,x", "no column named sample or file"),
        ("sample  g\na  x", "Put tabs or commas"),
        ("sample,g", "no samples"),
    ],
)
def test_a_bad_sheet_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read_sheet(write(tmp_path / "s.csv", text))


def test_files_are_found_in_any_case_with_or_without_extension(tmp_path):
    files = [write(tmp_path / name, "") for name in ("Data/A.FCS", "Data/b.1.fcs", "config/c.fcs", "Data/d.csv")]
    write(tmp_path / "Data/b.1.csv", "")
    text = f"sample,file\na,..\\data\\a.fcs\nb,../Data/B.1\nc,\nd,{tmp_path}/Data/d"
    assert list(located(write(tmp_path / "config/s.csv", text)).values()) == files


def test_missing_and_doubled_files_are_both_reported(tmp_path):
    write(tmp_path / "a.fcs", "")
    write(tmp_path / "P07_day1.fcs", "")
    (tmp_path / "link.fcs").symlink_to("a.fcs")
    with pytest.raises(InputError, match=r'(?s)row 4: the file is missing.*"P07_day1.fcs".*rows 2, 3: the same file'):
        located(write(tmp_path / "s.csv", "sample,file\na,a\nb,link.fcs\nc,P7_day1.fcs"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sample,file\na,D:\\old\\day2\\P1.fcs\nb,gone/day1/p1", {"a": "day2/P1.fcs", "b": "day1/P1.fcs"}),
        ("sample,file\na,day1/P2.fcs\nb,elsewhere/P3.fcs", {"b": "day2/P3.fcs"}),
        ("sample,g\nP2,x\nP10,y\n001,x", {"P2": "day2/P2.fcs", "P10": "day1/Specimen_001_P10_004.fcs"}),
        ("Tube,g\nP2,x\nP3,y", {"P2": "day2/P2.fcs", "P3": "day2/P3.fcs"}),
    ],
)
def test_a_folders_files_are_matched_to_a_stale_sheet_only_where_sure(tmp_path, text, expected):
    for name in ("day1/P1", "day2/P1", "day2/P2", "day2/._P2", "day2/P3", "day1/Specimen_001_P10_004"):
        write(tmp_path / f"fcs/{name}.fcs", "")
    files = cell_files(tmp_path / "fcs", None)
    sheet = read_sheet(write(tmp_path / "s.csv", text), [path.name for path in files])
    assert len(files) == 5
    assert match_files(sheet, files) == {sample: tmp_path / "fcs" / name for sample, name in expected.items()}


def test_a_name_that_fits_two_files_is_not_guessed(tmp_path):
    files = [write(tmp_path / name, "") for name in ("day1/P1.fcs", "day2/P1.fcs")]
    with pytest.raises(InputError, match="could be any of"):
        match_files(sheet_of(tmp_path, sample="P1"), files)


@pytest.mark.parametrize("text", ["No.,g\n1,x\n2,y", "tube,rack,g\n2,3,x\n3,2,y"])
def test_a_column_that_may_fit_the_files_by_chance_is_not_taken_for_them(tmp_path, text):
    with pytest.raises(InputError, match="no column named sample or file"):
        read_sheet(write(tmp_path / "s.csv", text), ["1.fcs", "2.fcs", "3.fcs"])


@pytest.mark.parametrize(
    ("files", "samples"),
    [
        (["/home/me/day1/P1.fcs", "/home/me/day2/P1.fcs", "/home/me/day2/P2.fcs"], ["day1/P1", "day2/P1", "P2"]),
        ([r"C:\Users\me\day1\fcs\P1.fcs", r"C:\Users\me\day2\fcs\P1.fcs"], ["day1/P1", "day2/P1"]),
        (["/x/a/pre/P1.fcs", "/x/a/post/P1.fcs", "/x/b/pre/P1.fcs"], ["a/pre/P1", "a/post/P1", "b/pre/P1"]),
        (["../P1.fcs", "../again/P1.fcs"], ["P1", "again/P1"]),
    ],
)
def test_files_that_share_a_name_get_only_the_folders_that_tell_them_apart(tmp_path, files, samples):
    assert list(read_sheet(write(tmp_path / "s.csv", "\n".join(["file", *files]))).lines) == samples


def test_a_row_of_totals_is_no_sample(tmp_path):
    assert read_sheet(write(tmp_path / "s.csv", "sample,group,age\nA,x,30\nSD,y,40\nTotal,,70")).samples == ["A", "SD"]
