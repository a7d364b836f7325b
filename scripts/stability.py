from pathlib import Path

from vopo.files import load
from vopo.project.design import Design
from vopo.records import save_record
from vopo.tables.bootstrap import Resamples, join_resamples
from vopo.tables.findings import assess_stability
from vopo.tables.stability import method_scores
from vopo.tables.table import GatedTable


def main(table: Path, chunks: list[Path], design: Design, seed: int, methods: Path, stability: Path) -> None:
    resamples = join_resamples([load(path, Resamples) for path in chunks])
    found = assess_stability(load(table, GatedTable), design, resamples, seed)
    save_record(stability, found)
    save_record(methods, method_scores(found.performance))
