import json
import shutil

import pandas as pd
import pytest

import vopo
from projects import ODD_CLASSES, ODD_SAMPLES, read_rows, summary_of
from small_project import write
from vopo.files import write_table


def test_a_projects_results_are_tables_under_their_names(finished_project):
    results = vopo.load_results(finished_project)
    response = results.analyses["response"]
    assert response.summary == summary_of(finished_project)
    assert results.overview["analysis"].tolist() == list(results.analyses) == ["response", "response_by_gates"]
    assert set(ODD_SAMPLES.values()) < set(results.frequencies.index) == set(response.predictions["sample"])
    assert set(response.predictions["outcome"]) == set(ODD_CLASSES.values())
    assert list(results.frequencies) == [row["name"] for row in read_rows(results.folder / "populations.tsv")]
    assert results.frequencies.sum(axis=1).to_numpy() == pytest.approx(1, abs=1e-5)
    assert results.analyses["response_by_gates"].populations is None
    assert "analyses/response/predictions" in results.table_names
    assert response.table("predictions").equals(response.predictions)
    assert ".analyses: response, response_by_gates" in repr(results)


@pytest.fixture
def first_release(tmp_path):
    """Results with just the files and columns of 0.1.0, in which two populations could have one name."""
    folder = tmp_path / "copied"
    samples = ["007", "NA", "=A1"]
    write_table(folder / "overview.tsv", pd.DataFrame({"analysis": ["2024"], "score": [0.9]}))
    ids = ["P1-aaaa", "P2-bbbb", "P3-cccc"]
    write_table(folder / "populations.tsv", pd.DataFrame({"population": ids, "name": ["T", "T", "+ve"]}))
    shares = {"sample": samples} | dict(zip(ids, [0.5, 0.3, 0.2], strict=True))
    write_table(folder / "features/populations.tsv", pd.DataFrame(shares))
    predictions = {"sample": samples, "outcome": ["01", "None", "01"], "probability": [0.1, None, 0.3]}
    write_table(folder / "analyses/2024/predictions.tsv", pd.DataFrame(predictions))
    write(folder / "analyses/2024/summary.json", json.dumps({"classes": {"01": 2, "None": 1}}))
    return folder


def test_the_first_releases_results_open_with_every_name_as_it_was_typed(first_release):
    results = vopo.load_results(str(first_release))
    assert results.frequencies.index.tolist() == ["007", "NA", "=A1"]
    assert list(results.frequencies) == ["T (P1-aaaa)", "T (P2-bbbb)", "+ve"]
    predictions = results.analyses[results.overview["analysis"][0]].predictions
    assert predictions["outcome"].tolist() == ["01", "None", "01"]
    assert predictions["probability"].isna().tolist() == [False, True, False]
    assert (results.cell_types, results.cells, results.statistics) == (None, None, {})


def test_each_tube_and_source_has_its_own_tables(first_release):
    for place in ("tubes/B", "analyses/2024/sources/B"):
        (first_release / place).mkdir(parents=True)
        shutil.copy(first_release / "populations.tsv", first_release / place)
    results = vopo.load_results(first_release)
    assert results.tubes["B"].populations.equals(results.analyses["2024"].sources["B"].populations)


def test_what_cannot_be_opened_is_explained(first_release, tmp_path):
    with pytest.raises(vopo.InputError, match="is not a folder"):
        vopo.load_results(tmp_path / "elsewhere")
    with pytest.raises(vopo.InputError, match="holds no results"):
        vopo.load_results(tmp_path)
    with pytest.raises(vopo.InputError, match='Did you mean "features/populations"'):
        vopo.load_results(first_release).table("features/population")
    for name in ("statistics.xlsx", "overview.tsv"):
        (first_release / name).write_bytes(b"\xff\xfe")
        with pytest.raises(vopo.InputError, match=f"{name} is not as vopo wrote it"):
            vopo.load_results(first_release)
