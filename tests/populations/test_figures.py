import numpy as np
import pandas as pd
import pytest

from designs import design_of
from findings import findings_of
from pdfs import words_in
from vopo.figures.atlas import draw_atlas_by_marker, draw_atlas_by_population
from vopo.figures.canvas import Canvas, as_bytes, badge_places, paint
from vopo.figures.differences import draw_differences
from vopo.figures.gallery import open_gallery
from vopo.figures.outcome_maps import draw_atlas_by_outcome, draw_differentiation, draw_functional_maps
from vopo.figures.profiles import draw_population_markers
from vopo.populations.atlas import embed
from vopo.populations.differentiation import differentiate
from vopo.populations.records import Atlas
from vopo.populations.renaming import rename


@pytest.fixture
def atlas(cohort):
    cells = cohort.cells[::50]
    return Atlas("pca", embed(cells, method="pca", seed=1), cells, cohort.owners[::50], cohort.centers[::50])


def test_a_cell_is_painted_at_its_place_in_its_colour():
    canvas = Canvas(np.array([[0.0, 0], [1, 0], [0, 1]]), inches=1)
    image = paint(as_bytes(["red", "lime", "blue"]), canvas.top)
    corners = image[[-5, -5, 4, 4], [4, -5, 4, -5], :3]
    assert corners.tolist() == [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255]]


def test_a_subset_of_several_islands_is_numbered_at_one_and_not_between_them():
    islands = np.repeat([[0, 0], [10, 0], [0, 10], [10, 10]], 30, axis=0)
    cells = np.vstack([islands + np.random.default_rng(0).normal(0, 0.3, islands.shape), [[5, 5]]])
    place = badge_places(cells, {"C1": np.ones(len(cells), bool)}, room=0.5)["C1"]
    assert np.linalg.norm(islands - place, axis=1).min() < 1


def test_every_figure_comes_with_its_numbers_whatever_the_names(cohort, atlas, tmp_path):
    design = cohort.with_outcomes([0, 1, 2, 1] * 4, ["$\\x$", "=1+1", "_control"])
    populations = cohort.populations
    names = rename(populations, {each: f"$\\bad{{ {each}$" for each in populations.ids + populations.types.ids}, "")
    settings = {"samples": design.samples, "statistic": "auto", "alpha": 5}
    scores = differentiate(atlas, cohort.features, populations, design, **settings)
    findings = findings_of(populations, design, names=names)
    with open_gallery(tmp_path) as gallery:
        draw_atlas_by_marker(gallery, atlas, populations)
        draw_atlas_by_population(gallery, atlas, populations, names)
        draw_population_markers(gallery, populations, names)
        draw_atlas_by_outcome(gallery, atlas, populations, design)
        draw_differentiation(gallery, atlas, populations, scores, findings.leading)
        draw_functional_maps(gallery, atlas, populations, scores)
        draw_differences(gallery, findings, "cells", design)

    assert [len(list(tmp_path.glob(f"*.{kind}"))) for kind in ("png", "pdf", "tsv")] == [10, 10, 10]
    assert findings.leading[0].label.split()[0] in words_in(tmp_path / "differentiation.pdf")
    dots = pd.read_csv(tmp_path / "population_frequencies.tsv", sep="\t").head(16)
    assert dots["name"].str.startswith("$\\bad{").all()
    whole = {"% of cells": 1, "% of parent": populations.parent_frequency[:, cohort.planted]}[dots["measure"][0]]
    assert dots["value"].to_numpy() == pytest.approx(100 * populations.frequency[:, cohort.planted] / whole)
    assert pd.read_csv(tmp_path / "atlas_groups.tsv", sep="\t")["outcome"].value_counts().nunique() == 1


def test_a_quantity_is_drawn_for_the_samples_that_have_it(cohort, atlas, tmp_path):
    samples = cohort.design.samples[:12]
    design = design_of(range(12), subjects=samples[:6] * 2, samples=samples)
    with open_gallery(tmp_path) as gallery:
        draw_atlas_by_outcome(gallery, atlas, cohort.populations, design)
        draw_differences(gallery, findings_of(cohort.populations, design), "cells", design)
    for figure in ("atlas_groups", "population_frequencies"):
        drawn = pd.read_csv(tmp_path / f"{figure}.tsv", sep="\t")
        assert dict(zip(drawn["sample"], drawn["outcome"], strict=True)) == dict(zip(samples, range(12), strict=True))
