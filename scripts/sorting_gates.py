from pathlib import Path

from vopo.cells.events import read_header
from vopo.cells.reading import Reading
from vopo.files import load
from vopo.populations.census import Census, events_of, join_censuses
from vopo.populations.findings import Findings
from vopo.populations.records import Populations
from vopo.project.design import Design
from vopo.records import load_record, save_record
from vopo.sorting.gatingml import Wiring
from vopo.sorting.strategies import find_strategies
from vopo.sorting.tables import write_gates
from vopo.sorting.targets import subjects_of, targets_of


def main(
    censuses: list[Path],
    populations: Path,
    findings: Path,
    label: str,
    design: Design,
    samples: list[str],
    files: list[Path],
    readings: list[Reading],
    seed: int,
    strategies: Path,
    folder: Path,
) -> None:
    found = load(populations, Populations)
    subjects = subjects_of(design)
    events = events_of(join_censuses([load(path, Census) for path in censuses]), list(subjects))
    chosen = find_strategies(
        events,
        targets_of(load_record(findings, Findings), label, events),
        markers=found.markers,
        state=found.state,
        reading=readings[0],
        subjects=list(subjects.values()),
        seed=seed,
    )
    save_record(strategies, chosen)
    wirings = {
        sample: Wiring.of(read_header(file), reading, found.markers)
        for sample, file, reading in zip(samples, files, readings, strict=True)
    }
    write_gates(folder, chosen.strategies, wirings)
