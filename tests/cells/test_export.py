import flowio
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from cells.made_files import DYES, stained, write_fcs
from vopo import InputError, read_fcs
from vopo.cells.events import read_header
from vopo.cells.export import copy_with_channels

VALUES = stained()
EXTRA = {"population": np.arange(300) % 7, "score": np.linspace(-2, 2.5, 300, dtype=np.float32)}


def test_flowio_finds_the_original_values_and_keywords_beside_the_new_channels(tmp_path):
    keywords = {"$CYT": "Aria", "$P2G": "4", "TUBE NAME": "a/b", "$FIL": "/data/a.fcs", "$P4G": "9"}
    copy_with_channels(write_fcs(tmp_path / "a.fcs", VALUES, DYES, keywords, order="big"), tmp_path / "b.fcs", EXTRA)
    copy = flowio.FlowData(tmp_path / "b.fcs")
    assert (copy.pnn_labels, copy.pns_labels[:3]) == ([*DYES, *EXTRA], list(DYES.values()))
    assert_array_equal(copy.as_array(preprocess=False), np.column_stack([VALUES, *EXTRA.values()]))
    assert [copy.text[key].strip() for key in ("cyt", "p2g", "tube name", "fil")] == ["Aria", "4", "a/b", "/data/a.fcs"]
    assert [copy.text[key] for key in ("p4r", "p5r", "p4g", "p4e", "p4b")] == ["7", "3", "1", "0,0", "32"]


@pytest.mark.filterwarnings("error")
def test_log_amplified_integers_read_back_the_same(tmp_path):
    keywords = {"$P1E": "4,0.1", "$P2G": "3.3"}
    source = write_fcs(tmp_path / "a.fcs", abs(VALUES) % 1024, DYES, keywords, kind="I", bits=[10, 16, 24])
    copy_with_channels(source, tmp_path / "b.fcs", EXTRA)
    assert read_fcs(tmp_path / "b.fcs")[list(DYES)].equals(read_fcs(source))
    assert read_header(tmp_path / "b.fcs").keywords["p1r"] == "1000"


@pytest.mark.filterwarnings("error")
def test_a_file_that_bends_the_standard_gives_a_copy_that_keeps_it(tmp_path):
    keywords = {"$P1E": "4,1", "$P1R": "NA", "$P2G": "2,5", "$P3G": "NA", "$TIMESTEP": "0,01"}
    keywords |= {"$SPILLOVER": "2,FITC-A,PE-A,1,0,25,0,1", "$BEGINDATETIME": "2024-07-03T10:00:00Z"}
    values = abs(VALUES).round()
    source = write_fcs(tmp_path / "a.001", values, DYES, keywords, kind="FIF", version="3.2")
    copy_with_channels(source, tmp_path / "b.fcs", EXTRA)
    assert read_fcs(tmp_path / "b.fcs")[list(DYES)].equals(read_fcs(source))
    copy = flowio.FlowData(tmp_path / "b.fcs")
    assert_allclose(copy.as_array()[:, :3], values / [1, 2.5, 1])
    assert [copy.text[key] for key in ("spillover", "timestep")] == ["2,FITC-A,PE-A,1,0.25,0,1", "0.01"]
    assert copy.text["date"] == "03-JUL-2024"


def test_every_vendors_file_reads_back_the_same(shared_data, tmp_path):
    for source in (shared_data / "instruments").glob("*.[fl][cm][sd]"):
        events = read_fcs(source)
        copy_with_channels(source, tmp_path / "copy.fcs", {"population": np.ones(len(events))})
        assert read_fcs(tmp_path / "copy.fcs").iloc[:, :-1].equals(events), source.name
        assert flowio.FlowData(tmp_path / "copy.fcs").event_count == len(events)


def test_a_csv_becomes_an_fcs_file(tmp_path):
    (tmp_path / "a.csv").write_text("FITC-A :: CD3,PE-A\n1.5,2\n3,4000.5\n")
    copy_with_channels(tmp_path / "a.csv", tmp_path / "b.fcs", {"population": np.array([1, 2])})
    copy = flowio.FlowData(tmp_path / "b.fcs")
    assert (copy.pns_labels[0], copy.pnr_values) == ("CD3", [4, 4001, 3])
    assert_array_equal(copy.as_array(), [[1.5, 2, 1], [3, 4000.5, 2]])


@pytest.mark.parametrize(
    ("events", "name", "cause"), [(299, "b", "has 299"), (301, "b", "has 301"), (300, "a", "overwrite")]
)
def test_a_copy_that_would_be_wrong_writes_nothing(tmp_path, events, name, cause):
    source = write_fcs(tmp_path / "a.fcs", stained(events=events))
    content = source.read_bytes()
    with pytest.raises(InputError, match=cause):
        copy_with_channels(source, source.with_stem(name), EXTRA)
    assert list(tmp_path.iterdir()) == [source] and source.read_bytes() == content
