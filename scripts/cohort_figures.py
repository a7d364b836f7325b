from pathlib import Path

from vopo.figures.gallery import join_galleries


def main(parts: list[Path], part_previews: list[Path], folder: Path, previews: Path) -> None:
    join_galleries(parts, part_previews, folder, previews)
