import os

import pytest

from vopo import InputError
from vopo.project.folder import cell_files, match_files, name_files
from vopo.project.problems import Problems
from vopo.project.sample_files import locate_files, readable
from vopo.project.sheet import read_sheet


def make(folder, *names, content=b"FCS2.0    "):
    paths = [folder / os.fsdecode(name) for name in names]
    for path in paths:
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
    return paths


def sheet_naming(folder, *files):
    path = folder / "sheet.csv"
    path.write_text("sample,file\n" + "".join(f"{n},{file}\n" for n, file in enumerate(files)), encoding="utf-8")
    return read_sheet(path)


def test_cellquests_files_are_found_by_their_content_and_keep_their_numbers(tmp_path):
    make(tmp_path, "s1.001", "s1.002", "plate.B08", "s2.fcs", "s2.fcs.bak", "s3.001", "s3.001.fcs")
    make(tmp_path, "archive.001", "notes.txt", content=b"other")
    assert list(name_files(cell_files(tmp_path, None))) == ["plate.B08", "s1.001", "s1.002", "s2", "s3.001"]


def test_fcs_files_under_any_name_are_found_where_there_are_no_others(tmp_path):
    files = make(tmp_path, "tube 1", "tube 2.dat")
    make(tmp_path, "counts.csv", content=b"a,b")
    assert cell_files(tmp_path, None) == files


def test_no_file_is_lost_to_another_of_the_same_stem(tmp_path):
    files = make(tmp_path, "a.fcs", "a.lmd", "b.fcs", "day2/b.fcs")
    assert list(name_files(files)) == ["a.fcs", "a.lmd", "b", "day2/b"]


@pytest.mark.parametrize("place", ["", "gone/"])
def test_a_sheet_may_leave_out_a_number_only_where_it_is_the_only_one(tmp_path, place):
    files = make(tmp_path, "s1.001", "s1.002", "s2.003", "day1/s3.004", "day2/s3.005")
    sheet = sheet_naming(tmp_path, *(place + name for name in ("s1.002", "S1.001", "s2", "day2/s3", "s2.004")))
    assert match_files(sheet, files) == {"0": files[1], "1": files[0], "2": files[2], "3": files[4]}
    with pytest.raises(InputError, match=r"any of .*s1\.001, .*s1\.002"):
        match_files(sheet_naming(tmp_path, place + "s1"), files)


def test_names_that_are_not_utf8_are_spelled_as_text_and_found_again_by_it(tmp_path):
    files = make(tmp_path, b"J\xe4nner/M\xfcller.fcs", b"J\xe4nner/M\xf6ller.fcs", b"\x8c\x9f\x91\xcc\x81\x8f.fcs")
    assert list(name_files(files))[:2] == ["Müller", "Möller"]
    problems = Problems()
    assert list(locate_files(sheet_naming(tmp_path, *map(readable, files)), problems).values()) == files
    assert not problems
    assert match_files(sheet_naming(tmp_path, "D:\\old\\müller.fcs"), files) == {"0": files[0]}


def test_a_name_in_an_eastern_encoding_is_found_by_its_own_spelling(tmp_path):
    files = make(tmp_path, "検体1.fcs".encode("cp932"))
    assert match_files(sheet_naming(tmp_path, "検体1"), files) == {"0": files[0]}


def test_one_name_in_two_encodings_is_refused(tmp_path):
    with pytest.raises(InputError, match="Two files are named Müller"):
        name_files(make(tmp_path, b"M\xfcller.fcs", "Müller.fcs"))
