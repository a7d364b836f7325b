"""A time and an event, as users type them."""

from pathlib import Path

import pytest

from vopo.errors import InputError
from vopo.outcomes.quantity import Quantity
from vopo.project.analysis import design_analysis, design_holdout
from vopo.project.config import with_analysis_defaults
from vopo.project.events import events_beside
from vopo.project.sheet import Sheet

DAYS = [str(days) for days in range(100, 1300, 100)]
HAPPENED = [True, False, True] * 4


def sheet_of(columns):
    samples = [f"s{row:02}" for row in range(len(DAYS))]
    by_sample = {name: dict(zip(samples, texts, strict=True)) for name, texts in columns.items()}
    lines = {sample: row + 2 for row, sample in enumerate(samples)}
    return Sheet(Path("samples.tsv"), by_sample | {"sample": dict(zip(samples, samples, strict=True))}, lines)


def spelled(event, censored):
    return [event if happened else censored for happened in HAPPENED]


def design(states, header="status", days=DAYS, others=None, **settings):
    sheet = sheet_of({"days": days, header: states} | (others or {}))
    return design_analysis(sheet, with_analysis_defaults({"outcome": "days", "event": header} | settings))


@pytest.mark.parametrize(
    ("event", "censored"),
    [
        *[("1", "0"), ("1.0", "0,0"), ("Yes", "no"), ("Y", "N"), ("TRUE", "FALSE"), ("ja", "nein")],
        *[("Dead", "Alive"), ("1:DECEASED", "0:LIVING"), ("died", "lost to follow-up"), ("event", "censored")],
        *[("relapse", "no relapse"), ("Recurred/Progressed", "DiseaseFree"), ("non-survivor", "survivor")],
        *[("DOD", "NED"), ("progression", "progression-free"), ("relapsed", "in remission")],
    ],
)
def test_an_event_is_understood_in_its_usual_spellings(event, censored):
    assert design(spelled(event, censored)).outcomes.events.tolist() == HAPPENED


@pytest.mark.parametrize(
    ("header", "event", "censored"),
    [
        *[("status", "2", "1"), ("status", "1", "2"), ("status", "D", "A"), ("status", "dead", "relapse")],
        *[("censored", "0", "1"), ("CNSR", "0", "1"), ("alive", "no", "yes"), ("vital_status", "0", "1")],
        *[("event_free", "no", "yes"), ("survival", "0", "1"), ("status", "dead", "dead of other causes")],
        *[("status", "progression", "no disease progression"), ("status", "relapsed", "never relapsed")],
        *[("status", "Rezidiv", "kein Rezidiv"), ("status", "relapse: yes", "relapse: no")],
        *[("status", "relapse+", "relapse-"), ("status", "event 1", "event 0")],
    ],
)
def test_an_ambiguous_event_is_never_guessed_and_positive_settles_it(header, event, censored):
    with pytest.raises(InputError, match=r"not certain(.|\n)*`positive: "):
        design(spelled(event, censored), header)
    assert design(spelled(event, censored), header, positive=event).outcomes.events.tolist() == HAPPENED


def test_several_values_can_count_as_the_event():
    outcomes = design(["relapse", "well", "dead"] * 4, positive="relapse, dead").outcomes
    assert outcomes.events.tolist() == HAPPENED
    assert "status is dead or relapse" in outcomes.describe()


def test_a_sample_without_a_time_or_a_known_event_is_left_out():
    found = design(["unknown", "", *spelled("1", "0")[2:]], days=[*DAYS[:-1], "NA"])
    assert found.outcomes.labels[:3] == ["300", "400", "500+"]
    assert found.left_out == {"blank outcome": 3}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"states": spelled("yes", "")}, "no row says that the event did not happen"),
        ({"states": ["0"] * 12}, "nobody analysed had the event"),
        ({"states": ["1"] * 3 + ["0"] * 9}, "at least 6 subjects and 4 events"),
        ({"states": DAYS}, "12 different values"),
        ({"days": spelled("1", "0")}, "must be a time"),
        ({"days": ["-5", *DAYS[1:]]}, "row 2: days is negative"),
        ({"days": ["5+", *DAYS[1:]]}, "row 2: days should hold numbers"),
        (
            {"days": [day * happened for day, happened in zip(DAYS, HAPPENED, strict=True)]},
            "how long each was followed",
        ),
        ({"others": {"subject": list("aabcdefghijk")}}, "rows 2, 3: the samples of the subject a differ"),
        ({"positive": "dead"}, '`positive` is "dead", but the values'),
        ({"covariates": ["status"]}, "covariates: status is the event itself"),
        ({"event": "days"}, "event: days is the outcome itself"),
        ({"event": "staus"}, 'Did you mean "status"'),
        ({"outcome_type": "classes"}, "Remove one of them"),
    ],
)
def test_survival_that_cannot_be_analysed_is_refused_with_its_cause(changes, message):
    with pytest.raises(InputError, match=message):
        design(**{"states": spelled("1", "0")} | changes)


def test_event_none_leaves_a_quantity():
    assert isinstance(design(spelled("1", "0"), event="None").outcomes, Quantity)


def test_a_holdout_without_events_is_read_as_the_cohort_is():
    sheet = sheet_of({"days": DAYS, "status": spelled("2", "1")})
    settings = with_analysis_defaults({"outcome": "days", "event": "status", "positive": "2"})
    held = design_holdout(sheet, settings, ["s01", "s04"], design_analysis(sheet, settings, ["s01", "s04"]))
    assert held.outcomes.labels == ["200+", "500+"]
    assert not held.outcomes.can_be_scored()


@pytest.mark.parametrize(
    ("time", "headers", "expected"),
    [
        ("days", ["relapse", "smoker", "cmv_status"], ["relapse"]),
        ("os_days", ["os_event", "pfs_event"], ["os_event"]),
        ("OS.time", ["OS", "PFI"], ["OS"]),
        ("futime", ["fustat"], ["fustat"]),
        ("Follow-up (months)", ["Status", "Censored"], ["Status", "Censored"]),
        ("daysToGVHD", ["GVHD", "died"], ["GVHD"]),
        ("age_years", ["died"], []),
        ("gestational_weeks", ["died"], []),
        ("crp", ["died"], []),
        ("days_in_icu", ["smoker"], []),
    ],
)
def test_an_event_is_looked_for_beside_a_time_alone(time, headers, expected):
    sheet = sheet_of({time: DAYS} | dict.fromkeys(headers, spelled("1", "0")))
    assert events_beside(sheet, time, sheet.samples) == expected
