"""What `vopo predict` reads, says and overwrites."""

import numpy as np
import pytest
from flowio import create_fcs

from model.test_model import FORMAT_1, run_predict
from vopo import InputError
from vopo.cells.load import load_cells
from vopo.cells.survey import read_like_cohort
from vopo.model.model_file import read_model, save_model
from vopo.project.panel import used_markers

LAST = "cells\tdistance\toutside_cohort\tunusual"
USED = used_markers(read_model(FORMAT_1).sources["cells"].protocol.panel)
STORED = np.random.default_rng(0).exponential(60, (300, len(USED))).astype(np.float32)


def written(path, **keywords):
    with path.open("wb") as stream:
        names = [marker.channel for marker in USED]
        create_fcs(stream, STORED.ravel().tolist(), names, [marker.marker for marker in USED], keywords)
    return path


@pytest.fixture
def plain(tmp_path):
    return written(tmp_path / "plain.fcs")


@pytest.fixture
def leftover(tmp_path):
    path = written(tmp_path / "leftover.fcs", p1r="1024")
    assert b"$P1E/0,0/" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"$P1E/0,0/", b"$P1E/4,1/"))
    return path


def test_only_a_model_of_format_1_applies_a_leftover_amplification_to_floats(leftover, tmp_path):
    save_model(tmp_path / "again.vopo", read_model(FORMAT_1))
    for model in map(read_model, [FORMAT_1, tmp_path / "again.vopo"]):
        values = load_cells(leftover, model.sources["cells"].reading(leftover)).values
        assert values[:, 0] == pytest.approx(np.arcsinh(10 ** (4 * STORED[:, 0] / 1024) / 5), rel=1e-5)
        assert values[:, 1:] == pytest.approx(np.arcsinh(STORED[:, 1:] / 5), rel=1e-5)
    today = read_like_cohort(leftover, USED, transform="arcsinh", gates={}, spillover="none")
    assert load_cells(leftover, today).values == pytest.approx(np.arcsinh(STORED / 5), rel=1e-5)


def test_a_model_is_said_to_need_making_again_only_where_it_misreads(plain, leftover, tmp_path, capsys):
    run_predict(FORMAT_1, plain, "--out", tmp_path / "out.tsv")
    assert "misread" not in capsys.readouterr().err
    run_predict(FORMAT_1, leftover, "--out", tmp_path / "out.tsv")
    said = capsys.readouterr().err
    assert f"took {USED[0].marker} in files" in said
    assert "trained on misread values. Make it again" in said


@pytest.mark.parametrize(
    "heading",
    [
        "file\trisk_group\tage",
        "file\tprediction",
        f"file\trisk\t{LAST}\tnotes",
        f"file\tprobability\tpredicted\tage\t{LAST}",
        f"file\tprobability\tpredicted\tprobability_mine\t{LAST}",
        "",
    ],
)
def test_a_table_with_any_column_of_the_users_is_not_overwritten(plain, tmp_path, heading):
    out = tmp_path / "out.tsv"
    out.write_text(f"{heading}\nmine\n")
    with pytest.raises(InputError, match="Give --out another name"):
        run_predict(FORMAT_1, plain, "--out", out)
    assert out.read_text() == f"{heading}\nmine\n"


@pytest.mark.parametrize(
    "columns", ["risk", "prediction", "probability\tpredicted\tprobability_a\tprobability_b\tprobability_c"]
)
def test_the_table_of_any_kind_of_model_is_overwritten(plain, tmp_path, columns):
    out = tmp_path / "out.tsv"
    out.write_text(f"file\t{columns}\t{LAST}\n")
    run_predict(FORMAT_1, plain, "--out", out)
    assert "plain.fcs" in out.read_text()
