"""The names that the user gives to the populations and cell types of an earlier run."""

from collections.abc import Collection
from pathlib import Path

from vopo.errors import InputError, listed
from vopo.populations.ids import id_prefixes, prefix_of
from vopo.project.config import Settings, config_schema, typed_path
from vopo.project.grid import read_records


def read_population_names(path: Path, tubes: Collection[str] = ()) -> dict[str, str]:
    if not path.exists():
        return {}
    records = read_records(path, ["population", "name"])
    if not {"population", "name"} <= set(records.columns):
        raise InputError(f"{path} has the columns {listed(records.columns)}. It needs population and name.")
    prefixes = list(id_prefixes(tubes).values())
    names: dict[str, str] = {}
    for line, row in zip(records.lines, records.rows, strict=True):
        if not row["name"]:
            continue
        if len(prefixes) > 1 and prefix_of(row["population"]) not in prefixes:
            raise InputError(
                f"{path}, row {line}: {row['population']} is of no tube. "
                f"Copy the whole id, which begins with one of {listed(prefixes)}"
            )
        if names.setdefault(row["population"], row["name"]) != row["name"]:
            raise InputError(f"{path}, row {line}: the population {row['population']} has a second name. Keep one.")
    return names


def note_on_absent_names(directory: Path, config: Settings) -> list[str]:
    """The usual file need not exist. Another may be yet to be written, or misspelt."""
    text = config["populations"]["names"]
    is_usual = text == config_schema()["properties"]["populations"]["properties"]["names"]["default"]
    if is_usual or typed_path(directory, text).exists():
        return []
    return [f"populations.names is {text}, and there is no such file, so the drafted names are used."]
