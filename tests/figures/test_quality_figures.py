import numpy as np
import pytest
from PIL import Image

from designs import design_of
from pdfs import words_in
from projects import read_rows
from vopo.clustering.centers import FileRecord
from vopo.clustering.settings import Cohort
from vopo.correction.settings import Grouping
from vopo.figures.densities import draw_marker_distributions
from vopo.figures.quality import draw_cell_counts
from vopo.figures.sample_map import draw_sample_map
from vopo.populations.quality import BINS, Quality, count_events


@pytest.mark.parametrize(("count", "named"), [(35, True), (2000, False)])
def test_cell_counts_name_every_sample_while_names_fit(gallery, count, named):
    samples = [f"s{number}" for number in range(count)]
    files = [
        FileRecord(np.array([count - number, 10]), 0, 1, 2, np.array([0, 0, 0, 0, 0, 3]), "") for number in range(count)
    ]
    draw_cell_counts(gallery, count_events(samples, files))
    words = set(words_in(gallery.folder / "cell_counts.pdf"))
    assert words & set(samples) == (set(samples) if named else set())
    assert {"Gated", "finite", "Dead"} <= words
    fewest = {"sample": samples[-1], "cells": "11", "gated_out": "2", "non_finite": "1", "dead": "3"}
    assert read_rows(gallery.folder / "cell_counts.tsv")[0].items() >= fewest.items()


def test_the_map_names_the_outliers_and_tabulates_its_own_analysis_alone(gallery):
    samples = list("abcdef")
    remoteness = np.array([3, 1, 1, 1, 4, 1])
    points = np.random.default_rng(0).normal(size=(6, 2))
    unused = np.zeros((6, 1, BINS))
    assessed = Quality(
        samples, unused, unused, points, np.array([0.5, 0.2]), remoteness, remoteness > 2, unused, unused
    )
    design = design_of([30, 40, 50, 60, 70], samples=samples[1:], batch_columns={"run": list("11222")})
    draw_sample_map(gallery, assessed, samples, design)
    assert set(words_in(gallery.folder / "sample_map.pdf")) & set(samples) == {"a", "e"}
    assert [row["sample"] for row in read_rows(gallery.folder / "sample_map.tsv") if row["outlier"] == "yes"] == ["e"]


def test_densities_take_their_batchs_colour_and_an_outlier_is_named(gallery):
    samples = list("abcdef")
    peaks = np.eye(BINS)[[8, 8, 8, 40, 40, 24]][:, None]
    unused = np.zeros(6, np.intp)
    assessed = Quality(samples, np.array([[0, 5]]), peaks, unused, unused, unused, np.arange(6) == 5, unused, unused)
    batches = Grouping("run", True, dict(zip(samples, ["first"] * 3 + ["second"] * 3, strict=True)))
    draw_marker_distributions(gallery, assessed, Cohort(samples, ["CD3"], []), batches)
    assert set(words_in(gallery.folder / "marker_distributions.pdf")) & {*samples, "second"} == {"f", "second"}
    red, green, _ = np.array(Image.open(gallery.folder / "marker_distributions.png"), int)[200:300].T
    assert np.nonzero(green > red + 40)[0].max() < np.nonzero(red > green + 40)[0].min()
