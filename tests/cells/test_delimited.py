import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from cells.made_files import DYES, panel_of, stained, survey, write_fcs
from vopo import InputError
from vopo.cells.events import read_header
from vopo.cells.load import load_cells

VALUES = stained()
TABLE = pd.DataFrame(VALUES.astype(float), columns=[f"{channel} :: {marker}" for channel, marker in DYES.items()])
CLEAN = TABLE.to_csv(index=False)

SAVED = {
    "FlowJo": CLEAN,
    "FlowJo, compensated": TABLE.add_prefix("FJComp-").to_csv(index=False),
    "OMIQ": TABLE.assign(OmiqFilter="live, single").to_csv(index=False).replace(" :: ", "___"),
    "markers alone, reordered": TABLE.set_axis(list(DYES.values()), axis=1).iloc[:, ::-1].to_csv(index=False),
    "R, with row names": TABLE.to_csv(quoting=2),
    "semicolons and decimal commas": TABLE.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": TABLE.to_csv(index=False, decimal=","),
    "tabs": TABLE.to_csv(index=False, sep="\t"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "Excel on Windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "keywords above": "$CYT,Aria\n$TOT,300\n\n" + CLEAN,
    "a row of dashes": CLEAN.replace("\n", "\n-,-,-\n", 1),
    "blank rows": CLEAN.replace("\n", "\n\n", 3) + "\n\n",
    "empty rows": CLEAN.replace("\n", "\n,,\n", 3) + ",,\n",
    "a comma after each row": CLEAN.replace("\n", ",\n"),
    "no last newline": CLEAN.rstrip(),
}


def cells_of(path, rows=None):
    return load_cells(path, survey([path], panel_of(DYES, 100)).files[path.stem].reading, rows)


@pytest.mark.parametrize("how", SAVED)
def test_a_csv_gives_the_cells_of_the_fcs_file_however_it_was_saved(tmp_path, how):
    (tmp_path / "a.csv").write_bytes(SAVED[how].encode())
    expected = cells_of(write_fcs(tmp_path / "a.fcs", VALUES, DYES))
    assert_array_equal(cells_of(tmp_path / "a.csv").values, expected.values)


@pytest.mark.parametrize("events", [300, 20_001])
@pytest.mark.parametrize("encoding", ["utf-8", "windows-1252", "utf-16-le", "utf-16-be"])
def test_a_csv_may_be_in_another_encoding(tmp_path, encoding, events):
    values = stained(events=events)
    table = pd.DataFrame(values, columns=["Igµ", "CD4", "CD8"]).assign(donor="Müller " + "ü" * 20)
    mark = "\ufeff" if "16" in encoding else ""
    (tmp_path / "a.txt").write_bytes((mark + table.to_csv(index=False, sep="\t")).encode(encoding))
    header = read_header(tmp_path / "a.txt")
    assert header.channels[0].name == "Igµ"
    assert header.store.capacity() >= events
    assert_array_equal(np.concatenate(list(header.store.blocks())), values)


def test_missing_values_are_dropped_and_counted(tmp_path):
    (tmp_path / "a.csv").write_text(CLEAN + "1,NA,3\n1,,3\n1,Inf,3\n4,5,6\n")
    cells = cells_of(tmp_path / "a.csv")
    assert (cells.events, cells.non_finite, cells.rows[-1]) == (304, 3, 303)


def test_a_long_csv_is_read_whole_though_its_header_only_estimates_its_events(tmp_path):
    values, path = stained(events=100_000).round(), tmp_path / "a.csv"
    pd.DataFrame(values, columns=list(DYES.values())).to_csv(path, index=False)
    assert read_header(path).events == pytest.approx(100_000, rel=0.02)
    assert_allclose(cells_of(path).values, np.arcsinh(values / 100), rtol=1e-5)
    rows = np.array([99_999, 3, 90_000])
    assert_allclose(cells_of(path, rows).values, np.arcsinh(values[rows] / 100), rtol=1e-5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no row of channel names"),
        (CLEAN.partition("\n")[2], "no row of channel names"),
        (CLEAN + "1.5,2", "truncated"),
        (CLEAN + "1,2,3,4\n", "not a table of numbers"),
        (CLEAN + '1,"2,345.6",3\n', "not a table of numbers"),
    ],
    ids=["empty", "no header", "cut", "long row", "thousands"],
)
def test_a_csv_that_would_lose_cells_is_refused(tmp_path, text, cause):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(InputError, match=rf"a\.csv: .*{cause}"):
        cells_of(tmp_path / "a.csv")
