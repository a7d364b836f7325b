from dataclasses import replace

import flowio
import numpy as np
import pytest

from designs import design_of
from small_project import CHANNELS, write_config, write_project
from vopo.errors import InputError
from vopo.planning.check import check_project
from vopo.planning.jobs import plan_jobs
from vopo.planning.minimum import without_too_small


def test_a_sample_of_too_few_cells_is_named_and_neither_clustered_nor_analysed(tmp_path, monkeypatch):
    write_project(tmp_path)  # s00 has 60 cells, s01 has 61, and so on
    write_config(tmp_path, {}, cells={"minimum": 61})
    monkeypatch.chdir(tmp_path)
    project = check_project(tmp_path)
    design = project.designs["main"]
    assert (design.samples[0], design.left_out) == ("s01", {"too few cells": 1})
    assert "s00 (60 cells)" in project.notes[0]
    assert [file.sample for file in plan_jobs(project).files.values()] == design.samples


def test_cells_are_counted_after_the_gates(tmp_path):
    write_project(tmp_path)
    for number, path in enumerate(sorted(tmp_path.rglob("*.fcs"))):
        events = np.random.default_rng(number).exponential(200, (3000, len(CHANNELS)))
        events[-(30 if number == 3 else 300) :, 0] += 1e4
        with path.open("wb") as stream:
            flowio.create_fcs(stream, events.ravel().tolist(), list(CHANNELS), list(CHANNELS.values()))
    write_config(tmp_path, {}, cells={"gates": {"CD3": {"above": 1e4}}})
    assert check_project(tmp_path).too_small == {"s03": 30}


def test_a_sample_goes_with_its_baseline():
    design = replace(design_of([1, 2, 3], samples=["a1", "b1", "c1"]), baselines=["a0", "b0", "c0"])
    assert without_too_small(design, {"b0": 7, "x": 1}).samples == ["a1", "c1"]


def test_a_holdout_sample_of_too_few_cells_is_on_neither_side(tmp_path):
    write_project(tmp_path, subject="p p q q r r s s")
    write_config(tmp_path, {}, cells={"minimum": 61}, holdout={"subject": "p"})
    project = check_project(tmp_path)
    assert project.holdout == project.holdout_designs["main"].samples == ["s01"]


@pytest.mark.parametrize(("minimum", "cause"), [(66, "too few subjects"), (1000, "the most is 67")])
def test_a_minimum_that_leaves_too_little_is_refused(tmp_path, minimum, cause):
    write_project(tmp_path)
    write_config(tmp_path, {}, cells={"minimum": minimum})
    with pytest.raises(InputError, match=f"(?s){cause}.*Lower cells.minimum"):
        check_project(tmp_path)
