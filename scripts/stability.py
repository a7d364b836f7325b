from pathlib import Path

import numpy as np

from vopo.figures import gates_choices, gates_performance
from vopo.files import atomically, load, write_json
from vopo.job import Settings, run_job
from vopo.project.design import Design
from vopo.tables import look, stability
from vopo.tables.bootstrap import Resamples, join_resamples
from vopo.tables.study import for_design, sample_table
from vopo.tables.table import GatedTable


def main(settings: Settings, table: Path, chunks: list[Path], methods: Path, folder: Path) -> None:
    design = Design(**settings["design"])
    gated, samples = for_design(load(table, GatedTable), design), sample_table(design)
    resamples = join_resamples([load(path, Resamples) for path in chunks])
    by_resample = stability.performance_by_resample(resamples, np.array(design.values))
    performance, importance = stability.performance(by_resample), stability.importance(resamples, gated.variables)
    top = stability.top_variables(importance)
    leading = look.standardised(gated, settings["seed"])[list(top[:5])]
    with atomically(folder) as partial:
        gates_performance.performance(partial, performance)
        gates_performance.scatter(partial, by_resample)
        gates_performance.specimens(partial, samples.join(stability.specimens(resamples)))
        gates_performance.top_variables(partial, samples, leading, look.principal_components(leading), design.classes)
        gates_choices.importance(partial, importance, design.classes[1])
        gates_choices.coefficients(partial, stability.coefficient_spread(resamples, top))
        gates_choices.model_sizes(partial, stability.model_sizes(resamples))
        gates_choices.concordance(partial, stability.concordance(resamples, top))
        if len(top) > 1:
            gates_choices.selection_correlation(partial, stability.selection_correlation(resamples, top))
    write_json(methods, stability.as_summary(performance))


run_job(main)
