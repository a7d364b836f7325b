import json

import flowio
import pytest

from projects import QUICK, VERDICTS, make_project, vopo
from vopo.simulation.blood import Scenario
from vopo.simulation.cohort import write_fcs


def make_uneven_project(folder, fold):
    """Responders have a tenth of the cells."""
    scenario = Scenario(subjects=20, cells=1500, planted_share=0.01, fold=fold)
    features = "frequency" if fold > 1 else "functional"
    make_project(folder, scenario, analyses={"response": {"outcome": "response", "features": features, **QUICK}})
    for path in sorted(folder.glob("data/fcs/*.fcs"))[1::2]:
        file = flowio.FlowData(path)
        write_fcs(path, file.as_array()[: file.event_count // 10], file.pnn_labels, file.pns_labels)
    return folder


@pytest.mark.parametrize(("fold", "verdict"), [(1, "confounded"), (15, "signal")])
def test_a_signal_must_hold_with_equal_numbers_of_cells(tmp_path, fold, verdict):
    vopo("run", make_uneven_project(tmp_path, fold), VERDICTS, "--cores", 1)
    summary = json.loads((tmp_path / "results/analyses/response/summary.json").read_text(encoding="utf-8"))
    assert summary["unadjusted_p_value"] <= 0.05
    assert (summary["verdict"], summary["adjusted_for"]) == (verdict, ["the number of cells"])
    assert 120 <= summary["equal_cells"] <= 180
