from pathlib import Path

from vopo.figures import gates_look as draw
from vopo.files import atomically, load, write_table
from vopo.job import Settings, run_job
from vopo.outcomes.outcomes import Outcomes
from vopo.project.design import Design
from vopo.tables import look
from vopo.tables.study import few_events_table, for_design, sample_table, variable_table
from vopo.tables.table import GatedTable


def main(settings: Settings, table: Path, folder: Path) -> None:
    design = Design(**settings["design"])
    gated, outcomes = for_design(load(table, GatedTable), design), Outcomes.of(design)
    values = look.standardised(gated, settings["seed"])
    with atomically(folder) as partial:
        write_table(partial / "variables.tsv", variable_table(gated))
        write_table(partial / "few_events.tsv", few_events_table(gated))
        draw.heat_map(partial, values, sample_table(design), design)
        if values.shape[1] > 1:
            draw.correlations(partial, look.pairwise_correlations(values))
        if outcomes.classes == 2:
            draw.screen(partial, look.screen(values, outcomes.values, outcomes.subjects), design.classes)
        if len(within := look.within_subjects(values, outcomes.values, outcomes.subjects)):
            draw.within_subjects(partial, within)


run_job(main)
