from pathlib import Path

from vopo.clustering.centers import FileRecord
from vopo.files import load, save, write_table
from vopo.populations.quality import count_events


def main(centers: list[Path], samples: list[str], counts: Path, table: Path) -> None:
    counted = count_events(samples, [load(path, FileRecord) for path in centers])
    save(counts, counted)
    write_table(table, counted.table())
