import json

import numpy as np
import pandas as pd
import pytest

from vopo.evaluation.findings import Verdict
from vopo.outcomes.charts import Axis, Chart, Guide, Line, Plot
from vopo.records import load_record, save_record


def test_a_nested_record_comes_back_as_it_was(tmp_path):
    table = pd.DataFrame([["=患", np.nan, True, 3], [None, np.inf, False, 4]], [7, 2], ["a", "b", "c", "a"])
    marks = [Guide([np.float32(1)], [np.nan]), Line(np.eye(2, dtype=np.float32).T, np.empty((0, 3), np.int16))]
    extras = {"record": b"\xff", 2: Verdict.SIGNAL, "texts": np.array(["x", "yz"])}
    save_record(tmp_path / "chart", Chart("n", "t", extras, table, [Plot(Axis("x", (0, 1)), Axis(), marks)]))

    found = load_record(tmp_path / "chart", Chart)
    pd.testing.assert_frame_equal(found.table, table)
    assert (found.caption["record"], found.caption["texts"].tolist()) == (b"\xff", ["x", "yz"])
    assert found.caption[2] is Verdict.SIGNAL
    assert found.plots[0].x == Axis("x", (0, 1))
    guide, line = found.plots[0].marks
    np.testing.assert_array_equal([guide.x, guide.y], [[1], [np.nan]])
    np.testing.assert_array_equal(line.x, marks[1].x, strict=True)
    np.testing.assert_array_equal(line.y, marks[1].y, strict=True)


@pytest.mark.parametrize("name", ["pathlib:Path", "vopo.files:Path", "vopo.files:remove", "vopo.outcomes.charts:Axis"])
def test_only_the_record_asked_for_is_opened(tmp_path, name):
    (tmp_path / "chart").write_text(json.dumps({"record": name, "fields": {"dict": []}}))
    with pytest.raises(TypeError, match=r"not one of vopo's records|not a Chart"):
        load_record(tmp_path / "chart", Chart)
