"""From raw files to Gating-ML, with the truth about each event known."""

import subprocess
import sys
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from cells.made_files import spillover_keyword, write_fcs
from vopo.cells.events import read_header
from vopo.cells.export import copy_with_channels
from vopo.cells.fcs import read_fcs
from vopo.cells.load import load_cells
from vopo.cells.reading import Reading
from vopo.clustering.centers import DROPPED
from vopo.figures.gallery import open_gallery
from vopo.figures.sorting import draw_gates
from vopo.populations.census import DrawnEvents, draw_events
from vopo.populations.membership import Membership
from vopo.sorting.gatingml import Wiring, gate_ids
from vopo.sorting.strategies import Target, find_strategies
from vopo.sorting.tables import write_gates

CHANNELS = {"FSC-A": "", "FITC-A": "CD3", "PE-A": "CD4", "APC-A": "CD25 <&>", "BV421-A": "CD127", "AF700-A": "pS6"}
MARKERS = list(CHANNELS.values())[1:]
LABELS = ['P1 CD25+ CD127- "Treg" <&>\x01', "P2 pS6hi", "P3 患者"]
RARE, INNER, REST = range(3)


@dataclass
class File:
    path: Path
    reading: Reading
    labels: np.ndarray

    def linear(self):
        return load_cells(self.path, replace(self.reading, transform="none")).values

    def draw(self, draws):
        return draw_events(self.path, self.reading, Membership(self.labels, self.labels), draws=draws, seed=1)


def acquire(path, seed, events, spill):
    """A rare population, one that only pS6 marks, and debris that looks like the first. PE-A has a gain."""
    random = np.random.default_rng(seed)
    is_on = random.random((events, 5)) < [0.6, 0.5, 0.2, 0.6, 0.3]
    is_rare = (is_on[:, :4] == [True, True, True, False]).all(axis=1)
    labels = np.select([is_rare, ~is_on[:, 0] & is_on[:, 4]], [RARE, INNER], REST)
    labels[is_rare & (random.random(events) < 0.25)] = DROPPED
    stains = is_on * random.lognormal(7.5, 0.9, is_on.shape) + random.normal(0, 150, is_on.shape)
    matrix = np.eye(5)
    matrix[1, 2] = matrix[2, 3] = spill
    values = np.column_stack([random.normal(5e4, 5e3, events), stains])
    values[:, :5] = values[:, :5] @ matrix
    keywords = {"$SPILLOVER": spillover_keyword(list(CHANNELS)[:5], matrix), "$P3G": "2"}
    write_fcs(path, values * [1, 1, 2, 1, 1, 1], CHANNELS, keywords)
    return File(path, Reading([1, 2, 3, 4, 5], [300.0] * 5, "arcsinh", [0, 1, 2, 3, 4], matrix.tolist()), labels)


@pytest.fixture(scope="module")
def acquired(tmp_path_factory):
    folder = tmp_path_factory.mktemp("acquired")
    settings = [(30_000, 0.4), (8000, 0.4), (12_000, 0.25)]
    return [acquire(folder / f"{seed}.fcs", seed, *each) for seed, each in enumerate(settings)]


def strategies_of(acquired, draws, relabel=lambda events: events.populations):
    parts = [vars(file.draw(draws)) for file in acquired]
    events = DrawnEvents(**{name: np.concatenate([part[name] for part in parts]) for name in parts[0]})
    events = replace(events, owners=np.repeat(range(len(parts)), [len(part["weights"]) for part in parts]))
    labels = relabel(events)
    targets = [Target(f"id{number}", label, labels == number) for number, label in enumerate(LABELS)]
    settings = {"markers": MARKERS, "state": np.array([4]), "subjects": ["a", "b", "c"], "seed": 1}
    return find_strategies(events, targets, reading=acquired[0].reading, **settings).strategies


@pytest.fixture(scope="module")
def strategies(acquired):
    return strategies_of(acquired, draws=6000)


def gated(file, gates):
    values = pd.DataFrame(file.linear().astype(float), columns=MARKERS)
    bounds = [bound for gate in gates for bound in gate.bounds]
    return np.all([values[each.marker].between(each.low, each.high, "left") for each in bounds], axis=0)


def test_the_stated_purity_and_yield_are_those_of_all_events_with_each_sample_counting_alike(acquired, strategies):
    """Within the error of measures that rest on some 400 wanted cells."""
    rare = strategies[RARE]
    labels = np.concatenate([file.labels for file in acquired])
    weights = np.concatenate([np.full(len(file.labels), 1 / np.sum(file.labels != DROPPED)) for file in acquired])
    for steps, gate in enumerate(rare.gates, start=1):
        inside = np.concatenate([gated(file, rare.gates[:steps]) for file in acquired])
        caught = weights[inside & (labels == RARE)].sum()
        assert gate.catch.purity == pytest.approx(caught / weights[inside & (labels != DROPPED)].sum(), abs=0.05)
        assert gate.catch.recovery == pytest.approx(caught / weights[labels == RARE].sum(), abs=0.04)
    assert rare.without_clean_up.purity == pytest.approx(caught / weights[inside].sum(), abs=0.06)
    assert rare.share == pytest.approx(0.018, abs=0.002)
    assert len(rare.gates) == 2 and not rare.caution
    assert min(gate.catch.purity, rare.in_other_subjects.purity) > 0.85 > rare.without_clean_up.purity


def test_cells_that_only_an_intracellular_marker_sets_apart_are_said_to_be_so(strategies):
    inner = strategies[INNER]
    assert inner.inner_markers == ["pS6"] and "inside them (pS6)" in inner.caution
    assert inner.gates[-1].catch.purity == pytest.approx(0.3, abs=0.04)
    assert all(bound.marker != "pS6" for each in strategies for gate in each.gates for bound in gate.bounds)


def test_labels_that_hold_only_among_the_choosing_cells_earn_no_purity(acquired):
    def relabel(events):
        at_random = np.random.default_rng(0).random(len(events.weights)) < 0.05
        return np.where(np.where(events.chooses, events.populations == RARE, at_random), RARE, REST)

    strategy = strategies_of(acquired, draws=3000, relabel=relabel)[RARE]
    assert strategy.gates[-1].catch.purity < 0.12 and "only enrich" in strategy.caution


def test_gates_that_suit_only_one_subject_fail_in_the_others(acquired):
    def relabel(events):
        own_marker = events.values[np.arange(len(events.owners)), events.owners]
        return np.where((own_marker > 12_000) & (events.populations != DROPPED), RARE, REST)

    strategy = strategies_of(acquired, draws=6000, relabel=relabel)[RARE]
    assert not strategy.in_other_subjects.purity > 0.1 and strategy.gates[-1].catch.purity > 0.25


@pytest.fixture
def written(acquired, strategies, tmp_path):
    wirings = {file.path.stem: Wiring.of(read_header(file.path), file.reading, MARKERS) for file in acquired}
    write_gates(tmp_path, strategies, wirings)
    return [tmp_path / name for name in pd.read_csv(tmp_path / "samples.tsv", sep="\t")["gates"]]


def test_the_gating_ml_passes_the_schema_and_flowkit_selects_the_same_events(acquired, strategies, written):
    flowkit = pytest.importorskip("flowkit")
    etree = pytest.importorskip("lxml.etree")
    schema = etree.XMLSchema(file=str(files("flowkit") / "_resources/Gating-ML.v2.0.xsd"))
    assert [path.name for path in written] == ["gates.xml", "gates.xml", "gates-2.xml"]
    assert gate_ids(strategies[RARE]) == ["P1_CD25pos_CD127neg_Treg.gate1", "P1_CD25pos_CD127neg_Treg"]
    for file, path in zip(acquired, written, strict=True):
        schema.assertValid(etree.parse(path))
        results = flowkit.parse_gating_xml(str(path)).gate_sample(flowkit.Sample(str(file.path)))
        for strategy in strategies:
            for steps, key in enumerate(gate_ids(strategy), start=1):
                assert np.array_equal(results.get_gate_membership(key), gated(file, strategy.gates[:steps]))


def test_a_file_that_flowkit_would_misread_is_named_and_its_copy_is_gated_rightly(acquired, strategies, tmp_path):
    flowkit = pytest.importorskip("flowkit")
    assert not Wiring.of(read_header(acquired[0].path), acquired[0].reading, MARKERS).caution
    path = write_fcs(tmp_path / "a.fcs", read_fcs(acquired[1].path), CHANNELS, {"$P2E": "4,1", "$P2R": "262144"})
    file = replace(acquired[1], path=path)
    write_gates(tmp_path, strategies, {"a": Wiring.of(read_header(path), file.reading, MARKERS)})
    assert "export_fcs" in (tmp_path / "samples.tsv").read_text()
    copy_with_channels(path, tmp_path / "copy.fcs", {"vopo_population": file.labels})
    results = flowkit.parse_gating_xml(str(tmp_path / "gates.xml")).gate_sample(flowkit.Sample(tmp_path / "copy.fcs"))
    selected = results.get_gate_membership(gate_ids(strategies[RARE])[-1])
    assert selected.any() and np.array_equal(selected, gated(file, strategies[RARE].gates))


def test_writing_needs_neither_flowkit_nor_lxml():
    code = "import sys; sys.modules.update(flowkit=None, lxml=None); import vopo.sorting.tables"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_figure_is_drawn_beside_its_gates_in_the_instruments_units(strategies, tmp_path):
    with open_gallery(tmp_path) as gallery:
        draw_gates(gallery, strategies[:1])
    table = pd.read_csv(tmp_path / "population_gates.tsv", sep="\t")
    ends = table[["x_low", "x_high", "y_low", "y_high"]].stack().dropna()
    assert len(ends) == 4 and ends.between(100, 1000).all()
    assert (tmp_path / "population_gates.png").exists()
