"""The atlas on the page, and what a click shows on it."""

from base64 import b64decode
from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageColor

from projects import ODD_CLASSES
from reports import NOON
from vopo.evaluation.findings import Verdict
from vopo.figures.settings import HOUSE
from vopo.report.page import render_report

FADED = (230, 233, 237)


def cell_colours(page, atlas):
    """The colour at each cell's place on the canvas."""
    address = page.locator("canvas").evaluate("(canvas) => canvas.toDataURL()")
    picture = np.array(Image.open(BytesIO(b64decode(address.partition(",")[2]))), int)
    places = 0.96 * (atlas.coordinates - (atlas.coordinates.min(0) + atlas.coordinates.max(0)) / 2)
    places = 0.5 + places / np.ptp(atlas.coordinates, axis=0).max() * [1, -1]
    across, down = (places * len(picture)).astype(int).T
    return picture[down, across, :3]


def lit(page, atlas):
    return np.any(cell_colours(page, atlas) != FADED, axis=1)


def members_of(row, cohort):
    if row.population is None:
        return cohort.populations.types.labels[cohort.atlas.centers] == row.cell_type
    return cohort.populations.labels[cohort.atlas.centers] == row.population


def key_colours(page):
    styles = page.locator(".key button i").evaluate_all("(dots) => dots.map((dot) => dot.style.background)")
    return [ImageColor.getrgb(style) for style in styles]


def test_a_click_shows_a_rows_cells_dots_and_profile_until_all_are_shown_again(page, finished):
    cohort = finished.cohort
    differences = finished.analysis.parts[0].differences
    row = max((row for row in differences.rows if row.marker), key=lambda row: members_of(row, cohort).sum())
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    clicked = page.locator(f"tr[data-test='response/cells/{row.column}']")
    clicked.locator("td").last.click()

    members = members_of(row, cohort)
    assert page.locator(".card h4").inner_text() == row.label
    dots = dict(text.rsplit(": ", 1) for text in page.locator(".dots circle").all_text_contents())
    assert list(dots) == differences.samples
    assert list(map(float, dots.values())) == pytest.approx(differences.values_of(row), rel=0.01, abs=0.001)
    subsets = cohort.populations.types if row.population is None else cohort.populations
    titles = page.locator(".profile li").evaluate_all("(bars) => bars.map((bar) => bar.title)")
    bars = dict(title.partition(", and")[0].rsplit(": ", 1) for title in titles)
    medians = [float(bars[marker]) for marker in cohort.populations.markers]
    assert medians == pytest.approx(subsets.profiles[subsets.ids.index(row.id)], rel=0.001)

    for colouring in ("Population", "CD3", "response"):
        page.select_option("select.layer", label=colouring)
        shown = lit(page, cohort.atlas)
        assert shown[members].all()
        assert shown[~members].mean() < 0.25
    page.get_by_role("button", name="Show all").click()
    assert lit(page, cohort.atlas).all()
    assert page.locator(".dots").is_hidden()
    page.get_by_role("button", name="Back to where you were").click()
    assert 0 < clicked.bounding_box()["y"] < 800


def test_a_finding_on_the_first_screen_leads_to_its_own_measure(visit, finished):
    findings = finished.analysis.findings
    part = findings.parts["cells"]
    last = replace(part.rows[-1], rank=1)
    findings = replace(findings, parts={"cells": replace(part, rows=[last])}, lead_places=[("cells", 0)])
    page = visit(finished.render(findings=findings, summary=replace(finished.analysis.summary, verdict=Verdict.SIGNAL)))
    page.locator("header [data-cells]").click()
    assert page.locator(".card h4").inner_text() == last.label
    assert page.locator(".card select").input_value() == f"response/cells/{last.column}"


def test_the_key_has_the_colours_of_the_map_and_each_score_its_own_words(page, finished):
    atlas = finished.cohort.atlas
    page.select_option("select.layer", label="response")
    assert set(page.locator(".key button").all_text_contents()) == {
        f"response: {name}" for name in ODD_CLASSES.values()
    }
    in_key = key_colours(page)
    assert np.mean([tuple(colour) in in_key for colour in cell_colours(page, atlas)]) > 0.7
    page.select_option("select.layer", label="CD3")
    column = finished.cohort.populations.markers.index("CD3")
    assert np.corrcoef(cell_colours(page, atlas)[:, 1], atlas.values[:, column])[0, 1] > 0.9

    labels = page.locator("select.layer option").all_text_contents()
    assert len(set(labels)) == len(labels)
    units = []
    for label in [label for label in labels if "iffer" in label]:
        page.select_option("select.layer", label=label)
        units.append(page.locator(".key .unit").inner_text())
    assert len(set(units)) == len(units) > 2


def test_a_dead_channel_stays_dark_over_a_range_that_can_be_read(visit, finished):
    atlas = finished.cohort.atlas
    values = atlas.values.copy()
    values[:, 0] = np.random.default_rng(0).uniform(0, 0.01, len(values))
    page = visit(replace(finished, cohort=replace(finished.cohort, atlas=replace(atlas, values=values))).render())
    page.select_option("select.layer", label=finished.cohort.populations.markers[0])
    assert cell_colours(page, atlas)[:, 1].max() < 20
    low, high = map(float, page.locator(".key .ends span").all_text_contents())
    assert high > low + 1


def test_the_controls_match_the_page_after_going_away_and_back(page, finished):
    page.locator(".key button").first.click()
    page.select_option("select.layer", label="CD3")
    page.locator("#quality").get_by_role("searchbox").fill("P1")
    before = cell_colours(page, finished.cohort.atlas)
    page.goto("about:blank")
    page.go_back()
    assert page.locator("select.layer option:checked").inner_text() == "CD3"
    assert np.array_equal(cell_colours(page, finished.cohort.atlas), before)
    is_filtered = page.locator("#quality .unmatched").count() > 0
    assert bool(page.locator("#quality").get_by_role("searchbox").input_value()) == is_filtered


def test_a_row_of_a_second_tube_shows_that_tubes_atlas(visit, finished):
    first = finished.cohort
    ids = [f"B:{each}" for each in first.populations.ids]
    atlas = replace(first.atlas, coordinates=-first.atlas.coordinates)
    second = replace(first, source="B", atlas=atlas, populations=replace(first.populations, ids=ids))
    page = visit(render_report(finished.project, [finished.analysis], [first, second], HOUSE, NOON))
    page.locator(f"tr[data-cells='{ids[0]}']").dispatch_event("click")
    assert page.locator("select.tube option:checked").inner_text() == "B"
    assert lit(page, atlas)[first.populations.labels[atlas.centers] == 0].all()
    assert "response" not in page.locator("select.layer option").all_text_contents()
