"""Workspaces in projects: the check, tables, reruns, new files and `vopo init`."""

import json
import subprocess
import sys

import numpy as np
import pytest
import yaml

from cells.made_files import spillover_keyword
from projects import edit_config, edit_text, jobs_to_run, read_rows, vopo
from small_project import write, write_sheet
from tube_projects import PANELS, rows_of, write_file, write_rows
from vopo.cells.load import load_cells
from vopo.cells.survey import read_like_cohort
from vopo.cli.main import main
from vopo.errors import InputError
from vopo.jobs.code import _all_imported, script_of
from vopo.jobs.lease import RUN_VARIABLE, Lease
from vopo.planning.check import check_project
from vopo.planning.new_project import from_folder, write_project
from vopo.workspaces import workspace
from vopo.workspaces.cohort import open_samples
from workspaces.made_workspaces import (
    EVENTS,
    FITC,
    FSC,
    PE,
    axis,
    dimension,
    events_of,
    ml_gate,
    population,
    rectangle,
    sample,
    spillover,
    write_events,
    write_flowjo,
    write_gating_ml,
)

FILES = 8
DYES = ["FITC-A", "PE-A"]


def gated(number, bound=500, bright=1000, live="Live", tint="#000000", **options):
    """Large cells, and among them those that are bright or dim for CD4, with their true counts."""
    events = events_of(number)
    large = events[events[:, FSC] >= bound]
    subsets = [
        population("CD4+", rectangle("PE-A", min=bright), count=(large[:, PE] >= bright).sum()),
        population("Time", rectangle("PE-A", max=300), count=(large[:, PE] < 300).sum()),
    ]
    tree = population(live, rectangle("FSC-A", tint=tint, min=bound), *subsets, count=len(large))
    return sample(f"s{number:02}.fcs", tree, **options)


def write_gates(folder, **changed):
    write_flowjo(folder / "gates.wsp", *(changed.get(f"s{number:02}") or gated(number) for number in range(FILES)))


@pytest.fixture
def lab(tmp_path):
    for number in range(FILES):
        write_events(tmp_path / f"fcs/s{number:02}.fcs", number)
    files = " ".join(f"../fcs/s{number:02}.fcs" for number in range(FILES))
    write_sheet(tmp_path / "config/samples.tsv", file=files, group="a b " * (FILES // 2))
    write(
        tmp_path / "config/panel.tsv", "channel\tmarker\trole\tcofactor\nFITC-A\tCD3\ttype\t150\nPE-A\tCD4\ttype\t150"
    )
    config = {
        "samples": "config/samples.tsv",
        "cells": {"workspace": "gates.wsp", "population": "Live", "clean": "none"},
        "clustering": {"centers": 30},
        "metaclustering": {"solutions": 2, "clusters": 5},
        "analyses": {"cells": {"outcome": "group", "trees": 10}, "gates": {"outcome": "group", "table": "gates.wsp"}},
    }
    write(tmp_path / "config/config.yaml", yaml.safe_dump(config))
    write_gates(tmp_path)
    return tmp_path


def shares(number):
    events = events_of(number)
    large = events[events[:, FSC] >= 500]
    return [len(large) / EVENTS, np.mean(large[:, PE] >= 1000), np.mean(large[:, PE] < 300)]


def test_the_cells_are_the_population_compensated_as_in_the_workspace(lab):
    write_gates(lab, s03=gated(3, bound=700, matrix=spillover(DYES, [[1, 0.5], [0, 1]])))
    project = check_project(lab)
    cells = load_cells(project.files["s03"], project.surveyed["s03"].reading)
    events = events_of(3)
    large = events[events[:, FSC] >= 700]
    assert np.array_equal(events[cells.rows], large)
    assert cells.outside_population == EVENTS - len(large)
    assert np.allclose(cells.values[:, 1], np.arcsinh((large[:, PE] - 0.5 * large[:, FITC]) / 150), atol=1e-4)


def test_an_edit_changes_the_reading_of_just_the_files_whose_population_it_changes(lab):
    before = check_project(lab).surveyed
    write_gates(
        lab,
        s00=gated(0, bound=510),
        s01=gated(1, bright=2000),
        s02=gated(2, live="LIVE", tint="#ff0000"),
        s03=gated(3, axes=axis("linear", "FSC-A", minRange=0, maxRange=9) + axis("log", "PE-A", offset=1, decades=4)),
        s04=gated(4, matrix=spillover(DYES, [[1, 0.5], [0, 1]])),
    )
    after = check_project(lab).surveyed
    assert [name for name in before if before[name].reading != after[name].reading] == ["s00", "s04"]


@pytest.mark.parametrize("is_counted", [True, False])
def test_a_sample_whose_population_is_small_or_empty_is_left_out(lab, is_counted):
    write_gates(lab, s00=gated(0, bound=990), s01=gated(1, bound=2000))
    if not is_counted:
        edit_text(lab / "gates.wsp", 'owningGroup="" count="', 'owningGroup="" count="-')
    assert check_project(lab).too_small == {"s00": (events_of(0)[:, FSC] >= 990).sum(), "s01": 0}


def test_a_second_check_neither_parses_nor_gates_until_something_changes(lab, monkeypatch):
    edit_config(lab, lambda config: config["cells"].pop("clean"))
    (lab / "work").mkdir()
    check_project(lab)
    assert not list((lab / "work").iterdir())
    monkeypatch.chdir(lab)
    monkeypatch.setenv(RUN_VARIABLE, "")
    Lease.take()
    check_project(lab)
    program = "import pathlib, sys, vopo.planning.check as c; c.check_project(pathlib.Path()); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], cwd=lab, text=True).split()
    assert not {"flowkit", "lxml"}.intersection(modules)
    edit_text(lab / "gates.wsp", 'gating:min="500"', 'gating:min="600"')
    with pytest.raises(InputError, match="where FlowJo counted"):
        check_project(lab)


def test_clustering_without_a_workspace_does_not_depend_on_flowkit():
    modules, libraries = _all_imported(frozenset([script_of("cluster")]))
    assert "flowkit" not in libraries
    assert "workspaces" not in {module.parent.name for module in modules}


def test_without_flowkit_the_check_says_how_to_install_it(lab, monkeypatch):
    monkeypatch.setattr(workspace, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"pip install .*\[workspace\]"):
        check_project(lab)


@pytest.mark.parametrize(("key", "complaint"), [("population", "one of Live, CD4"), ("workspace", "Add cells.work")])
def test_a_workspace_and_a_population_need_each_other(lab, key, complaint):
    edit_config(lab, lambda config: config["cells"].pop(key))
    with pytest.raises(InputError, match=complaint):
        check_project(lab)


@pytest.mark.parametrize("case", ["counted", "without files", "not counted", "gating-ml"])
def test_the_table_holds_each_population_out_of_its_parent(lab, case):
    edit_config(lab, lambda config: config["analyses"].pop("cells"))
    if case == "without files":
        (lab / "fcs").rename(lab / "elsewhere")
    if case == "not counted":
        edit_text(lab / "gates.wsp", 'owningGroup="" count="', 'owningGroup="" count="-')
    if case == "gating-ml":
        write_gating_ml(
            lab / "gates.wsp",
            ml_gate("RectangleGate", "Live", dimension("FSC-A", min=500)),
            ml_gate("RectangleGate", "CD4+", dimension("PE-A", min=1000), parent="Live"),
            ml_gate("RectangleGate", "Time", dimension("PE-A", max=300), parent="Live"),
        )
    table = check_project(lab).tables["gates"]
    assert table.variables == ["Live | Count", "CD4+ | Count", "Time | Count"]
    assert np.allclose(table.values, [shares(number) for number in range(FILES)])


def test_a_gate_that_a_sample_lacks_is_missing_from_its_row(lab):
    write_gates(lab, s02=sample("s02.fcs", population("Live", rectangle("FSC-A", min=0), count=EVENTS)))
    values = check_project(lab).tables["gates"].values
    assert np.array_equal(values[2], [1, np.nan, np.nan], equal_nan=True)


def test_a_table_stops_on_counts_that_its_gates_do_not_give(lab):
    edit_text(lab / "gates.wsp", 'gating:min="1000"', 'gating:min="3000"')
    with pytest.raises(InputError, match=r'Analysis gates: .*the gate "CD4\+" holds'):
        check_project(lab)


def read_new(project, path, workspace=None):
    settings = json.loads(json.dumps(project.tubes["cells"].survey.settings))  # as a model keeps them
    return load_cells(path, read_like_cohort(path, project.tubes["cells"].panel, **settings, workspace=workspace)).rows


def test_shared_gates_follow_a_new_files_own_matrix(lab):
    samples = []
    for number in range(FILES + 1):
        matrix = [[1, 0], [0.01 * (number + 1), 1]]
        write_events(lab / f"fcs/s{number:02}.fcs", number, {"$SPILLOVER": spillover_keyword(DYES, matrix)})
        live = population("Live", rectangle("Comp-FITC-A", min=500))
        samples.append(sample(f"s{number:02}.fcs", live, matrix=spillover(DYES, matrix)))
    write_flowjo(lab / "gates.wsp", *samples[:FILES])
    edit_config(lab, lambda config: config["cells"].update(compensate="own"))
    events = events_of(FILES)
    expected = np.flatnonzero(events[:, FITC] - 0.09 * events[:, PE] >= 500)
    assert np.array_equal(read_new(check_project(lab), lab / "fcs/s08.fcs"), expected)


def test_where_files_had_their_own_gates_a_new_one_needs_its_workspace(lab):
    write_gates(lab, s03=gated(3, bound=700))
    project = check_project(lab)
    events = write_events(lab / "s09.fcs", 9)
    with pytest.raises(InputError, match=r'(?s)s09\.fcs: .*population "Live".*--workspace'):
        read_new(project, lab / "s09.fcs")
    own = open_samples(write_flowjo(lab / "new.wsp", gated(9, bound=300)))
    assert np.array_equal(read_new(project, lab / "s09.fcs", own), np.flatnonzero(events[:, FSC] >= 300))


def in_two_tubes(lab):
    """The first four files are the tube T, with the usual gates. The rest are the same subjects' B."""
    files = " ".join(f"../fcs/s{number:02}.fcs" for number in range(FILES))
    columns = {"group": "a b " * 4, "subject": "p q r s " * 2, "tube": "T " * 4 + "B " * 4}
    write_sheet(lab / "config/samples.tsv", file=files, **columns)
    write_flowjo(lab / "T.wsp", *map(gated, range(4)))
    write_flowjo(lab / "B.wsp", *(gated(number, bound=400, live="Large") for number in range(4, FILES)))
    edit_config(lab, lambda config: config.update(panel=dict.fromkeys("TB", "config/panel.tsv")))
    edit_config(lab, lambda config: config["cells"].update(workspace="{tube}.wsp"))
    edit_config(lab, lambda config: config["cells"].update(population={"T": "Live", "B": "Large"}))
    edit_config(lab, lambda config: config["analyses"]["cells"].update(where={"tube": "T"}))


def test_populations_by_tube_are_given_for_every_tube(lab):
    in_two_tubes(lab)
    edit_config(lab, lambda config: config["cells"]["population"].pop("B"))
    with pytest.raises(InputError, match="given for T, and there are panels for T, B"):
        check_project(lab)


def test_a_run_counts_what_is_outside_each_tubes_population_and_its_model_gates_new_files(lab):
    in_two_tubes(lab)
    model = "results/analyses/cells/model.vopo"
    targets = [model, "results/cells.tsv"]
    vopo("run", lab, *targets, "--cores", "1")
    outside = [int(row["outside_population"]) for row in read_rows(lab / "results/cells.tsv")]
    assert outside == [(events_of(number)[:, FSC] < bound).sum() for number, bound in enumerate([500] * 4 + [400] * 4)]

    events = write_events(lab / "s09.fcs", 9)
    own = write_flowjo(lab / "new.wsp", gated(9, bound=300))
    for options, bound in [([], 500), (["--workspace", own], 300)]:
        assert main(list(map(str, ["predict", lab / model, lab / "s09.fcs", "--out", lab / "p.tsv", *options]))) == 0
        assert int(read_rows(lab / "p.tsv")[0]["cells"]) == (events[:, FSC] >= bound).sum()

    write_flowjo(lab / "T.wsp", gated(0, bound=510), gated(1, bright=2000), gated(2), gated(3))
    assert jobs_to_run(lab)["cluster"] == 1


def test_init_lists_the_populations_and_takes_the_last_before_they_branch(lab, capsys):
    sources = ["--samples", str(lab / "config/samples.tsv"), "--workspace", str(lab / "gates.wsp")]
    assert main(["init", str(lab / "p"), "--fcs", str(lab / "fcs"), *sources]) == 0
    assert "\n      CD4+  (median " in capsys.readouterr().out
    project = check_project(lab / "p")
    assert project.config["cells"]["population"] == "Live"
    assert list(project.tables) == ["group_by_gates"]

    assert main(["init", str(lab / "q"), *sources]) == 0
    assert "CD4+  (median " in capsys.readouterr().out
    assert np.allclose(check_project(lab / "q").tables["group"].values[0], shares(0))


def test_init_takes_a_population_that_every_tube_has(tmp_path):
    rows = rows_of()[:-1]
    samples = []
    for seed, row in enumerate(rows):
        file = write_file(tmp_path / f"fcs/{row['sample']}.fcs", PANELS[row["tube"]], seed)
        lineage = population(row["tube"], rectangle("Nd143Di", min=0))
        samples.append(sample(file.name, population("Live", rectangle("Nd142Di", min=0), lineage), events=60))
    sheet, gates = write_rows(tmp_path / "sheet.tsv", rows), write_flowjo(tmp_path / "gates.wsp", *samples)
    write_project(tmp_path, from_folder(tmp_path, tmp_path / "fcs", sheet, {}, gates))
    assert check_project(tmp_path).config["cells"]["population"] == "Live"


def test_init_does_not_take_a_rare_subset_for_the_cells(lab):
    counts = [(events_of(number)[:, FSC] >= 950).sum() for number in range(FILES)]
    rare = [population("Rare", rectangle("FSC-A", min=950), count=count) for count in counts]
    write_flowjo(lab / "gates.wsp", *(sample(f"s{number:02}.fcs", each) for number, each in enumerate(rare)))
    sources = ["--fcs", lab / "fcs", "--samples", lab / "config/samples.tsv", "--workspace", lab / "gates.wsp"]
    assert main(list(map(str, ["init", lab / "p", *sources]))) == 0
    project = check_project(lab / "p")
    assert "population" not in project.config["cells"]
    assert project.tables["group_by_gates"].variables == ["Rare | Count"]
