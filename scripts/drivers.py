from pathlib import Path

from vopo.explanation.drivers import Drivers, measure_populations
from vopo.features.blocks import Block
from vopo.features.joining import join_sources, split_sources
from vopo.features.matrices import Frequencies
from vopo.files import load, save
from vopo.model.protocol import TablePlan
from vopo.populations.records import PopulationNames, Populations
from vopo.project.design import Design


def main(
    variables: Path,
    features: list[Path],
    populations: list[Path],
    names: list[Path],
    designs: dict[str, Design],
    places: dict[str, dict[str, str]],
    tables: dict[str, TablePlan],
    drivers: Path,
    measured: Path,
) -> None:
    whole = load(variables, Block)
    blocks = split_sources(whole)
    found = {label: Drivers.of_table(blocks[label], plan) for label, plan in tables.items()}
    values = {
        label: Block.of(own.measure(blocks[label].values), whole.samples, own.names.tolist(), source=label)
        for label, own in found.items()
    }
    for part, (label, design) in enumerate(designs.items()):
        own = load(populations[part], Populations)
        found[label] = Drivers.of_populations(
            blocks[label],
            owners=own.metacluster_populations,
            metacluster_shares=load(features[part], Frequencies).frequency.mean(axis=0),
            names=load(names[part], PopulationNames).labels,
            shares=own.mean_frequency,
            is_change=bool(design.baselines),
        )
        rows = [places[label][sample] for sample in design.samples]
        exact = measure_populations(blocks[label], own, design)
        values[label] = Block.of(exact, rows, found[label].names.tolist(), source=label)
    save(drivers, Drivers.joined({label: found[label] for label in blocks}))
    save(measured, join_sources({label: values[label] for label in blocks}, whole.samples))
