from pathlib import Path

from vopo.explanation.drivers import Drivers
from vopo.features.blocks import Block
from vopo.features.joining import split_sources
from vopo.features.matrices import Frequencies
from vopo.files import load, save
from vopo.model.protocol import TablePlan
from vopo.populations.records import PopulationNames, Populations


def main(
    variables: Path,
    features: list[Path],
    populations: list[Path],
    names: list[Path],
    is_change: dict[str, bool],
    tables: dict[str, TablePlan],
    drivers: Path,
) -> None:
    blocks = split_sources(load(variables, Block))
    found = {label: Drivers.of_table(blocks[label], plan) for label, plan in tables.items()}
    for part, label in enumerate(is_change):
        own = load(populations[part], Populations)
        found[label] = Drivers.of_populations(
            blocks[label],
            owners=own.metacluster_populations,
            metacluster_shares=load(features[part], Frequencies).frequency.mean(axis=0),
            names=load(names[part], PopulationNames).labels,
            shares=own.mean_frequency,
            is_change=is_change[label],
        )
    save(drivers, Drivers.joined({label: found[label] for label in blocks}))
