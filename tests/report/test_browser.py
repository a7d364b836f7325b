"""The finished report, as a reader meets it."""

import re
from dataclasses import replace

import numpy as np
import pytest
from pypdfium2 import PdfDocument

from designs import outcomes_of
from pdfs import words_in
from projects import ODD_SAMPLES, summary_of
from vopo.evaluation.findings import Adjustment, HoldoutSummary, Verdict
from vopo.figures.settings import FigureStyle
from vopo.outcomes.scores import Estimate
from vopo.outcomes.survival import Survival

PHONE = {"width": 360, "height": 740}
UNFOLD = "document.querySelectorAll('details').forEach((each) => (each.open = true))"
SCROLL_TO = """(id) => new Promise((done) => {
    addEventListener("scroll", () => done());
    document.getElementById(id).scrollIntoView();
})"""
IS_ON_SCREEN = """(each) => {
    const box = each.getBoundingClientRect();
    return box.height > 0 && box.top >= 0 && box.left >= 0 && box.bottom <= innerHeight && box.right <= innerWidth;
}"""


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
    assert page.locator("main figure img").evaluate_all("images => images.every((image) => image.naturalWidth > 300)")
    assert page.locator("a").evaluate_all("links => links.every((link) => document.getElementById(link.hash.slice(1)))")


def test_odd_names_stay_text(page):
    assert set(ODD_SAMPLES.values()) <= set(column(page.locator("#quality .table"), 1))
    assert page.locator("b").count() == 0


def test_a_table_sorts_by_number_in_both_directions(page):
    table = page.locator("#quality .table")
    for descending in (False, True):
        table.get_by_role("button", name="its shift").click()
        shifts = [float(text) for text in column(table, table.locator("th").count())]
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


def test_nothing_scrolls_sideways_on_a_phone_and_a_figure_enlarges(page):
    page.evaluate(UNFOLD)
    page.set_viewport_size(PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.locator(".zoom").first.click()
    page.get_by_role("button", name="Zoom in").click()
    assert page.locator("dialog img").bounding_box()["width"] > 2 * PHONE["width"]
    page.keyboard.press("Escape")
    assert page.locator("dialog").is_hidden()


def test_cautions_stand_out_on_the_first_screen(visit, finished):
    row = replace(finished.analysis.row, cautions=["The first doubt.", "The second."])
    page = visit(finished.render(row=row))
    assert page.locator(".caution").all_text_contents() == row.cautions
    assert page.locator(".cautions").evaluate(IS_ON_SCREEN)
    assert "2 cautions" in page.locator(".verdict-head").inner_text()
    red, _, blue = map(
        int, re.findall(r"\d+", page.locator(".cautions").evaluate("(box) => getComputedStyle(box).backgroundColor"))
    )
    assert red > blue + 10


def test_every_enlarged_figure_fits_under_close_with_its_own_caption(page):
    page.evaluate(UNFOLD)
    failures = page.evaluate(f"""() => {{
        const isOnScreen = {IS_ON_SCREEN};
        const dialog = document.querySelector("dialog");
        return [...document.querySelectorAll("main figure")].filter((figure) => {{
            figure.querySelector(".zoom").click();
            const [close, image, caption] = ["form", "img", "figcaption"].map((tag) => dialog.querySelector(tag));
            const fits = [close, image, caption].every(isOnScreen)
                && close.getBoundingClientRect().bottom <= image.getBoundingClientRect().top
                && image.getBoundingClientRect().bottom <= caption.getBoundingClientRect().top
                && getComputedStyle(image).objectFit === "contain"
                && caption.textContent === figure.querySelector("figcaption").textContent;
            // the next one must not open as this one is left
            dialog.querySelector(".zoomer").click();
            dialog.querySelector(".stage").scrollTo(200, 200);
            dialog.close();
            return !fits;
        }}).map((figure) => figure.querySelector("img").alt);
    }}""")
    assert page.locator("main figure").count() > 20
    assert failures == []


def test_the_bar_says_which_analysis_is_on_screen(page):
    places = {
        "analysis.response_by_gates.samples": "response_by_gates,Each sample",
        "analysis.response.cells": "response,Which cells",
        "quality": "Quality",
        "verdicts": "Verdicts",
    }
    for place, marked in places.items():
        page.evaluate(
            SCROLL_TO,
            place,
        )
        assert ",".join(page.locator("nav [aria-current]:visible").all_text_contents()) == marked


def test_print_has_every_row_under_its_headings_and_every_folded_section(visit, finished):
    evidence = finished.analysis.evidence
    rows = np.arange(150) % len(evidence.predictions)
    design = finished.analysis.design.take(rows)
    table = evidence.predictions.iloc[rows].assign(sample=[f"row{number}x" for number in range(150)])
    changes = {
        "evidence": replace(evidence, predictions=table),
        "settings": replace(finished.analysis.settings, design=design),
    }
    page = visit(finished.render(**changes))
    page.locator("#quality").get_by_role("searchbox").fill("no such sample")
    titles = page.locator("main figure img").evaluate_all("(images) => images.map((image) => image.alt)")
    pages = [" ".join(each.get_textpage().get_text_range().split()) for each in PdfDocument(page.pdf())]
    text = " ".join(pages)
    assert set(re.findall(r"row\d+x", text)) == set(table["sample"])
    with_rows = [each for each in pages if re.search(r"row\d+x", each)]
    assert len(with_rows) > 1
    assert all("95% of splits" in each for each in with_rows)
    assert [title for title in titles if title.isascii() and title not in text] == []
    assert "P14" in text.rpartition("Remoteness is")[2]
    assert page.locator("main details:not([open])").count() > 3


SURVIVAL = Survival("days", np.column_stack([10.0 + 7 * np.arange(12), np.arange(12) % 4 > 0]), np.arange(12), "died")
TWO = outcomes_of([0, 1] * 6, ["no", "yes"], name="relapse")
THREE = outcomes_of([0, 1, 2] * 4, ["mild", "moderate", "severe"], name="grade")
CONFOUNDED = {"verdict": Verdict.CONFOUNDED, "adjustment": Adjustment(["site"], "site", None, None, ["site"])}


@pytest.mark.parametrize(
    ("outcomes", "in_summary", "groups"),
    [
        (TWO, {"verdict": Verdict.NO_EVIDENCE}, ["yes", "no"]),
        (TWO, CONFOUNDED, ["yes", "no"]),
        (THREE, {"verdict": Verdict.SIGNAL}, ["severe", "mild", "moderate"]),
        (SURVIVAL, {"verdict": Verdict.SIGNAL}, SURVIVAL.portrayal().colouring().levels),
        (outcomes_of(np.arange(12), name="age"), {"verdict": None, "significance": None}, []),
    ],
    ids=["no evidence", "confounded", "three classes", "survival", "untested quantity"],
)
def test_every_kind_of_result_can_be_explored(visit, finished, tmp_path, outcomes, in_summary, groups):
    holdout = HoldoutSummary(finished.analysis.summary.headcount, Estimate(0.9, 0.7, 0.97), None, 0, "On the holdout.")
    style = FigureStyle(classes={"yes": "#ff0000", "severe": "#ff0000"})
    asked = replace(finished, style=style).asking(outcomes, tmp_path, holdout=holdout, **in_summary)
    page = visit(asked.render())
    verdict = asked.analysis.verdict
    assert page.locator(".verdict .badge").first.inner_text() == verdict.capitalize()
    assert page.get_by_text("On the holdout.").evaluate(IS_ON_SCREEN)
    assert page.locator(".analysis tr[data-cells]").first.is_visible() == (verdict == "signal")
    assert {"holdout", "types"} <= {word.strip(":") for word in words_in(tmp_path / "overview.pdf")}

    page.evaluate(UNFOLD)
    page.locator(".analysis tr[data-cells]").first.click()
    assert all(page.locator(part).evaluate(IS_ON_SCREEN) for part in ("canvas", ".dots", ".profile"))
    assert page.locator(".dots circle").count() == 12
    assert [text for text in page.locator(".dots text").all_text_contents() if text in groups] == groups
    assert page.locator(".dots circle[fill='#ff0000']").count() == {"relapse": 6, "grade": 4}.get(outcomes.name, 0)
    assert ("This is no finding" in page.locator(".card").inner_text()) == (verdict != "signal")
    page.select_option("select.layer", label=outcomes.name)
    assert page.locator(".key button").last.inner_text() == "No outcome, or not in this analysis"
