"""Models of tubes, stimulations and tables: their holdouts, and the same samples given anew."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import vopo
from model.test_model import run_predict
from projects import edit_config, read_rows
from projects import vopo as command
from tube_projects import SUBJECTS, rows_of, write_rows, write_tubes
from vopo.features.blocks import Block
from vopo.files import load
from vopo.model.model_file import read_model
from vopo.model.new_samples import measure
from vopo.model.request import Request
from workspaces.made_workspaces import dimension, ml_gate, write_gating_ml

HELD = ["p6", "p7"]
ROWS = [row | {"run": f"r{int(row['subject'][1]) // 3}"} for row in rows_of(stimulation=["none", "LPS"])]
ROWS = [row for row in ROWS if not (row["subject"] == "p7" and row["tube"] == "B")]
PLASMA = [
    {"subject": subject, "IL6 conc": 2 + number % 2 * 9 + number / 10, "TNF conc": 3.5 + number % 3}
    for number, subject in enumerate(SUBJECTS)
]
JOINED = {"outcome": "group", "join": ["stimulation"], "trees": 20, "keep": 4, "features": ["frequency", "functional"]}
ANALYSES = {
    "joined": JOINED | {"baseline": {"stimulation": "none"}, "with_tables": ["plasma.tsv"]},
    "unsaved": JOINED | {"classifier": "sklearn.naive_bayes.GaussianNB"},
    "table": {"outcome": "group", "table": "plasma.tsv", "classifier": "elastic_net"},
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = write_tubes(
        tmp_path_factory.mktemp("joined"),
        ROWS,
        holdout={"subject": HELD},
        cells={"clean": "none"},
        clustering={"centers": 20},
        metaclustering={"solutions": 2, "clusters": 4},
        correction={"batch": "run"},
    )
    write_rows(folder / "plasma.tsv", PLASMA)
    edit_config(folder, lambda config: config.update(analyses=ANALYSES))
    targets = [f"results/analyses/{name}/holdout.tsv" for name in ANALYSES]
    command(
        "run",
        folder,
        "--cores",
        "1",
        *targets,
        *(model_of(folder, name).relative_to(folder) for name in ("joined", "table")),
    )
    return folder


def model_of(folder, analysis):
    return folder / "results/analyses" / analysis / "model.vopo"


def holdout_of(folder, analysis):
    rows = read_rows(folder / "results/analyses" / analysis / "holdout.tsv")
    return [{name: text for name, text in row.items() if name != "outcome"} for row in rows]


def new_sheet(folder, path, subjects=HELD, edit=lambda row: row):
    rows = [
        {"file": folder / f"fcs/{row['sample']}.fcs"}
        | {name: row[name] for name in ("subject", "tube", "stimulation", "run")}
        for row in ROWS
        if row["subject"] in subjects
    ]
    return write_rows(path, list(map(edit, rows)))


def test_an_estimator_that_cannot_be_saved_still_scores_its_holdout(folder):
    rows = holdout_of(folder, "unsaved")
    assert [row["sample"] for row in rows] == HELD
    assert [row["lacks"] for row in rows] == ["", "B, LPS; B, none"]
    assert all(0 < float(row["probability"]) < 1 for row in rows)


def test_a_tables_model_predicts_its_holdout_from_a_file_or_a_data_frame(folder, tmp_path):
    run_predict(model_of(folder, "table"), write_rows(tmp_path / "new.tsv", PLASMA[6:]), "--out", tmp_path / "out.tsv")
    rows = read_rows(tmp_path / "out.tsv")
    assert rows == holdout_of(folder, "table")
    assert [row["predicted"] for row in rows] == ["control", "case"]
    assert rows[1]["why"].startswith("IL6 conc high")

    model = vopo.load_model(model_of(folder, "table"))
    alone = model.predict(pd.DataFrame(PLASMA[7:]).set_index("subject"))
    assert alone.loc["p7", "probability"] == pytest.approx(float(rows[1]["probability"]))
    assert "IL6 conc, TNF conc" in repr(model)
    assert model.predict(pd.DataFrame(PLASMA).iloc[[7, 1, 6]]).index.tolist() == ["p7", "p1", "p6"]
    with pytest.warns(UserWarning, match="training median: TNF conc"):
        model.predict(pd.DataFrame([PLASMA[7] | {"TNF conc": None}]))


@pytest.mark.parametrize("batches", [{"new_batch": True}, {"batch": "run"}])
def test_a_sheet_and_a_table_give_the_training_rows_back(folder, tmp_path, batches):
    model = read_model(path := model_of(folder, "joined"))
    sheet = new_sheet(
        folder, tmp_path / "new.tsv", SUBJECTS[:6], lambda row: row | {"stimulation": row["stimulation"].lower()}
    )
    samples = measure(model, Request(path, [sheet, folder / "plasma.tsv"], **batches))
    trained_on = load(folder / "work/analyses/joined/variables.npz", Block)
    assert samples.names == trained_on.samples
    np.testing.assert_allclose(model.values(samples.rows), trained_on.values, atol=1e-4)


def test_a_tube_without_a_correction_is_predicted_beside_one_that_has_it(folder, tmp_path):
    model = read_model(path := model_of(folder, "joined"))
    sources = model.sources | {"B, LPS": replace(model.sources["B, LPS"], correction=None)}
    request = Request(path, [new_sheet(folder, tmp_path / "new.tsv")], batch="r0")
    assert set(measure(replace(model, sources=sources), request).rows["p6"]) == {"B, LPS", "T, LPS"}


def test_each_tube_is_gated_by_its_own_workspace(folder, tmp_path):
    model = read_model(path := model_of(folder, "joined"))
    gated = {"population": {"name": "Live", "compensates": False, "template": None}}
    bounds = {"T": 50, "B": 200}
    for tube, bound in bounds.items():
        source = model.sources[f"{tube}, LPS"]
        protocol = replace(source.protocol, cells=source.protocol.cells | gated)
        model.sources[f"{tube}, LPS"] = replace(source, protocol=protocol)
        write_gating_ml(tmp_path / f"{tube}.xml", ml_gate("RectangleGate", "Live", dimension("Nd142Di", min=bound)))
    request = Request(path, [new_sheet(folder, tmp_path / "new.tsv")], batch="r0", workspace=tmp_path / "{tube}.xml")
    row = measure(model, request).rows["p6"]
    for tube, bound in bounds.items():
        assert row[f"{tube}, LPS"].cells == (vopo.read_fcs(folder / f"fcs/p6_LPS_{tube}.fcs")["Nd142Di"] >= bound).sum()
    (tmp_path / "B.xml").unlink()
    with pytest.raises(vopo.InputError, match=r"B\.xml"):
        measure(model, request)


def test_reasons_add_up_to_the_calibrated_probability_and_skip_what_a_row_lacks(folder, tmp_path):
    model = vopo.load_model(model_of(folder, "joined"))
    inputs = new_sheet(folder, tmp_path / "new.tsv"), pd.DataFrame(PLASMA[6:])
    reasons = model.explain(*inputs, top=None, batch="r0").set_index("sample")
    predicted = model.predict(*inputs, batch="r0")
    totals = reasons.groupby("sample")["contribution"].sum() + reasons.groupby("sample")["start"].first()
    assert totals.tolist() == pytest.approx(predicted["probability"].tolist())
    assert predicted["lacks"].tolist() == ["", "B, LPS"]
    assert reasons.loc["p7", "name"].iloc[0] == "IL6 conc (plasma)"
    assert [reasons.loc[subject, "name"].str.contains("(B, LPS)", regex=False).any() for subject in HELD] == [
        True,
        False,
    ]


def test_a_table_that_is_not_given_is_named(folder, tmp_path):
    with pytest.warns(UserWarning, match="No sample has plasma"):
        vopo.load_model(model_of(folder, "joined")).predict(new_sheet(folder, tmp_path / "new.tsv"), batch="r0")


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda row: {name: row[name] for name in row if name != "tube"}, "no column named tube"),
        (lambda row: row | {"tube": "NK"}, "there are panels for B, T"),
        (lambda row: row | {"stimulation": row["stimulation"].replace("LPS", "LSP")}, 'knows no "B, LSP"'),
        (lambda row: row | {"subject": "p6"}, "are in one place"),
        (lambda row: row | {"tube": "TB".replace(row["tube"], "")}, "no channel for CD"),
        (lambda row: row | {"run": row["subject"]}, "more than one run"),
    ],
)
def test_a_sheet_that_does_not_fit_is_refused(folder, tmp_path, edit, message):
    with pytest.raises(vopo.InputError, match=message):
        vopo.load_model(model_of(folder, "joined")).predict(
            new_sheet(folder, tmp_path / "new.tsv", edit=edit), batch="r0"
        )


def test_files_alone_are_refused_with_the_sheets_columns(folder):
    with pytest.raises(vopo.InputError, match=r"columns file, subject, tube, stimulation, and after it the tables"):
        vopo.load_model(model_of(folder, "joined")).predict(folder / "fcs/p6_LPS_T.fcs")


def test_reasons_are_drawn_with_names_as_text_and_replace_only_their_own(folder, tmp_path):
    table = write_rows(tmp_path / "new.tsv", [PLASMA[7] | {"subject": "<b>x"}])
    arguments = [model_of(folder, "table"), table, "--out", tmp_path / "out.tsv", "--why"]
    for _ in range(2):
        run_predict(*arguments, tmp_path / "why.html", "--why", tmp_path / "why.tsv")
    page = (tmp_path / "why.html").read_text()
    assert "<h3>&lt;b&gt;x</h3>" in page
    assert page.count("<svg") == len(read_rows(tmp_path / "why.tsv")) - 1 > 0
    with pytest.raises(vopo.InputError, match="Give --why another name"):
        run_predict(*arguments, table)
