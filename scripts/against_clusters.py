from pathlib import Path

import pandas as pd

from vopo.figures import gates_clusters as draw
from vopo.files import atomically, load, write_table
from vopo.job import Settings, run_job
from vopo.planning.analysis import open_analysis
from vopo.planning.rivals import contest
from vopo.project.design import Design
from vopo.tables.clusters import best_tracked, tracking
from vopo.tables.table import GatedTable


def main(
    settings: Settings,
    shared: Settings,
    variables: Path,
    table: Path,
    populations: Path,
    rival_settings: list[Settings],
    rival_variables: list[Path],
    folder: Path,
) -> None:
    gates, rivals = open_analysis(settings, variables), map(open_analysis, rival_settings, rival_variables)
    scores = pd.DataFrame(
        {"clusters_analysis": name} | contest(gates, rival, Design(**design))
        for (name, design), rival in zip(shared["designs"].items(), rivals, strict=True)
    )
    correlations = tracking(load(table, GatedTable), load(populations, GatedTable))
    best = best_tracked(correlations)
    with atomically(folder) as partial:
        write_table(partial / "best_tracked.tsv", best)
        draw.difference(partial, scores)
        if len(best):
            draw.tracking(partial, correlations.loc[best["gate"]])


run_job(main)
