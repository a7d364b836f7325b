"""Figures in the user's style, and names that stay apart."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pypdfium2 import PdfDocument

from designs import outcomes_of
from pdfs import words_in
from vopo.figures.charts import draw_chart
from vopo.figures.gallery import open_gallery
from vopo.figures.palettes import many_colours
from vopo.figures.settings import HOUSE, FigureStyle
from vopo.labels import shorten_all
from vopo.outcomes.scores import Estimate

SAMPLES = [f"PBMC8_30min_patient{number}_{kind}" for number in range(1, 9) for kind in ("Reference", "BCR-XL")]


def draw_predictions(folder, style):
    outcomes = outcomes_of([0, 1] * 8, ["no", "yes"], name="relapse")
    chances = np.linspace(0.1, 0.9, 16)
    table = pd.DataFrame({"sample": SAMPLES, "probability": chances, "low": chances, "high": chances})
    charts = outcomes.portrayal().charts(table, np.column_stack([1 - chances, chances]), Estimate(0.5, 0, 1), seed=1)
    with open_gallery(folder, style=style) as gallery:
        draw_chart(gallery, next(chart for chart in charts if chart.name == "predictions"))
    return Image.open(folder / "predictions.png")


def test_every_dot_has_its_own_name_and_every_class_its_outcome(tmp_path):
    image = draw_predictions(tmp_path, HOUSE)
    words = words_in(tmp_path / "predictions.pdf")
    assert sorted(word for word in words if "patient" in word) == sorted(f"…{name[12:]}" for name in SAMPLES)
    assert "relapse: no (8) relapse: yes (8)" in " ".join(words)
    assert image.info["dpi"] == pytest.approx((300, 300), abs=0.01)
    assert image.width == 300 * 7.2


def test_classes_are_drawn_in_the_chosen_order_and_colours(tmp_path):
    pixels = np.array(draw_predictions(tmp_path, FigureStyle(classes={"yes": "#ff0000", "no": "#00ff00"})))
    red, green = (np.nonzero((pixels == colour).all(axis=2))[1] for colour in ([255, 0, 0], [0, 255, 0]))
    assert red.max() < green.min()


def test_a_style_file_sets_font_size_and_resolution_but_leaves_names_as_text(tmp_path):
    def name_height(folder):
        text = PdfDocument(folder / "predictions.pdf")[0].get_textpage()
        _, bottom, _, top = text.get_charbox(text.search("patient1").get_next()[0], loose=True)
        return top - bottom

    settings = {"font.family": "DejaVu Sans", "font.size": "12", "savefig.dpi": "100", "text.usetex": "true"}
    draw_predictions(tmp_path / "house", HOUSE)
    assert draw_predictions(tmp_path / "own", FigureStyle(settings | {"savefig.bbox": "tight"})).width == 720
    assert name_height(tmp_path / "own") == pytest.approx(1.5 * name_height(tmp_path / "house"), rel=0.05)


@given(st.lists(st.text("ab_1 …", max_size=40), max_size=8), st.integers(3, 20))
def test_labels_differ_wherever_names_do(names, most):
    labels = shorten_all(names, most)
    lines = [" ".join(name.split()) for name in names]
    assert len(set(labels)) == len(set(lines)) == len(set(zip(labels, lines, strict=True)))


def test_no_colour_repeats():
    assert len(set(many_colours(1000))) == 1000
