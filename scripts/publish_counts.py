from pathlib import Path

import pandas as pd

from vopo.files import load, write_table
from vopo.populations.quality import EventCounts


def main(counts: list[Path], tubes: list[str], table: Path) -> None:
    tables = [load(path, EventCounts).table() for path in counts]
    if len(tubes) > 1:
        tables = [own.assign(tube=tube) for tube, own in zip(tubes, tables, strict=True)]
    write_table(table, pd.concat(tables))
