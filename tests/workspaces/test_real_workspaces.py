import pytest

from vopo.cells.events import read_header
from vopo.workspaces.cohort import open_samples
from vopo.workspaces.counting import plan_gating
from vopo.workspaces.memo import Memo
from workspaces.made_workspaces import members


@pytest.mark.parametrize("folder", ["workspaces/spectral_t_cells", "cohorts/infant_spectral", "raw/omip021"])
def test_every_gate_gives_nearly_flowjos_count(shared_data, folder):
    samples = open_samples(next((shared_data / folder).glob("*.wsp")))
    headers = [read_header(path) for path in (shared_data / folder).rglob("*.fcs")]
    assert len(headers) == len(samples.workspace["samples"])
    for header in headers:
        sample = samples.of(header)
        gates = sample["tree"]["gates"]
        counts = plan_gating(header, samples.workspace, sample, list(gates)).checked_counts("all", Memo())
        assert all(counts[key] == pytest.approx(gate["count"], rel=0.02, abs=5) for key, gate in gates.items())


def test_a_population_that_cytobank_exported_lies_wholly_within_its_gate(shared_data):
    folder = shared_data / "workspaces/cytobank_gates"
    file = next(folder.glob("*pDC.fcs")).name
    workspace = next(folder.glob("*.xml")).name
    assert members(folder, "23 CD123+CD11c-: ☑ pDC", file, workspace=workspace).all()
    assert not members(folder, "25 CD11c+CD38+: ☑ mDC", file, workspace=workspace).any()
