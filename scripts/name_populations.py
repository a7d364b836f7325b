from pathlib import Path

from vopo.files import load, save, write_table
from vopo.populations.keys import frequency_table, key_table, type_table
from vopo.populations.records import Populations
from vopo.populations.renaming import rename


def main(
    populations: Path,
    given: dict[str, str],
    file: str,
    names: Path,
    key: Path,
    frequencies: Path,
    type_key: Path,
    type_frequencies: Path,
) -> None:
    found = load(populations, Populations)
    chosen = rename(found, given, file)
    save(names, chosen)
    write_table(key, key_table(found, chosen))
    write_table(frequencies, frequency_table(found, found.samples))
    write_table(type_key, type_table(found, chosen))
    write_table(type_frequencies, frequency_table(found.types, found.samples))
