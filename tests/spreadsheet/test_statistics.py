from types import SimpleNamespace

import numpy as np
import openpyxl
import pandas as pd
import pytest
import yaml

import vopo
from cells.made_files import DYES, stained, write_fcs
from projects import read_rows
from small_project import write
from tube_projects import SUBJECTS, rows_of, write_rows, write_tubes
from vopo.cells.reading import Reading
from vopo.clustering.centers import DROPPED
from vopo.planning.check import check_project
from vopo.planning.workbook import plan_workbook
from vopo.populations.census import take_census
from vopo.populations.membership import Membership
from vopo.spreadsheet.statistics import table_worksheet
from vopo.spreadsheet.xlsx import write_workbook


@pytest.mark.parametrize("shift", [0, 0.5])
def test_medians_are_those_of_the_cells_on_either_scale_and_after_any_correction(tmp_path, shift):
    values = stained(events=400)
    labels = np.repeat([0, 1, 2, DROPPED], [250, 101, 4, 45])
    reading = Reading([0, 1, 2], [100.0, 200.0, 300.0], "arcsinh")
    found = SimpleNamespace(samples=["a"], state=np.array([0, 2]))
    alignment = SimpleNamespace(apply=lambda cells: cells + shift) if shift else None
    membership = Membership(np.minimum(labels, 0), labels)
    path = write_fcs(tmp_path / "a.fcs", values, DYES)
    unknown = np.zeros(1, bool), np.zeros(4, bool)
    census = take_census("a", path, reading, alignment, membership, unknown, found, seed=1)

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


@pytest.mark.parametrize(("level", "attribute"), [("Type", "type_frequencies"), ("Population", "frequencies")])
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


def workbook_of_tables(folder):
    planned = plan_workbook(check_project(folder))
    write_workbook(folder / "a.xlsx", [table_worksheet(listed) for listed in planned.tables], [])
    book = openpyxl.load_workbook(folder / "a.xlsx")
    return planned, {sheet.title: list(sheet.values) for sheet in book}


def test_a_project_of_one_table_gets_its_own_columns_and_its_percentages_once(tmp_path):
    random = np.random.default_rng(0)
    counts = random.integers(100, 900, 12)
    rows = [
        {"sample": f"s{at:02}", "group": "ab"[at % 2], "Live": 2000 + at, "B cells": counts[at]} for at in range(12)
    ]
    write_rows(tmp_path / "gates.tsv", rows)
    analysis = {"outcome": "group", "table": "gates.tsv", "denominator": "Live"}
    write(tmp_path / "config/config.yaml", yaml.safe_dump({"analyses": {"one": analysis, "two": analysis}}))
    _, sheets = workbook_of_tables(tmp_path)
    assert list(sheets) == ["gates", "About"]
    assert sheets["gates"][:2] == [("sample", "group", "B cells (%)"), ("s00", "a", pytest.approx(counts[0] / 20))]


def test_each_tube_lists_its_own_samples_and_says_which_were_set_apart(tmp_path):
    rows = rows_of(visit=["first", "second"])
    write_rows(tmp_path / "plasma.tsv", [{"subject": name, "IL-6": 1.5 * at} for at, name in enumerate(SUBJECTS)])
    settings = {"where": {"visit": ["first"]}, "with_tables": ["plasma.tsv"]}
    write_tubes(tmp_path, rows, settings, small=["p0_second_B"], holdout={"subject": ["p7"]})
    planned, sheets = workbook_of_tables(tmp_path)
    tube = planned.tubes["B"]
    assert tube.facts["sample"] == [row["sample"] for row in rows if row["tube"] == "B"]
    assert tube.apart == {"p0_second_B": "too few cells", "p7_first_B": "held out", "p7_second_B": "held out"}
    plasma = pd.DataFrame(sheets["plasma"][1:], columns=sheets["plasma"][0])
    assert plasma.loc[3, ["sample", "group", "IL-6"]].tolist() == ["p3", "case", 4.5]


def test_a_reference_is_set_apart_in_a_tube_that_needs_no_aligning(tmp_path):
    rows = [row | {"run": f"r{int(row['subject'][1]) // 4 if row['tube'] == 'T' else 0}"} for row in rows_of()]
    rows += [
        {"sample": f"standard_{run}_{tube}", "subject": "standard", "tube": tube, "run": run}
        for run, tube in [("r0", "T"), ("r1", "T"), ("r0", "B")]
    ]
    write_tubes(tmp_path, rows, correction={"batch": "run", "reference": {"subject": ["standard"]}})
    assert plan_workbook(check_project(tmp_path)).tubes["B"].apart == {"standard_r0_B": "reference"}
