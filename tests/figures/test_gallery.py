from pathlib import Path

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib import font_manager
from PIL import Image
from pypdfium2 import PdfDocument

from pdfs import words_in
from vopo.figures.colours import SEQUENTIAL, colour_scale
from vopo.figures.gallery import open_gallery
from vopo.figures.layout import one_panel, panels
from vopo.figures.marks import add_legend, name_columns, name_rows, shade
from vopo.labels import shorten


def add_titled(gallery, title, name="lines"):
    figure, axes = one_panel(2, 1.5)
    axes.plot([1, 1000])
    axes.set_title(title)
    gallery.add(name, figure, pd.DataFrame({"name": ["=A1"]}))
    return gallery.folder / f"{name}.pdf"


def pixels(path):
    return np.array(Image.open(path.with_suffix(".png")))


def test_the_same_figure_gives_the_same_bytes_at_any_time_and_under_any_personal_style(tmp_path, monkeypatch):
    for folder, now, size in (("first", "0", 10), ("second", "1000000000", 30)):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", now)
        with mpl.rc_context({"xtick.major.size": size}), open_gallery(tmp_path / folder) as gallery:
            add_titled(gallery, "αβ Ж")
    first, second = ({path.name: path.read_bytes() for path in folder.iterdir()} for folder in tmp_path.iterdir())
    assert first == second
    assert sorted(first) == ["lines.pdf", "lines.png", "lines.tsv"]
    assert b"/Image" not in first["lines.pdf"].replace(b"/ImageB /ImageC /ImageI", b"")
    assert b"'=A1" in first["lines.tsv"]


def test_drawing_leaves_matplotlibs_settings_as_they_were(tmp_path):
    before = mpl.rcParams.copy()
    with open_gallery(tmp_path) as gallery:
        add_titled(gallery, "a")
    assert mpl.rcParams.copy() == before


def test_text_stays_text_and_dollars_are_not_math(gallery):
    pdf = add_titled(gallery, r"$\not_math^$")
    assert {r"$\not_math^$", "1000"} <= set(words_in(pdf))
    assert pixels(pdf).shape == (450, 600, 3)


def test_common_characters_need_only_the_small_font(gallery, caplog):
    figure, axes = one_panel(2, 1.5)
    title = axes.set_title("−log₁₀ p ≤ é…")
    gallery.add("common", figure, pd.DataFrame())
    assert Path(font_manager.findfont(title.get_fontproperties())).stat().st_size < 50_000
    assert not caplog.text


@pytest.mark.parametrize(("word", "other"), [("Жук", "Дом"), ("患者", "对照")])
def test_other_scripts_are_drawn_and_not_boxed(gallery, word, other):
    if word == "患者" and not any("CJK" in family for family in font_manager.get_font_names()):
        pytest.skip("no Noto CJK font is installed")
    assert not np.array_equal(pixels(add_titled(gallery, word, "one")), pixels(add_titled(gallery, other, "other")))


def test_no_label_is_cut_off_by_the_figures_edge(gallery):
    figure, (left, right) = panels(2, columns=2, size=(3, 2.5))
    left.plot([0, 0.00012345])
    left.set(xlabel="two\nlines", ylabel="value", title="a\nb")
    name_rows(right, ["a rather long name on the right"], right=True)
    name_columns(right, ["a long name below"], rotation=90)
    gallery.add("tight", figure, pd.DataFrame())
    image = pixels(gallery.folder / "tight")
    assert all((edge == 255).all() for edge in (image[:3], image[-3:], image[:, :3], image[:, -3:]))
    assert {"right", "below", "value", "lines"} <= set(words_in(gallery.folder / "tight.pdf"))
    assert left.yaxis.label.get_window_extent().x1 < left.get_yticklabels()[-1].get_window_extent().x0


def test_a_matrix_is_shaded_from_the_top_with_its_gaps(gallery):
    figure, axes = one_panel(2, 2)
    axes.set_axis_off()
    shade(axes, [[0, 1], [np.nan, 0]], colour_scale(SEQUENTIAL, 0, 1), missing="red")
    gallery.add("squares", figure, pd.DataFrame())
    found = pixels(gallery.folder / "squares")[[150, 150, 450], [150, 450, 150]]
    assert found == pytest.approx(np.array([[68, 1, 84], [253, 231, 37], [255, 0, 0]]), abs=1)


def test_the_png_is_sound_and_has_the_pdfs_pixels(gallery):
    pdf = add_titled(gallery, "a")
    Image.open(pdf.with_suffix(".png")).verify()
    assert np.array_equal(pixels(pdf), PdfDocument(pdf)[0].render(scale=4.166666).to_pil())


def test_a_name_with_a_leading_underscore_stays_in_the_legend(gallery):
    figure, axes = one_panel(2, 1.5)
    add_legend(axes, axes.plot([1, 2]), ["_control"])
    gallery.add("legend", figure, pd.DataFrame())
    assert "_control" in words_in(gallery.folder / "legend.pdf")


def test_long_names_that_differ_at_their_ends_stay_distinct():
    labels = {shorten(f"2024_03_01_panel_B_patient_{number}", 20) for number in range(100)}
    assert len(labels) == 100
    assert max(map(len, labels)) == 20
