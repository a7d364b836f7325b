"""The finished report, as a reader meets it."""

import shutil
from base64 import b64decode
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from projects import ODD_CLASSES, ODD_SAMPLES, read_rows, summary_of
from vopo.files import load
from vopo.populations.records import Atlas

PHONE = {"width": 360, "height": 740}
PICTURE = "canvas => canvas.toDataURL()"


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser, finished_project, tmp_path):
    """The report alone in a folder, with everything unfolded. Any complaint or request fails the test."""
    address = shutil.copyfile(finished_project / "results/report.html", tmp_path / "emailed.html").as_uri()
    page, complaints, requests = browser.new_page(), [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address)
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    yield page
    page.close()
    assert complaints == []
    assert [url for url in requests if not url.startswith("data:")] == [address]


def column(table, number):
    return table.locator(f"tbody tr:visible td:nth-child({number})").all_text_contents()


def test_it_opens_with_the_verdicts_and_calls_the_cohort_simulated(page, finished_project):
    opening = page.locator("main > :first-child")
    sentences = [summary_of(finished_project, name)["sentence"] for name in ("response", "response_by_gates")]
    assert opening.locator(".sentence").all_text_contents() == sentences
    assert "simulated" in opening.inner_text()
    assert opening.locator("time").bounding_box()["y"] < PHONE["height"] / 2


def test_every_figure_is_shown_and_every_link_leads_somewhere(page, finished_project):
    results = finished_project / "results"
    drawn = {str(path.relative_to(results).with_suffix("")) for path in results.rglob("*.png")}
    assert {text.split()[0] for text in page.locator(".source").all_text_contents()} == drawn
    assert all((results / f"{name}.{kind}").stat().st_size for name in drawn for kind in ("pdf", "tsv"))
    assert page.locator("figure img").evaluate_all("images => images.every((image) => image.naturalWidth > 300)")
    assert page.locator("a").evaluate_all("links => links.every((link) => document.getElementById(link.hash.slice(1)))")


def test_odd_names_stay_text(page):
    assert set(ODD_SAMPLES.values()) <= set(column(page.locator("#quality .table"), 1))
    assert page.locator("b").count() == 0
    page.select_option("#atlas select", label="response")
    assert set(page.locator("#atlas .key button").all_text_contents()) == set(ODD_CLASSES.values())


def test_a_table_sorts_by_number_in_both_directions(page):
    table = page.locator("#quality .table")
    for descending in (False, True):
        table.get_by_role("button", name="its shift").click()
        shifts = [float(text) for text in column(table, 8)]
        assert shifts == sorted(shifts, reverse=descending)
    table.get_by_role("button", name="cells").click()
    assert column(table, 2) == sorted(column(table, 2), key=lambda text: int(text.replace(",", "")))


def test_a_table_filters_and_recovers(page):
    table = page.locator("#quality .table")
    everyone = column(table, 1)
    table.get_by_role("searchbox").fill("患者")
    assert column(table, 1) == ["患者 αβ"]
    table.get_by_role("searchbox").fill("")
    assert column(table, 1) == everyone


def test_the_atlas_switches_between_colourings(page):
    labels, pictures = ["Population", "CD3", "$CD27$ <γ>", "response", "Difference in frequency"], set()
    for label in labels:
        page.select_option("#atlas select", label=label)
        pictures.add(page.locator("canvas").evaluate(PICTURE))
    page.select_option("#atlas select", label="Population")
    page.locator("#atlas .key button").first.click()
    assert len(pictures | {page.locator("canvas").evaluate(PICTURE)}) == len(labels) + 1


def test_the_atlas_is_bright_where_a_markers_cells_are(page, finished_project):
    atlas = load(finished_project / "work/sources/cells/atlas.npz", Atlas)
    markers = [row["marker"] for row in read_rows(finished_project / "data/panel.tsv")]
    places = 0.96 * (atlas.coordinates - (atlas.coordinates.min(0) + atlas.coordinates.max(0)) / 2)
    places = 0.5 + places / np.ptp(atlas.coordinates, axis=0).max() * [1, -1]
    page.select_option("#atlas select", label="CD3")
    picture = np.array(Image.open(BytesIO(b64decode(page.locator("canvas").evaluate(PICTURE).partition(",")[2]))))
    across, down = (places * len(picture)).astype(int).T
    assert np.corrcoef(picture[down, across, 1], atlas.values[:, markers.index("CD3")])[0, 1] > 0.9


def test_nothing_scrolls_sideways_on_a_phone_and_a_figure_enlarges(page):
    page.set_viewport_size(PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.locator(".zoom").last.click()
    assert page.locator("dialog img").bounding_box()["width"] > 2 * PHONE["width"]
    page.keyboard.press("Escape")
    assert page.locator("dialog").is_hidden()
