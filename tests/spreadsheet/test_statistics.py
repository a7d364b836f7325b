from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import vopo
from cells.made_files import DYES, stained, write_fcs
from projects import read_rows
from vopo.cells.reading import Reading
from vopo.clustering.centers import DROPPED
from vopo.populations.census import take_census
from vopo.populations.membership import Membership


@pytest.mark.parametrize("shift", [0, 0.5])
def test_medians_are_those_of_the_cells_on_either_scale_and_after_any_correction(tmp_path, shift):
    values = stained(events=400)
    labels = np.repeat([0, 1, 2, DROPPED], [250, 101, 4, 45])
    reading = Reading([0, 1, 2], [100.0, 200.0, 300.0], "arcsinh")
    found = SimpleNamespace(samples=["a"], state=np.array([0, 2]), ids="abcd", types=SimpleNamespace(ids="a"))
    alignment = SimpleNamespace(apply=lambda cells: cells + shift) if shift else None
    membership = Membership(np.minimum(labels, 0), labels)
    census = take_census(
        "a", write_fcs(tmp_path / "a.fcs", values, DYES), reading, alignment, membership, found, seed=1
    )

    transformed = pd.DataFrame(np.arcsinh(values[:, [0, 2]] / [100, 300]) + shift)
    linear = np.sinh(transformed) * [100, 300]
    tally = census.populations
    assert tally.counts.tolist() == [[250, 101, 4, 0]]
    assert tally.medians[0, :2] == pytest.approx(linear.groupby(labels).median().loc[:1][1:].to_numpy(), rel=1e-4)
    assert tally.transformed_medians[0, 1] == pytest.approx(transformed[labels == 1].median(), rel=1e-4)
    assert np.isnan(tally.medians[0, 2:]).all()
    assert census.types.medians[0, 0] == pytest.approx(linear[labels != DROPPED].median(), rel=1e-4)
    assert np.array_equal(census.events.values, values), "a sorter sees no correction"


@pytest.fixture
def results(finished_project):
    return vopo.load_results(finished_project)


def test_every_worksheet_has_a_row_per_sample_with_the_sheets_columns(results, finished_project):
    sheet = read_rows(finished_project / "data/samples.tsv")
    wanted = {row["sample"]: [row["response"], float(row["age"])] for row in sheet}
    assert len(results.statistics) == 11
    for table in results.statistics.values():
        assert table.set_index("sample")[["response", "age"]].T.to_dict("list") == wanted
        assert "file" not in table


@pytest.mark.parametrize(("level", "attribute"), [("Population", "frequencies")])
def test_counts_and_percentages_are_the_frequencies_that_were_tested(results, level, attribute):
    shares = getattr(results, attribute)
    counts = results.statistics[f"{level} counts"].set_index("sample").loc[shares.index]
    percents = results.statistics[f"{level} % of cells"].set_index("sample").loc[shares.index]
    assert counts["all cells"].equals(results.cells.set_index("sample").loc[shares.index, "cells"].astype(float))
    assert percents[shares.columns].to_numpy() == pytest.approx(100 * shares.to_numpy(), rel=1e-5)
    assert counts[shares.columns].sum(axis=1).equals(counts["all cells"])


def test_a_types_populations_add_up_to_all_of_it(results):
    percents = results.statistics["Population % of type"]
    for _, names in results.populations.groupby("cell_type")["name"]:
        assert percents[list(names)].dropna().sum(axis=1).to_numpy() == pytest.approx(100)
