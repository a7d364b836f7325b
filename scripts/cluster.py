from dataclasses import asdict
from pathlib import Path

from vopo.cells.reading import Reading
from vopo.clustering.centers import cluster_file
from vopo.clustering.settings import Clustering
from vopo.files import UserFile, save


def main(file: UserFile, reading: Reading, clustering: Clustering, centers: Path) -> None:
    save(centers, cluster_file(file.path, reading, sha256=file.sha256, **asdict(clustering)))
