import os

import numpy as np
import pytest

from cells.made_files import METALS, write_fcs
from small_project import write, write_cells, write_sheet
from vopo.cli.main import main
from vopo.planning import new_project
from vopo.planning.check import check_project


@pytest.fixture(autouse=True)
def lab(tmp_path, monkeypatch):
    """A folder of six files, and a sheet for them."""
    monkeypatch.chdir(tmp_path)
    for number in range(6):
        write_cells(tmp_path / f"raw/s{number:02}.fcs", number)
    write_sheet(tmp_path / "sheet.tsv", group="ill well " * 3, age="31 42 53 64 75 86")


def init(*arguments):
    assert main(["init", *arguments]) == 0


def test_a_lab_sheet_becomes_a_project_that_passes_the_check(tmp_path, capsys):
    outcome = 'Réponse: "12 #m" [bold]'
    rows = [f"D:\\old\\S{n:02};p{n // 2};{['no', 'YES'][n % 2]};1,{n}00" for n in range(6)]
    sheet = write(tmp_path / "lab.csv", "\n".join(["Study 4;;;", f"FCS File;Patient ID;{outcome};dose", *rows]))
    before = sheet.read_bytes()
    init("p", "--fcs", "raw", "--samples", "lab.csv", "--outcome", outcome.lower())
    project = check_project(tmp_path / "p", {"analyses": {"Reponse_12_m_bold": {"covariates": "dose"}}})
    design = project.designs["Reponse_12_m_bold"]
    assert (design.outcome, design.outcomes.labels, design.subjects[:3]) == (
        outcome,
        ["no", "YES"] * 3,
        ["p0", "p0", "p1"],
    )
    assert design.covariates == {"dose": [1.0, 1.1, 1.2, 1.3, 1.4, 1.5]}
    assert project.files["S03"] == tmp_path / "raw/s03.fcs"
    assert [marker.role for marker in project.tubes["cells"].panel] == ["type", "type", "state"]
    assert sheet.read_bytes() == before
    assert f"Outcome {outcome}" in capsys.readouterr().out


def test_a_project_that_holds_its_files_can_be_moved(tmp_path, monkeypatch):
    (tmp_path / "p").mkdir()
    (tmp_path / "raw").rename("p/raw")
    init("p", "--fcs", "p/raw", "--samples", "sheet.tsv")
    monkeypatch.chdir((tmp_path / "p").rename(tmp_path / "moved"))
    assert main(["check"]) == 0


def test_without_a_sheet_one_is_written_to_fill_in(tmp_path, capsys):
    init("p", "--fcs", "raw", "--outcome", "relapse")
    assert "fill in subject and relapse" in capsys.readouterr().out
    with pytest.raises(SystemExit, match="blank for every sample"):
        main(["check", "p"])
    header, *rows = (tmp_path / "p/config/samples.tsv").read_text().splitlines()
    write(
        tmp_path / "p/config/samples.tsv", "\n".join([header, *(f"{r[:-1]}p{n}\t{n % 2}" for n, r in enumerate(rows))])
    )
    assert check_project(tmp_path / "p").designs["relapse"].outcomes.values.tolist() == [0, 1] * 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--fcs raw --samples two.tsv", "candidates are group, stage"),
        ("--fcs raw --samples sheet.tsv --outcome grup", 'mean "group"'),
        ("--fcs raw --samples strangers.tsv", "names none of the files"),
        ("--fcs gated --samples of_raw.tsv", "names none of the files"),
        ("--table gates.tsv --outcome grup", 'mean "group"'),
        ("--fcs nowhere", "not a folder"),
        ("--table nowhere.csv", "cannot be read"),
        ("--cohort nobody", "The recipes are"),
    ],
)
def test_a_refusal_leaves_nothing_behind(tmp_path, arguments, message):
    write_sheet(tmp_path / "two.tsv", group="a b " * 3, stage="I I II " * 2, sex="f m " * 3)
    write_sheet(tmp_path / "gates.tsv", group="a b " * 3, T="1% 2% 3% 4% 5% 6%")
    write_sheet(tmp_path / "strangers.tsv", sample="x y")
    write_sheet(tmp_path / "of_raw.tsv", file="raw/s00.fcs raw/s01.fcs", group="a b")
    write_cells(tmp_path / "gated/export_1.fcs", 0)
    with pytest.raises(SystemExit, match=message):
        init("p", *arguments.split())
    assert not (tmp_path / "p").exists()


def test_a_failed_write_leaves_nothing_behind(tmp_path, monkeypatch):
    def fail(path, text):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(new_project, "write_text", fail)
    with pytest.raises(SystemExit, match="No space"):
        init("new/p", "--fcs", "raw", "--samples", "sheet.tsv")
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("name", ["config.yaml", "samples.tsv", "panel.tsv"])
def test_init_never_overwrites(tmp_path, name):
    mine = write(tmp_path / "p/config" / name, "mine")
    with pytest.raises(SystemExit, match="never overwrites"):
        init("p", "--fcs", "raw", "--samples", "sheet.tsv")
    assert (list(mine.parent.iterdir()), mine.read_text()) == ([mine], "mine")


def test_a_table_of_counts_that_holds_its_outcome_needs_nothing_else(tmp_path):
    rows = [f"m{n},{['ill', 'well'][n % 2]},{1000 * (n + 1)},{100 * (n + 1)},{n}" for n in range(6)]
    write(tmp_path / "counts.csv", "\n".join(["sample,status,Live,T,B", *rows]))
    init("p", "--table", "counts.csv")
    project = check_project(tmp_path / "p")
    assert project.config["analyses"]["status"]["denominator"] == "Live"
    assert project.tables["status"].values[:, 0].tolist() == [0.1] * 6


def test_a_sheets_column_of_names_is_found_by_the_tables_rows(tmp_path):
    write(tmp_path / "gates.csv", "\n".join(["id,T %,B %", *(f"m{n},{50 + n}.5,{n}.25" for n in range(6))]))
    write(tmp_path / "lab.csv", "\n".join(["status,code", *(f"{'ab'[n % 2]},m{n}" for n in range(6))]))
    init("p", "--table", "gates.csv", "--samples", "lab.csv")
    assert check_project(tmp_path / "p").designs["status"].samples == [f"m{n}" for n in range(6)]


def test_a_table_without_an_outcome_gets_a_sheet_to_fill_in(tmp_path):
    write(tmp_path / "flowjo.csv", ",T | Freq. of Parent\na.fcs,12.5\nb.fcs,14\nMean,13.25")
    init("p", "--table", "flowjo.csv")
    assert (tmp_path / "p/config/samples.tsv").read_text() == "sample\tsubject\toutcome\na\t\t\nb\t\t\n"


@pytest.mark.parametrize(
    ("source", "outcome", "samples", "subjects"),
    [
        ("cohorts/aml_flowcap/fcs", "diagnosis", 20, 20),
        ("cohorts/ball_relapse/fcs", "relapse", 54, 54),
        ("cohorts/bcrxl_paired/fcs", "condition", 16, 8),
        ("cohorts/covid_cd8/fcs", "condition", 32, 32),
        ("cohorts/gbm_survival/fcs", "survival", 28, 28),
        ("cohorts/hiv_confounded/fcs", "hiv", 31, 25),
        ("cohorts/infant_spectral/fcs", "ptype", 22, 22),
        ("cohorts/melanoma_pd1/fcs", "response", 19, 19),
        ("tables/aml_counts/counts.csv", "diagnosis", 359, 359),
        ("tables/chikungunya_paired/profiling_subset_frequencies.csv", "phase", 86, 43),
        ("tables/stabl_ssi/CyTOF.csv", "infection", 93, 93),
        ("tables/stabl_labor/CyTOF.csv", "days_to_labor", 150, 53),
    ],
)
def test_real_data_passes_init_and_check_with_no_edits(tmp_path, shared_data, source, outcome, samples, subjects):
    path = shared_data / source
    option = "--fcs" if path.is_dir() else "--table"
    init("p", option, str(path), "--samples", str(path.with_name("samples.tsv")), "--outcome", outcome)
    design = check_project(tmp_path / "p").designs[outcome]
    assert (len(design.samples), len(set(design.subjects))) == (samples, subjects)


def test_files_that_share_a_name_are_named_by_no_more_folders_than_tell_them_apart(tmp_path):
    paths = [write_cells(tmp_path / f"private/visit{n}/export/tube.fcs", n) for n in range(6)]
    write(tmp_path / "lab.csv", "\n".join(["file,group", *(f"{path},{'ab'[n % 2]}" for n, path in enumerate(paths))]))
    init("p", "--fcs", "private", "--samples", "lab.csv")
    assert check_project(tmp_path / "p").files == {f"visit{n}/tube": path for n, path in enumerate(paths)}
    init("q", "--fcs", "private")
    rows = (tmp_path / "q/config/samples.tsv").read_text().splitlines()[1:]
    assert [row.split("\t")[0] for row in rows] == [f"visit{n}/tube" for n in range(6)]


def test_a_file_whose_name_is_not_utf8_is_named_in_text_and_found_again(tmp_path, capsys):
    odd = (tmp_path / "raw/s00.fcs").rename(tmp_path / "raw" / os.fsdecode(b"M\xfcller.fcs"))
    write_sheet(tmp_path / "sheet.tsv", sample="Müller s01 s02 s03 s04 s05", group="ill well " * 3)
    init("p", "--fcs", "raw", "--samples", "sheet.tsv")
    assert "Müller.fcs" in capsys.readouterr().out
    assert check_project(tmp_path / "p").files["Müller"] == odd


def test_values_of_unclear_scale_stop_the_check_until_the_config_says_what_they_are(tmp_path, capsys):
    for number in range(6):
        counts = np.random.default_rng(number).lognormal(-1.5, 1.1, (1000, 3))
        write_fcs(tmp_path / f"raw/s{number:02}.fcs", counts, METALS)
    init("p", "--fcs", "raw", "--samples", "sheet.tsv")
    assert "Next, mend that" in capsys.readouterr().out
    assert (
        check_project(tmp_path / "p", {"cells": {"transform": "arcsinh"}}).tubes["cells"].survey.settings["transform"]
        == "arcsinh"
    )
