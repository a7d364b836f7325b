import re

import pytest
import yaml

from small_project import settings_of, sheet_of
from vopo.errors import InputError
from vopo.project.analysis import design_analysis, design_holdout, differentiation_samples
from vopo.project.sheet import read_sheet
from vopo.project.summary import design_notes

PAIRS = "p1 p1 p2 p2 p3 p3"


def read_as(design):
    return list(design.outcomes.class_sizes()), design.outcomes.values.tolist()


def advice_in(message):
    return [yaml.safe_load(setting) for setting in re.findall(r"`(\w+: [^`]+)`", message)]


@pytest.fixture
def design(tmp_path):
    return lambda columns, **settings: design_analysis(sheet_of(tmp_path, **columns), settings_of(tmp_path, **settings))


def test_blank_outcomes_are_left_out_and_counted(design):
    made = design({"Group": "yes _ No no YES _", "Subject": "P1 _ p2 P3 P4 p1"})
    assert made.samples == ["s00", "s02", "s03", "s04"]
    assert (*read_as(made), made.left_out) == (["No", "YES"], [1, 0, 0, 1], {"blank outcome": 2})


@pytest.mark.parametrize(
    "pair",
    [
        "0,1",
        "no,yes",
        "FALSE,TRUE",
        "healthy,AML",
        "Ref,BCRXL",
        "non-responder,Responder",
        "pre,post",
        "HIV-,HIV+",
        "unstim,LPS",
        "day2,day10",
        "normal,abnormal",
        "term,preterm",
        "healthy_control,covid",
        "2.5,10",
    ],
)
def test_the_positive_class_is_the_one_that_is_no_control(design, pair):
    control, case = pair.split(",")
    columns = {"group": f"{case} {control} " * 2}
    assert design(columns).outcomes.classes == [control, case]
    assert design(columns, positive=control.upper()).outcomes.classes == [case, control]


@pytest.mark.parametrize(
    ("cells", "kind", "classes", "values"),
    [
        ("NA no 1 " * 2, "auto", ["1", "NA", "no"], [1, 2, 0] * 2),
        ("1,5 2 NA 3 -4 5 6", "auto", [], [1.5, 2, 3, -4, 5, 6]),
        ("1 2 3 " * 2, "classes", ["1", "2", "3"], [0, 1, 2] * 2),
        ("1 2 3 " * 2, "continuous", [], [1, 2, 3] * 2),
        ("5 7 5.0 7 NA", "continuous", ["5", "7"], [0, 1, 0, 1]),
    ],
)
def test_an_outcome_is_classes_or_a_quantity(design, cells, kind, classes, values):
    made = design({"group": cells}, outcome_type=kind)
    assert read_as(made) == (classes, values)


def test_a_class_that_may_mean_unknown_gets_a_note(tmp_path, design):
    made = design({"group": "yes no Unknown " * 2})
    (note,) = design_notes(read_sheet(tmp_path / "samples.tsv"), made)
    assert '"Unknown" is a class of group' in note


@pytest.mark.parametrize(
    ("columns", "settings", "message"),
    [
        ({"group": "a A a a"}, {}, "only one class"),
        ({"group": "_ _"}, {}, "blank for every sample"),
        ({"group": "a a b b", "subject": "p q r r"}, {}, 'rows 4, 5: too few subjects.*"b"'),
        ({"group": "1 2 3 4 5"}, {}, "too few subjects.*at least 6"),
        ({"group": "1 2 3 " * 3}, {}, "could be classes or a quantity.\nAdd `outcome_type"),
        ({"group": "1 2 3 <4 5 6 7"}, {}, 'row 5: group should hold numbers, but has "<4"'),
        ({"group": "a b c d e f"}, {}, "6 classes in 6 samples"),
        ({"group": "a a b b", "subject": "p _ q r"}, {}, "row 3: the subject is blank"),
        ({"group": "case case b b"}, {"positive": "cases"}, 'mean "case"'),
        ({"group": "a b c " * 2}, {"positive": "a"}, "`positive` is for two classes"),
        ({"group": "a a b b"}, {"outcome": "grup", "batch": "run"}, r'(?s)"grup".*mean "group".*batch: .*"run"'),
        ({"group": "a a b b", "x": "1 2 3 4"}, {"harmless": "x, sample"}, r"brackets and commas: \[x, sample\]"),
        ({"group": "a a b b"}, {"where": {"group": "a, b"}}, r"brackets and commas: \[a, b\]"),
        ({"group": "a a b b"}, {"covariates": "GROUP"}, "the outcome itself"),
        ({"group": "a a b b", "age": "1 2 3 old"}, {"covariates": "age"}, "row 5: age should hold numbers"),
        ({"group": "a a b b", "t": "6h 6h 1d 1d"}, {"where": {"t": ["6h", "24h"]}}, '"24h".*are 1d, 6h'),
        ({"group": "a a b b", "t": "x x y y"}, {"where": {"t": "x", "group": "b"}}, "all of its conditions"),
        ({"group": "a a b b", "t": "0 1 0 1"}, {"baseline": {"t": 0}}, "no subject .* has both"),
        ({"group": "a " * 6, "t": "0 0 1 0 1 1", "subject": "p p p q q q"}, {"baseline": {"t": 0}}, "more than one"),
    ],
)
def test_a_design_that_cannot_be_analysed_is_refused(design, columns, settings, message):
    with pytest.raises(InputError, match=message):
        design(columns, **settings)


@pytest.mark.parametrize(
    "header",
    [
        "patient",
        "Patient ID",
        "DonorID",
        "mouse #",
        "PID",
        "subj_no",
        "BM donor code",
        "id.patient",
        "USUBJID",
        "donor: id",
    ],
)
def test_a_repeated_patient_is_never_a_silent_leak(design, header):
    columns = {"group": "a b " * 3, header: "p1 P1 p2 p3 p4 p5"}
    with pytest.raises(InputError, match=f"{header} repeats") as caught:
        design(columns)
    assert advice_in(str(caught.value)) == [{"subject": header}, {"subject": "sample"}]
    with pytest.raises(InputError, match="repeats"):
        design(columns | {"subject": "1 2 3 4 5 6"})
    assert len(set(design(columns, subject=header).subjects)) == 5
    assert len(set(design(columns, subject="sample").subjects)) == 6


@pytest.mark.parametrize(
    "other",
    [
        *({header: PAIRS} for header in ["patient group", "donor_sex", "Mouse strain", "batch id", "outpatient"]),
        {"patient": "yes no " * 3},
        {"patient": "_ _ p1 p2 p3 p4"},
        {"Study ID": "NCT1 " * 6},
    ],
)
def test_other_repeating_columns_raise_no_alarm(design, other):
    assert len(set(design({"group": "a b " * 3} | other).subjects)) == 6


def test_a_patient_who_repeats_only_outside_the_analysis_raises_no_alarm(design):
    columns = {"group": "a a a a b b b b", "patient": PAIRS + " p4 p4", "time": "6H 1d " * 4}
    assert design(columns, where={"TIME": "6 h"}).samples == ["s00", "s02", "s04", "s06"]


def test_batches_and_covariates_follow_their_samples(design):
    columns = {"group": "a a _ b b", "Run": "r1 R1 r2 _ r2", "age": "1,5 n/a 3 4 5", "sex": "f F m _ m"}
    made = design(columns, batch="run", covariates=["AGE", "sex"])
    assert (made.batch_name, made.batches) == ("Run", ["R1", "R1", "(blank)", "r2"])
    assert made.covariates == {"age": [1.5, None, 4, 5], "sex": ["F", "F", None, "m"]}


def test_each_sample_is_paired_with_its_own_subjects_baseline_in_the_holdout_too(tmp_path):
    sheet = sheet_of(
        tmp_path,
        subject="p p q q r r s s t u u",
        time="pre d1 d1 pre pre d1 pre d1 d1 pre d1",
        group="_ a a a _ b _ b b _ b",
    )
    settings = settings_of(tmp_path, baseline={"time": "pre"}, where={"time": "d1"})
    made = design_analysis(sheet, settings, ["s09", "s10"])
    assert (made.samples, made.baselines) == (["s01", "s02", "s05", "s07"], ["s00", "s03", "s04", "s06"])
    assert made.left_out == {"no baseline sample": 1}
    held = design_holdout(sheet, settings, ["s09", "s10"], made)
    assert (held.samples, held.baselines, *read_as(held)) == (["s10"], ["s09"], ["a", "b"], [1])


def test_holdout_outcomes_change_nothing_in_training(tmp_path):
    settings = settings_of(tmp_path)
    designs = [design_analysis(sheet_of(tmp_path, group=f"a a b b {last}"), settings, ["s04"]) for last in "a_c"]
    assert designs[0] == designs[1] == designs[2]
    with pytest.raises(InputError, match='row 6: group is "c", which no training sample has'):
        design_holdout(sheet_of(tmp_path, group="a a b b c"), settings, ["s04"], designs[0])


def test_a_subject_on_both_sides_of_the_holdout_is_an_error(tmp_path):
    sheet = sheet_of(tmp_path, group="a a b b _", subject="p q r s S")
    with pytest.raises(InputError, match="row 5: the subject S has samples both in and out"):
        design_analysis(sheet, settings_of(tmp_path), ["s04"])


@pytest.mark.parametrize(
    ("columns", "suited"),
    [
        ({"group": "a b " * 3}, {"rank_sum", "fold_change"}),
        ({"group": "a b " * 3, "subject": PAIRS}, {"rank_sum", "fold_change", "signed_rank"}),
        ({"group": "1 2 3 4 5 6"}, {"correlation"}),
    ],
)
@pytest.mark.parametrize("statistic", ["rank_sum", "signed_rank", "fold_change", "correlation"])
def test_the_differentiation_statistic_must_suit_the_design(tmp_path, columns, suited, statistic):
    sheet, settings = sheet_of(tmp_path, **columns), settings_of(tmp_path, differentiation={"statistic": statistic})
    made = design_analysis(sheet, settings)
    if statistic in suited:
        assert differentiation_samples(sheet, settings["differentiation"], made) == sheet.samples
    else:
        with pytest.raises(InputError, match=f"{statistic}, which needs"):
            differentiation_samples(sheet, settings["differentiation"], made)
