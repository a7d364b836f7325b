import tracemalloc
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from cells.made_files import DATA_START, DYES, fcs_bytes, spillover_keyword, stained, survey, write_fcs
from vopo import InputError, read_fcs
from vopo.cells.draft import draft_panel
from vopo.cells.events import read_header
from vopo.cells.load import load_cells

VALUES = stained(events=10)
END = DATA_START + VALUES.nbytes - 1


@pytest.fixture
def path(tmp_path):
    return tmp_path / "sample.fcs"


def test_every_vendors_file_gives_its_expected_values(shared_data):
    folder = shared_data / "instruments"
    by_file = pd.read_csv(folder / "expected.tsv", sep="\t").groupby("file")
    assert len(by_file) == 25
    for name, expected in by_file:
        events = read_fcs(folder / name)[expected.channel].astype(float)
        assert len(events) == expected.events.iloc[0]
        assert_allclose(events.mean(), expected["mean"], rtol=2e-6, err_msg=name)
        assert_allclose(events.iloc[-1], expected.last_event, rtol=2e-6, err_msg=name)


QUIRKS = {
    "big-endian": {"order": "big"},
    "doubles": {"kind": "D", "order": "big"},
    "end one late": {"header": (DATA_START, END + 1), "text": (DATA_START, END + 1)},
    "end one early": {"header": (DATA_START, END - 1), "text": (DATA_START, END - 1)},
    "end at the start": {"header": (DATA_START, DATA_START), "text": (DATA_START, DATA_START)},
    "both ranges fit": {"text": (DATA_START - 6, END - 6)},
    "HEADER overlaps TEXT": {"header": (100, 100 + VALUES.nbytes - 1)},
    "HEADER too short": {"header": (DATA_START + 8, END)},
    "HEADER past the file": {"header": (DATA_START + 8, END + 8)},
    "TEXT past the file": {"text": (DATA_START, 10**12)},
    "HEADER zero, as above 100 MB": {"header": (0, 0)},
    "HEADER blank": {"header": ("", "")},
    "no $BEGINDATA": {"keywords": {"$BEGINDATA": None, "$ENDDATA": None}},
    "FCS 2.0 without $TOT": {"version": "2.0", "keywords": {"$TOT": None}},
    "FCS 3.2 without $MODE": {"version": "3.2", "keywords": {"$MODE": None, "$P1DATATYPE": "F"}},
    "floats under a leftover $PnE": {"keywords": {"$P1E": "4.07918,1", "$P2E": "400,100", "$P3E": "NA"}},
    "doubles under a leftover $PnE": {"kind": "D", "keywords": {"$P1E": "4,0"}},
    "ranges that are no numbers": {"keywords": {"$P1R": "NA", "$P2R": None, "$P3R": "-Inf"}},
    "gains that are no numbers": {"keywords": {"$P1G": "NA", "$P2G": "NaN", "$P3G": "1,000"}},
    "counts as R writes them": {"keywords": {"$TOT": "1e+01", "$PAR": "3.0", "$NEXTDATA": "NA"}},
    "offsets as R writes them": {"header": (0, 0), "text": ("4.096e+03", END)},
    "no closing delimiter": {"closing": ""},
    "padding after TEXT": {"closing": "/  \0\0"},
    "padded keyword": {"keywords": {"$DATATYPE": None, "   $datatype ": " F "}},
    "empty value": {"keywords": {"$MODE": "", "$COM": ""}},
    "vendor's keyword like a standard one": {"keywords": {"TOT": 3}},
    "ANALYSIS past the file": {"keywords": {"$BEGINANALYSIS": 10**9, "$ENDANALYSIS": 10**12}},
}


@pytest.mark.parametrize("quirk", QUIRKS)
def test_a_vendors_quirk_changes_no_value(path, quirk):
    events = read_fcs(write_fcs(path, VALUES, **QUIRKS[quirk]))
    assert list(events) == ["C0", "C1", "C2"]
    assert_array_equal(events, VALUES)


@pytest.mark.parametrize("delimiter", "|\\*^]-.+?( ,!\f\t\n\x1e")
def test_any_delimiter_works_and_may_be_in_a_value(path, delimiter):
    label = f"CD16{delimiter}32$µ"
    header = read_header(write_fcs(path, VALUES, {"a": label, "b": "", "c": ""}, delimiter=delimiter))
    assert header.channels == (("a", label), ("b", ""), ("c", ""))


@pytest.mark.parametrize("order", ["little", "big"])
@pytest.mark.parametrize("bits", [[8, 8, 8], [10, 10, 10], [24, 24, 24], [8, 32, 16], [64, 24, 10]])
def test_integers_of_any_width_are_read(path, bits, order):
    values = np.random.default_rng(0).integers(0, 2 ** np.minimum(bits, 24), (50, 3))
    assert_array_equal(read_fcs(write_fcs(path, values, kind="I", bits=bits, order=order)), values)


def test_bits_above_the_range_are_masked_but_floats_are_never_clipped(path):
    assert read_fcs(write_fcs(path, [[0xFC05]], None, {"$P1R": 1000}, kind="I", bits=[16])).iloc[0, 0] == 5
    assert read_fcs(write_fcs(path, [[5e6]], None, {"$P1R": 1000})).iloc[0, 0] == 5e6


def test_amplification_and_gain_are_undone(path):
    keywords = {"$P1E": "4,0", "$P1R": 1024, "$P2E": "2,0.1", "$P2R": 1024, "$P3G": 8, "$P4G": 0}
    events = read_fcs(write_fcs(path, [[512] * 4], None, keywords, kind="I", bits=[16] * 4))
    assert_allclose(events, [[100, 1, 64, 512]], rtol=1e-6)


@pytest.mark.parametrize("order", ["little", "big"])
@pytest.mark.parametrize(
    ("kind", "bits"), [("FIF", None), ("IFI", None), ("FID", [32, 16, 64]), ("IFI", [24, 32, 8]), ("DID", [64] * 3)]
)
def test_each_channel_may_have_its_own_data_type(path, kind, bits, order):
    is_integer = [each == "I" for each in kind]
    values = np.where(is_integer, np.arange(30).reshape(10, 3), VALUES)
    write_fcs(path, values, kind=kind, bits=bits, order=order, version="3.2")
    assert_array_equal(read_fcs(path), values)
    assert list(map(read_header(path).is_integer, range(3))) == is_integer


def test_only_the_integers_among_floats_are_logarithmic(path):
    write_fcs(path, [[512, 512]], None, {"$P1E": "4,1", "$P2E": "4,1", "$P2R": 1024}, kind="FI", version="3.2")
    assert_allclose(read_fcs(path), [[512, 100]])


@pytest.mark.parametrize("top", ["NA", "Inf", None, "262,144", "262144,00", "2.62144e+05"])
def test_an_integer_keeps_its_bits_however_its_range_is_written(path, top):
    assert read_fcs(write_fcs(path, [[200_000]], None, {"$P1R": top}, kind="I")).iloc[0, 0] == 200_000


@pytest.mark.parametrize(
    ("keywords", "value"),
    [
        ({"$P1E": "4,0,0,1"}, 10),
        ({"$P1E": "4,0,1"}, 10),
        ({"$P1E": "4,5,1"}, 10**2.25),
        ({"$P1E": "0,000000,0,000000", "$P1G": "2,5"}, 204.8),
        ({"$P1E": "4,1", "$P1R": "1024,0"}, 100),
    ],
)
def test_scales_may_have_decimal_commas(path, keywords, value):
    assert_allclose(read_fcs(write_fcs(path, [[512]], None, keywords, kind="I", bits=[10])), [[value]], rtol=1e-6)


def test_time_has_no_gain(path):
    keywords = {"$P1G": 0.01, "$P2G": 0.01, "$P2TYPE": "Time"}
    assert_array_equal(read_fcs(write_fcs(path, [[7, 7]], {"TIME": "", "Clock": ""}, keywords)), [[7, 7]])


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_keywords_may_be_in_an_older_encoding(path, encoding):
    write_fcs(path, [[1]], {"a": "Igµ"}, {"BINARY": "\x81\x9d"}, encoding=encoding)
    assert read_header(path).channels == (("a", "Igµ"),)


def test_fcs_2_needs_no_channel_names(path):
    assert list(read_fcs(write_fcs(path, VALUES, None, {"$P2N": None}, version="2.0"))) == ["C0", "P2", "C2"]


def test_fcs_32_has_its_own_keywords_for_the_date_and_the_marker(path):
    keywords = {"$BEGINDATETIME": "2024-07-03T23:15:00.5-07:00", "$DATE": "03/07/24", "$P1ANALYTE": "CD3"}
    header = read_header(write_fcs(path, VALUES, None, keywords, version="3.2"))
    assert header.date == "2024-07-03"
    assert header.channels[0].label == "CD3"


def test_repeated_channel_names_are_numbered(path):
    assert list(read_fcs(write_fcs(path, VALUES, None, {"$P2N": "C0", "$P3N": "C0"}))) == ["C0", "C0_2", "C0_3"]


def test_the_first_data_set_is_the_default(path):
    path.write_bytes(fcs_bytes(VALUES, None, {"$NEXTDATA": END + 1}) + fcs_bytes(VALUES[:4] + 1))
    assert_array_equal(read_fcs(path), VALUES)
    assert_array_equal(read_fcs(path, data_set=1), VALUES[:4] + 1)
    with pytest.raises(InputError, match="no data set 2"):
        read_fcs(path, data_set=2)
    assert read_header(path).more_data_sets


@pytest.mark.parametrize("offset", [0, END + 1, DATA_START, -5])
def test_an_offset_that_leads_to_no_data_set_announces_none(path, offset):
    assert not read_header(write_fcs(path, VALUES, None, {"$NEXTDATA": offset})).more_data_sets


def test_keywords_in_the_supplemental_text_count(path):
    extra = b"/$P1S/CD3/"
    path.write_bytes(fcs_bytes(VALUES, None, {"$BEGINSTEXT": END + 1, "$ENDSTEXT": END + len(extra)}) + extra)
    assert read_header(path).channels[0].label == "CD3"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"sample,file\n" * 20, "not an FCS file"),
        (fcs_bytes(VALUES)[:200], "truncated"),
        (fcs_bytes(VALUES)[:-1], "truncated"),
        (fcs_bytes(VALUES, None, {"$TOT": 10**15}), "truncated"),
        (fcs_bytes(VALUES, None, {"$TOT": 5}), "do not fit"),
        (fcs_bytes(VALUES, None, {"$TOT": "many"}), "damaged"),
        (fcs_bytes(VALUES, None, {"$PAR": 10**9}), "the limit is 2,000"),
        (fcs_bytes(VALUES, None, {"$P2N": None}), r"lacks the keyword \$P2N"),
        (fcs_bytes(VALUES, None, {"$P2DATATYPE": "A"}, version="3.2"), "only integers and floats"),
        (fcs_bytes(VALUES, None, {"$DATATYPE": "A"}), "only integers and floats"),
        (fcs_bytes([[1]], None, {"$P1E": "400,1"}, kind="I"), "impossible"),
        (fcs_bytes([[1]], None, {"$P1E": "4,1", "$P1R": "NA"}, kind="I"), "impossible"),
        (fcs_bytes([[1]], None, {"$P1E": "4,5,25"}, kind="I"), "impossible"),
        (fcs_bytes(VALUES, None, {"$MODE": "U"}), "histograms"),
        (fcs_bytes(VALUES, None, {"$BYTEORD": "3,4,1,2"}), "byte order"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_refused_with_its_name_and_the_cause(path, content, cause):
    path.write_bytes(content)
    with pytest.raises(InputError, match=rf"sample\.fcs: .*{cause}"):
        read_fcs(path)


@pytest.mark.parametrize(
    ("written", "date"),
    [
        *[
            (text, "2019-02-03")
            for text in ("03-FEB-2019", "3 Feb 2019", "03-Feb-19", "2019-Feb-03", "2019/02/03 9:15")
        ],
        ("03-02-2019", "03-02-2019"),
        ("X", ""),
        (None, ""),
    ],
)
def test_dates_are_iso_where_they_can_be(path, written, date):
    header = read_header(write_fcs(path, VALUES, None, {"$DATE": written, "$CYT": "Aria", "$CYTSN": "7"}))
    assert (header.date, header.instrument) == (date, "Aria 7")


def test_reading_costs_about_one_copy_of_the_data(path):
    values = stained(events=200_000, markers=30)
    write_fcs(path, values, order="big")
    tracemalloc.start()
    events = read_fcs(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.3 * values.nbytes
    assert_array_equal(events, values)


def damaged(content, random):
    content = bytearray(content)
    for _ in range(random.integers(1, 4)):
        at, byte = random.integers(min(500, len(content))), random.choice(list(b'0123456789-.,;e /"\n\0\xff'))
        content[at : at + random.choice([1, 1, 1, 1, 0, 9])] = [byte]
    return bytes(content[: random.integers(len(content))] if random.random() < 0.05 else content)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", ["floats", "integers", "mixed", "csv"])
def test_a_damaged_file_raises_nothing_but_input_errors(tmp_path, kind):
    keywords = {"$SPILLOVER": spillover_keyword(list(DYES)[:2], [1, 0.1, 0.2, 1]), "$P1E": "4,1", "$P2G": 2.5}
    values, random = abs(stained(events=30)) % 1000, np.random.default_rng(0)
    content = {
        "floats": fcs_bytes(values, DYES, keywords),
        "integers": fcs_bytes(values, DYES, keywords, kind="I", bits=[10, 24, 16]),
        "mixed": fcs_bytes(values, DYES, keywords, kind="IFD", version="3.2"),
        "csv": pd.DataFrame(values, columns=list(DYES)).to_csv(index=False).encode(),
    }[kind]
    path, read = tmp_path / f"sample.{'csv' if kind == 'csv' else 'fcs'}", 0
    for _ in range(300):
        path.write_bytes(damaged(content, random))
        with suppress(InputError):
            draft = draft_panel([path])
            reading = survey([path], draft.panel, transform=draft.transform).files["sample"].reading
            assert np.isfinite(load_cells(path, reading).values).all()
            read += 1
    assert 0 < read < 300
