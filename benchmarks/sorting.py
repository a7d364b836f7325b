"""Gates to sort with, beside the single rectangle of vopo 0.1.0, for every type and population of finished projects."""

import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.projects import first_release
from vopo.arrays import Mask
from vopo.cells.load import transform
from vopo.clustering.centers import DROPPED
from vopo.files import load
from vopo.planning.check import check_project
from vopo.populations.census import Census, events_of, join_censuses
from vopo.populations.records import Populations
from vopo.sorting.strategies import Target, find_strategies

RECTANGLES = """
import sys, pathlib, numpy
from vopo.clustering.pool import Pool
from vopo.files import load, save
from vopo.populations.gating import suggest_gates
source = pathlib.Path(sys.argv[1])
for key in sys.argv[2:]:
    labels = numpy.load(source / "populations.npz")[key]
    save(pathlib.Path(f"{key}.npz"), suggest_gates(load(source / "pool.npz", Pool), labels))
"""
LEVELS = {"types": "types.labels", "populations": "labels"}


def measure(project: Path, release: Path) -> list[dict[str, object]]:
    """Both kinds of gate are measured on the same cells. The rectangle may use intracellular markers."""
    source = project.resolve() / "work/sources/cells"
    subprocess.run([sys.executable, "-c", RECTANGLES, source, *LEVELS.values()], cwd=release / "workflow", check=True)
    checked = check_project(project)
    found = load(source / "populations.npz", Populations)
    design = next(iter(checked.designs.values()))
    events = events_of(join_censuses([load(path, Census) for path in sorted(source.glob("census/*"))]), design.samples)
    reading = checked.surveyed[design.samples[0]].reading
    values = transform(events.values, reading)
    weights = events.weights * (~events.chooses & (events.populations != DROPPED))

    def share(of: Mask, among: Mask) -> float:
        return weights[of & among].sum() / (weights[among].sum() or np.inf)

    rows = []
    for level, key in LEVELS.items():
        labels = getattr(events, level)
        subsets = np.unique(labels[labels != DROPPED])
        targets = [Target("", "", labels == subset) for subset in subsets]
        strategies = find_strategies(
            events, targets, markers=found.markers, state=found.state, reading=reading, subjects=design.subjects, seed=1
        ).strategies
        rectangles = np.load(release / "workflow" / f"{key}.npz")
        measures = []
        for subset, target, strategy in zip(subsets, targets, strategies, strict=True):
            pair = values[:, rectangles["markers"][subset]]
            inside = ((pair >= rectangles["low"][subset]) & (pair <= rectangles["high"][subset])).all(axis=1)
            measures.append(
                {
                    "rectangle's purity": share(target.is_wanted, inside),
                    "rectangle's yield": share(inside, target.is_wanted),
                    "purity": strategy.gates[-1].catch.purity if strategy.gates else strategy.share,
                    "yield": strategy.gates[-1].catch.recovery if strategy.gates else 1,
                    "purity in other subjects": strategy.in_other_subjects.purity,
                }
            )
        table = pd.DataFrame(measures).fillna(0)
        counts = {
            "subsets": len(table),
            "purer": (table["purity"] > table["rectangle's purity"]).sum(),
            "set apart inside": sum(bool(strategy.inner_markers) for strategy in strategies),
        }
        rows.append({"project": project.name, "level": level} | counts | table.median().round(2).to_dict())
    return rows


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="+", type=Path, help="each with one panel")
    projects = parser.parse_args().projects
    with first_release() as folder:
        print(pd.DataFrame([row for each in projects for row in measure(each, folder)]).to_string(index=False))
