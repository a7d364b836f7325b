"""New tables, read as a model's own was."""

import numpy as np
import pytest
from openpyxl import Workbook

from vopo import InputError
from vopo.model.novelty import TableRange
from vopo.project.config import with_analysis_defaults
from vopo.tables.frozen import FrozenTable
from vopo.tables.matching import match_table
from vopo.tables.table import interpret

COUNTS = "sample,y,Live,Live/T,Live/T/CD4\na,p,1000,500,100\nb,q,2000,400,300\n"
PERCENTS = "sample,y,T cells,Tregs\na,p,55.5,0.4\nb,q,40.1,0.9\n"


def frozen_from(folder, text):
    (path := folder / "training.csv").write_text(text)
    settings = with_analysis_defaults({"outcome": "y"})
    return FrozenTable.of(interpret(path, match_table(path, settings, None), settings), np.arange(2))


def read(folder, training, new):
    frozen = frozen_from(folder, training)
    if isinstance(new, str):
        (path := folder / "new.csv").write_text(new)
    else:
        book = Workbook()
        book.active.append(["Exported by", "the lab"])
        book.active.append(["on", "Monday"])
        page = book.create_sheet()
        for row in new:
            page.append(row)
        book.save(path := folder / "new.xlsx")
    block = frozen.read(frozen.find(path))
    return dict(zip(block.samples, block.values.tolist(), strict=True))


@pytest.mark.parametrize(
    "new",
    [
        "sample,Live,Live/T,Live/T/CD4\nx,80,40,10\n",
        "Title\n\nSample;live/t/cd4;Total;note;Live/T;Live\nx;10;500;fine;40;80\n",
        ",x\nLive,80\nLive/T,40\nLive/T/CD4,10\n",
        [["sample", "Live", "Live/T", "Live/T/CD4"], ["x", 80, 40, 10]],
    ],
)
def test_counts_keep_their_denominators_even_for_one_sample(tmp_path, new):
    assert read(tmp_path, COUNTS, new) == {"x": [0.5, 0.25]}


def test_a_long_table_of_one_sample_is_read(tmp_path):
    head = "sample,population,parent,count,parent count\n"
    training = head + "a,T,Live,500,1000\na,CD4,T,100,500\nb,T,Live,400,2000\nb,CD4,T,300,400\n"
    assert read(tmp_path, training, head + "x,T,Live,40,80\nx,CD4,T,10,40\n") == {"x": [0.5, 0.25]}


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ("sample,T cells,Tregs\nx,5,1\n", [0.05, 0.01]),
        ("sample,T cells,Tregs\nx,0.5%,0.1%\n", [0.005, 0.001]),
        ("sample,T cells,Tregs\nx,,0.5\n", [np.nan, 0.005]),
        ([["sample", "T cells", "Tregs"], ["x", 0.5, 0.004]], [0.5, 0.004]),
    ],
)
def test_percentages_stay_percentages_whatever_the_new_values_would_suggest(tmp_path, new, expected):
    assert read(tmp_path, PERCENTS, new)["x"] == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    ("training", "new", "message"),
    [
        (PERCENTS, "sample,T cells,Tregs\nx,0.5,0.004\n", "If they are fractions"),
        (PERCENTS, "sample,T cells,Tregs\nx,5000,40\n", r"5000 \(x, T cells\) is no percent"),
        (PERCENTS, "sample,T cells,Treg\nx,50,1\n", 'no column for Tregs.*Did you mean "Treg"'),
        (PERCENTS, "sample,T cells,Tregs\nx,50,low\n", 'not a number: "low"'),
        (PERCENTS, "sample,T cells,Tregs\nx,50,1\nx,40,1\n", "x more than once"),
        (COUNTS, "sample,Live/T,Live/T/CD4\nx,40,10\n", "no column for Live,"),
        (COUNTS, "sample,Live,Live/T,Live/T/CD4\nx,80,40,41\n", "than in its denominator"),
        (COUNTS, "sample,Live,Live/T,Live/T/CD4\nx,80%,40%,10%\n", "percentages, not counts"),
    ],
)
def test_a_table_that_is_unlike_the_models_is_refused(tmp_path, training, new, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, training, new)


def test_a_row_in_other_units_is_outside_the_cohort_and_fresh_ones_are_not():
    values = np.random.default_rng(0).lognormal(size=(330, 20))
    values[:, 1] = 0
    values[::4, 2] = np.nan
    names = np.array([f"v{number}" for number in range(20)])
    cohort = TableRange.of(values[:30])
    fresh = [cohort.judge(row, names) for row in values[30:]]
    assert np.mean([bool(each.unusual) for each in fresh]) < 0.01
    assert np.mean([each.distance for each in fresh]) == pytest.approx(1, abs=0.1)
    assert cohort.judge(values[31] * np.where(names == "v7", 10_000, 1), names).unusual[0] == "v7"
    assert cohort.judge(np.where(np.arange(20) < 15, np.nan, values[31]), names).unusual == ["mostly blank"]


@pytest.mark.parametrize(("odd", "is_outside"), [(2, True), (12, False)])
def test_strays_in_training_let_no_new_one_pass_but_a_group_does(odd, is_outside):
    values = np.random.default_rng(0).lognormal(size=(61, 20))
    values[-odd - 1 :] *= 1000
    names = np.array([f"v{number}" for number in range(20)])
    assert bool(TableRange.of(values[:60]).judge(values[60], names).unusual) == is_outside
