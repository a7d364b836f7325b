from pathlib import Path

from vopo.explanation.drivers import CohortDrivers, Drivers
from vopo.features.blocks import Block
from vopo.features.joining import in_rows, join_sources, split_sources
from vopo.files import load, save
from vopo.model.protocol import TablePlan
from vopo.populations.placement import side_by_side
from vopo.populations.records import PopulationNames, Populations


def main(
    variables: Path,
    populations: list[Path],
    names: list[Path],
    places: dict[str, dict[str, str]],
    baselines: dict[str, list[str]],
    tables: dict[str, TablePlan],
    drivers: Path,
) -> None:
    whole = load(variables, Block)
    blocks = split_sources(whole)
    found = {label: Drivers.of_table(blocks[label], plan) for label, plan in tables.items()}
    measures = dict(blocks)
    for part, (label, row_of) in enumerate(places.items()):
        own = load(populations[part], Populations)
        found[label] = Drivers.of_populations(
            blocks[label],
            owners=own.metacluster_populations,
            names=load(names[part], PopulationNames).labels,
            state_markers=own.state_markers,
            is_change=bool(baselines[label]),
        )
        values = side_by_side(own.frequency, own.state_means)
        of_files = Block.of(values, own.samples, [""] * values.shape[1], source=label)
        measures[label] = in_rows(of_files.analysed(list(row_of), baselines[label]), row_of)
    joined = Drivers.joined({label: found[label] for label in blocks}, [len(each.names) for each in measures.values()])
    save(drivers, CohortDrivers(joined, join_sources(measures, whole.samples).values))
