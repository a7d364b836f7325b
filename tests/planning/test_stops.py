"""The check stops where noise would pass for a signal, and nowhere else; `vopo init` settles what it can."""

import csv
from dataclasses import replace

import numpy as np
import pytest
import yaml

from projects import SMALL, edit_config, edit_sheet, make_project, read_rows, write_config
from vopo.errors import InputError
from vopo.planning.check import check_project
from vopo.planning.new_project import from_folder, from_table, write_project

COUNT = 24
CASES = np.arange(COUNT) >= COUNT // 2
DIAGNOSIS = np.where(CASES, "lupus", "healthy")
DAYS = np.random.default_rng(0).integers(10, 2000, COUNT)
DIED = np.arange(COUNT) % 3 // 2 ^ 1


def write_csv(path, columns):
    with path.open("w", newline="") as stream:
        csv.writer(stream).writerows([list(columns), *zip(*columns.values(), strict=True)])
    return path


def gates(values=None, samples=None):
    values = np.random.default_rng(1).uniform(1, 9, (COUNT, 12)) if values is None else values
    samples = samples or [f"S{row}" for row in range(COUNT)]
    return {"sample": samples} | {f"CD{gate} cells %": column.round(3) for gate, column in enumerate(values.T)}


def check(folder, columns, table=None, **analysis):
    """Of a table of gates with these further columns."""
    write_csv(folder / "gates.csv", (table or gates()) | {"diagnosis": DIAGNOSIS} | columns)
    (folder / "config").mkdir(exist_ok=True)
    write_config(folder, {"analyses": {"main": {"table": "gates.csv", "outcome": "diagnosis"} | analysis}})
    return check_project(folder)


def analysis_of(folder):
    return next(iter(yaml.safe_load((folder / "config/config.yaml").read_text())["analyses"].values()))


def split(case, control, exceptions=()):
    return np.where(CASES ^ np.isin(np.arange(COUNT), exceptions), case, control)


@pytest.mark.parametrize("header", ["dead", "status"])
def test_a_time_beside_an_event_stops_until_event_is_given(tmp_path, header):
    columns = {"days": DAYS, header: DIED}
    with pytest.raises(InputError, match=f"`event: {header}`.*`event: none`"):
        check(tmp_path, columns, outcome="days")
    assert check(tmp_path, columns, outcome="days", event="none").designs["main"].outcomes.metric.key == "correlation"


def test_a_tables_time_and_event_are_no_variables_under_any_name(tmp_path):
    table = {"sample": gates()["sample"]} | {name.removesuffix(" %"): each for name, each in gates().items()}
    project = check(tmp_path, {"t": DAYS, "d": DIED, "copy": 2 - DIED}, table, outcome="t", event="d", scale="value")
    assert project.tables["main"].variables == list(table)[1:]
    with pytest.raises(InputError, match=r"exclude: \[m\]"):
        check(tmp_path, {"t": DAYS, "d": DIED, "m": DAYS // 30}, table, outcome="t", event="d", scale="value")


@pytest.mark.parametrize(
    ("header", "labels", "key"),
    [
        ("stain", split("CD3+CD10", "CD3"), "batch"),
        ("Processing site", split("Leeds", "York", [0, 23]), "batch"),
        ("frozen", split("yes", "no"), "batch"),
        ("condition_of_cells", split("cryopreserved", "fresh"), "batch"),
        ("Operator", split("", "AB"), "batch"),
        ("run", np.arange(COUNT) // 4, "batch"),
        ("draw date", [f"2021-{3 + 5 * case:02}-{row + 1:02}" for row, case in enumerate(CASES)], "batch"),
        ("storage_years", np.arange(COUNT) / 2, "covariates"),
        ("xq", split("A", "B"), "batch"),
        ("Day", split(1, 2), "batch"),
    ],
)
def test_a_column_that_may_describe_handling_stops_until_it_is_named_or_harmless(tmp_path, header, labels, key):
    sheet = write_csv(tmp_path / "sheet.csv", {"sample": gates()["sample"], header: labels})

    def with_sheet(**analysis):
        edit_config(tmp_path, lambda config: config.update(samples=sheet.name))
        edit_config(tmp_path, lambda config: config["analyses"]["main"].update(analysis))
        return check_project(tmp_path)

    check(tmp_path, {})
    with pytest.raises(InputError, match=f"column {header} splits the classes(.|\n)*`{key}: (.|\n)*`harmless: "):
        with_sheet()
    assert not with_sheet(harmless=[header]).notes
    assert with_sheet(harmless=[], **{key: [header]}).designs["main"]


@pytest.mark.parametrize(
    ("header", "labels"),
    [
        ("group", split("SLE", "HD")),
        ("cohort", split("patient", "control")),
        ("xq", split("L", "H")),
        ("treatment", split("steroids", "none")),
        ("tumour site", split("kidney", "skin")),
        ("SLEDAI band", np.where(CASES, ["a", "b"] * 12, "")),
        ("barcode id", [f"X{row}" for row in range(COUNT)]),
        ("tube", [f"T{row}" for row in range(COUNT)]),
        ("plate", ["one", "two"] * 12),
        ("site", split("Leeds", "York", [0, 1, 2, 21, 22, 23])),
    ],
)
def test_a_relabelling_a_consequence_an_identifier_or_a_mixed_batch_gets_no_word(tmp_path, header, labels):
    project = check(tmp_path, {header: labels})
    assert not project.notes
    assert not project.designs["main"].telling_columns


def test_a_trait_that_splits_the_classes_is_a_caution_and_no_stop(tmp_path):
    assert check(tmp_path, {"sex": split("female", "male")}).designs["main"].telling_columns == ["sex"]


def test_a_named_batch_covers_its_own_other_names_but_not_a_finer_one(tmp_path):
    columns = {"site": split("Leeds", "York", [0, 23]), "hospital": split("LGI", "YH", [0, 23])}
    assert check(tmp_path, columns, batch="site")
    with pytest.raises(InputError, match=r"`batch: \[site, kit\]`"):
        check(tmp_path, columns | {"kit": split("new", "old")}, batch="site")


def test_handling_that_splits_a_quantity_stops_too(tmp_path):
    with pytest.raises(InputError, match="splits high from low values of crp"):
        check(tmp_path, {"crp": DAYS, "site": np.where(np.median(DAYS) < DAYS, "Leeds", "York")}, outcome="crp")


def in_pairs(likeness):
    random = np.random.default_rng(2)
    return 5 + likeness * random.normal(size=(COUNT // 2, 12)).repeat(2, axis=0) + random.normal(0, 0.5, (COUNT, 12))


@pytest.mark.parametrize(
    "name",
    [
        lambda who, visit: f"P{who:02}_{['pre', '6h'][visit]}",
        lambda who, visit: f"{['baseline', 'week 12'][visit]}-RA{who}",
        lambda who, visit: f"{100 + who}{'ab'[visit]}",
        lambda who, visit: f"study_donor{who}_{7000 + 2 * who + visit}",
        lambda who, visit: f"{who:03}_{20 + who + 13 * visit}_{'AB'[visit]}",
        lambda who, visit: f"AB{who}_2021-0{visit + 1}-{who + 10}",
    ],
)
def test_names_that_repeat_stop_only_where_the_samples_are_alike(tmp_path, name):
    samples = [name(row // 2, row % 2) for row in range(COUNT)]
    with pytest.raises(InputError, match=r"12 sets of samples(.|\n)*`subject: sample`"):
        check(tmp_path, {}, gates(in_pairs(0.7), samples))
    assert check(tmp_path, {}, gates(in_pairs(0.7), samples), subject="sample")
    assert check(tmp_path, {}, gates(in_pairs(0), samples))


def test_three_subjects_a_class_are_enough_to_stop(tmp_path):
    rows = [*range(6), *range(COUNT - 6, COUNT)]
    samples = [f"{['pre', '6h'][row % 2]}-{['HD', 'SLE'][row // 6]}{row % 6 // 2}" for row in range(12)]
    with pytest.raises(InputError, match="6 sets of samples"):
        check(tmp_path, {"diagnosis": DIAGNOSIS[rows]}, gates(in_pairs(1.5)[rows], samples))


@pytest.mark.parametrize("name", ["run{0}_{1}", "AB_{0}_INF{0}{1}", "202103{0:02}_{1}"])
def test_a_batch_in_the_names_is_not_taken_for_a_subject(tmp_path, name):
    assert check(tmp_path, {}, gates(in_pairs(0.7), [name.format(row // 2 + 1, row % 2) for row in range(COUNT)]))


def test_numbers_that_several_series_share_are_no_subjects_though_their_batch_makes_them_alike(tmp_path):
    samples = [f"data{row // 6 % 2}_{'HD' if row % 2 else 'NR'}{row // 2}" for row in range(COUNT)]
    values = in_pairs(0) + np.outer(np.arange(COUNT) // 6 % 2, np.arange(12) % 2)
    assert check(tmp_path, {}, gates(values, samples))


def test_init_draws_the_subjects_from_the_names_of_files_that_are_alike(tmp_path):
    source = make_project(tmp_path / "source", replace(SMALL, subjects=10, visits=2, cells=1000))
    subjects = {row["sample"]: row["subject"] for row in read_rows(source / "data/samples.tsv")}
    edit_sheet(source, lambda rows: [{key: row[key] for key in ("sample", "file", "response")} for row in rows])
    with pytest.raises(InputError, match="10 sets of samples"):
        check_project(source)
    folder = tmp_path / "new"
    write_project(folder, from_folder(folder, source / "data/fcs", source / "data/samples.tsv", {}))
    design = check_project(folder).designs["response"]
    assert design.subjects == [subjects[sample] for sample in design.samples]


@pytest.mark.parametrize("named", [{}, {"outcome": "days"}, {"event": "dead"}])
def test_init_makes_survival_of_a_time_and_its_event(tmp_path, named):
    table = write_csv(tmp_path / "gates.csv", gates())
    sheet = write_csv(tmp_path / "sheet.csv", {"sample": gates()["sample"], "days": DAYS, "dead": DIED})
    write_project(tmp_path, from_table(tmp_path, table, sheet, named))
    assert check_project(tmp_path).designs["days"].outcomes.events.sum() == DIED.sum()


@pytest.mark.parametrize(
    ("cohort", "outcome", "written"),
    [
        ("hiv_confounded", "hiv", {"batch": "stain"}),
        ("gbm_survival", "os_days", {"event": "os_event", "batch": "batch"}),
        ("ball_relapse", "days", {"event": "relapse"}),
        ("melanoma_pd1", "response", {"batch": "batch"}),
        ("infant_spectral", "ptype", {"batch": "batch"}),
        ("covid_cd8", "condition", {}),
        ("aml_flowcap", "diagnosis", {}),
        ("bcrxl_paired", "condition", {}),
    ],
)
def test_init_settles_every_public_cohort(shared_data, tmp_path, cohort, outcome, written):
    source = shared_data / "cohorts" / cohort
    files = source / "fcs" if (source / "fcs").is_dir() else source
    write_project(tmp_path, from_folder(tmp_path, files, source / "samples.tsv", {"outcome": outcome}))
    assert analysis_of(tmp_path) == {"outcome": outcome, "subject": "subject"} | written
    assert not check_project(tmp_path).designs[outcome].telling_columns
