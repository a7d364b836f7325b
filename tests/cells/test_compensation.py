import numpy as np
import pytest
from numpy.testing import assert_allclose

from cells.made_files import DYES, spillover_keyword, stained, write_fcs
from vopo import InputError
from vopo.cells.compensation import settle_compensation
from vopo.cells.events import read_header
from vopo.cells.keywords import matrix_entries
from vopo.cells.spillover import plan_compensation

SPILL = np.array([[1, 0.3, 0.1], [0.15, 1, 0.25], [0, 0.05, 1]])
TRUE = stained(events=1000)
RAW = TRUE @ SPILL
UNSTAINED = np.random.default_rng(0).normal(30, 50, (1000, 3))
EVERY_CELL_BRIGHT = np.random.default_rng(0).lognormal(8, 0.5, (5000, 3))
FAINT = np.random.default_rng(1).normal(0, 50, (5000, 3)) + (stained(events=5000) > 1000) * 300
# Stains that rise and fall with the cell's size look like spill, whether there is any or not.
BRIGHT_TOGETHER = EVERY_CELL_BRIGHT**0.3 * np.random.default_rng(2).lognormal(6, 0.6, (5000, 1))


@pytest.fixture
def header_of(tmp_path):
    def write(values, channels=DYES, keyword=None, others=None):
        keywords = {"$SPILLOVER": spillover_keyword(DYES, SPILL) if keyword is None else keyword}
        path = tmp_path / f"s{len(list(tmp_path.iterdir()))}.fcs"
        return read_header(write_fcs(path, values, channels, keywords | (others or {})))

    return write


def applied(headers, setting="auto"):
    rule = settle_compensation(headers, setting).spillover
    return [bool(plan_compensation(header, rule).columns) for header in headers]


@pytest.mark.parametrize(
    "values",
    [RAW, RAW.clip(0).round(), RAW.clip(max=9000), RAW + 400, UNSTAINED, EVERY_CELL_BRIGHT @ SPILL, RAW[:5]],
    ids=["plain", "integers", "saturated", "autofluorescent", "unstained", "no negative cells", "few"],
)
def test_a_raw_file_is_compensated(header_of, values):
    assert applied([header_of(values)]) == [True]


@pytest.mark.parametrize(
    "values",
    [TRUE, TRUE.clip(0), TRUE + 100, TRUE[:200], np.vstack([UNSTAINED] * 3 + [TRUE]), np.vstack([TRUE, [np.nan] * 3])],
    ids=["plain", "clipped", "autofluorescent", "few", "dim at first", "not finite"],
)
def test_a_compensated_file_that_kept_its_names_and_matrix_is_left_alone(header_of, values):
    assert applied([header_of(values)]) == [False]


@pytest.mark.parametrize("values", [FAINT, EVERY_CELL_BRIGHT], ids=["faint", "every cell bright"])
def test_spill_that_no_single_cell_shows_is_removed_once(header_of, values):
    assert applied([header_of(values @ SPILL)]) == [True]
    assert applied([header_of(values)]) == [False]


def test_faint_evidence_alone_does_not_set_aside_an_instruments_matrix(header_of):
    with pytest.raises(InputError, match="unclear whether"):
        applied([header_of(FAINT, others={"$CYT": "LSRII"})])


def test_values_that_cannot_tell_are_a_question_unless_they_are_as_the_instrument_wrote_them(header_of):
    raw = BRIGHT_TOGETHER @ SPILL
    saved_again = {"$CYT": "LSRII", "flowCore_$P1Rmax": 262144}
    for values in (raw, BRIGHT_TOGETHER):
        with pytest.raises(InputError, match=r"(?s)unclear whether .*saved them again.*to own .* to none"):
            applied([header_of(values, others=saved_again)])
    assert applied([header_of(raw, others={"$CYT": "LSRII"})]) == [True]
    assert applied([header_of(0.93 * raw.round(), others=saved_again)]) == [True]


@pytest.mark.parametrize("error", [0.7, 1.3])
def test_a_matrix_that_is_somewhat_off_is_still_applied(header_of, error):
    assert applied([header_of(TRUE @ (np.eye(3) + error * (SPILL - np.eye(3))))]) == [True]


def test_a_file_that_shows_nothing_follows_its_cohort(header_of):
    assert applied([header_of(RAW), header_of(UNSTAINED)]) == [True, True]
    assert applied([header_of(TRUE), header_of(UNSTAINED)]) == [False, False]


def test_files_compensated_under_either_name_make_one_cohort(header_of):
    headers = [header_of(TRUE), header_of(TRUE, {f"Comp-{name}": label for name, label in DYES.items()})]
    assert settle_compensation(headers, "auto").files == {"compensated": ["s0.fcs"], "marked": ["s1.fcs"]}
    assert applied(headers) == [False, False]


def test_a_cohort_of_raw_and_compensated_values_is_refused_unless_the_user_decides(header_of):
    headers = [header_of(RAW), header_of(TRUE)]
    with pytest.raises(InputError, match=r"mixes compensated and uncompensated files: .* s0\.fcs .* s1\.fcs"):
        applied(headers)
    assert applied(headers, "own") == [True, True]
    assert applied(headers, "none") == [False, False]
    assert applied(headers, {"channels": list(DYES), "matrix": SPILL.tolist()}) == [True, True]


def test_values_that_speak_for_both_sides_are_a_question(header_of):
    with pytest.raises(InputError, match=r"(?s)unclear whether .* s0\.fcs.*to own .* to none"):
        applied([header_of(np.column_stack([RAW[:, :2], TRUE[:, 2]]))])


@pytest.mark.parametrize(("cohort", "when_unclear"), [(RAW, True), (TRUE, False)], ids=["raw", "compensated"])
def test_a_new_file_is_compensated_once_whatever_the_cohort_was(header_of, cohort, when_unclear):
    rule = settle_compensation([header_of(cohort)], "auto").for_new_files
    plans = [plan_compensation(header_of(values), rule) for values in (RAW, TRUE, UNSTAINED)]
    assert [bool(plan.columns) for plan in plans] == [True, False, when_unclear]


@pytest.mark.parametrize("stored", ["auto", "own"])
def test_the_rules_in_a_model_of_format_1_never_look_at_the_values(header_of, stored):
    assert_allclose(plan_compensation(header_of(TRUE), stored).matrix, SPILL)


def test_real_raw_files_are_told_from_their_compensated_copies(shared_data, tmp_path):
    paths = [*shared_data.glob("raw/activation/*.fcs"), *shared_data.glob("raw/omip021/*.fcs")]
    assert len(paths) == 4
    for path in [*paths, shared_data / "instruments/bd_facscanto2.fcs"]:
        header = read_header(path)
        columns, matrix = plan_compensation(header, "auto")
        channels = dict(header.channels[column] for column in columns)
        values = header.store.first(5000)[:, columns] @ np.linalg.inv(matrix)
        keywords = {"SPILL": spillover_keyword(channels, np.round(matrix, 4))}
        assert applied([header]) == [True], path.name
        assert applied([read_header(write_fcs(tmp_path / "a.fcs", values, channels, keywords))]) == [False], path.name


@pytest.mark.parametrize("spelling", ["{:.4f}", "{:g}", "{:.2E}"])
def test_a_matrix_may_have_decimal_commas(header_of, spelling):
    entries = [spelling.format(entry).replace(".", ",") for entry in SPILL.ravel()]
    header = header_of(RAW, keyword=spillover_keyword(DYES, entries))
    assert_allclose(plan_compensation(header, "auto").matrix, SPILL)


def test_decimal_commas_are_read_rightly_or_not_at_all():
    random = np.random.default_rng(0)
    unread = 0
    for size in random.integers(2, 12, 200):
        matrix = random.normal(0.1, 0.4, (size, size)) * (random.random((size, size)) < 0.6)
        np.fill_diagonal(matrix, 1)
        entries = [f"{entry + 0:g}" for entry in matrix.round(random.integers(2, 7)).ravel()]
        fields = ",".join(entries).replace(".", ",").split(",")
        read = matrix_entries(fields, size)
        assert read in (entries, fields)
        unread += read != entries
    assert unread < 10


def test_a_channel_of_the_matrix_may_have_a_comma_in_its_name(header_of):
    channels = {"FITC-A": "CD3", "PerCP-Cy5,5-A": "CD4", "APC-A": "CD8"}
    plan = plan_compensation(header_of(RAW, channels, spillover_keyword(channels, SPILL)), "auto")
    assert plan.columns == [0, 1, 2]
    assert_allclose(plan.matrix, SPILL)


@pytest.mark.parametrize("keyword", ["NA", "0", "2,FITC-A,PE-A"])
def test_a_keyword_without_a_matrix_is_no_matrix(header_of, keyword):
    assert settle_compensation([header_of(RAW, keyword=keyword)], "auto").files == {"unknown": ["s0.fcs"]}
