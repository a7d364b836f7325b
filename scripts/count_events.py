from pathlib import Path

from vopo.clustering.centers import FileRecord
from vopo.files import load, save
from vopo.populations.quality import count_events


def main(centers: list[Path], samples: list[str], counts: Path) -> None:
    save(counts, count_events(samples, [load(path, FileRecord) for path in centers]))
