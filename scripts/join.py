from pathlib import Path

from vopo.features.blocks import Block
from vopo.features.joining import join_parts
from vopo.files import load, save


def main(
    selected: list[Path],
    handled: list[Path],
    places: dict[str, dict[str, str]],
    rows: list[str],
    variables: Path,
    handling: Path,
) -> None:
    save(variables, join_parts([load(path, Block) for path in selected], places, rows))
    save(handling, join_parts([load(path, Block) for path in handled], places, rows))
