"""Which tube each of a sheet's rows is of, and the settings that name a file for each tube."""

import re
from collections.abc import Collection

from vopo.errors import InputError, listed, nearest_hint
from vopo.project.config import Settings
from vopo.project.parts import CELLS
from vopo.project.quoting import quoted
from vopo.project.sheet import Sheet, label_key

_PER_TUBE = ("compensate", "workspace", "population")


def panel_paths(config: Settings) -> dict[str, str]:
    """By tube."""
    return config["panel"] if isinstance(config["panel"], dict) else {CELLS: config["panel"]}


def tube_column(config: Settings) -> str:
    """Empty for a single panel."""
    return str(config.get("tube", "tube")) if isinstance(config["panel"], dict) else ""


def check_tube_settings(config: Settings) -> None:
    if "tube" in config and not tube_column(config):
        raise InputError(
            "`tube` needs a panel for each tube: `panel: {T: config/panel_T.tsv, B: config/panel_B.tsv}`.\n"
            f"To join files that share one panel, remove it and write `join: {quoted(config['tube'])}` in the analysis."
        )
    populations = config["cells"].get("population")
    if isinstance(populations, dict) and populations.keys() != panel_paths(config).keys():
        panels = f"there are panels for {listed(config['panel'])}" if tube_column(config) else "there is one panel"
        raise InputError(
            f"cells.population is given for {listed(populations) or 'no tube'}, and {panels}.\n"
            "Give one name for all files, or one for each tube."
        )


def cell_settings(config: Settings, tube: str) -> Settings:
    cells = dict(config["cells"])
    for key in cells.keys() & _PER_TUBE:
        cells[key] = cells[key][tube] if isinstance(cells[key], dict) else cells[key].replace("{tube}", tube)
    return cells


def named_files(config: Settings) -> list[str]:
    """Every text in the config that may be the path of one of the user's files."""
    named = [config.get("samples"), *panel_paths(config).values(), config["populations"]["names"]]
    named += [config["populations"].get("rules"), config["figures"].get("style")]
    named += [
        cell_settings(config, tube).get(key) for tube in panel_paths(config) for key in ("compensate", "workspace")
    ]
    named += [path for each in config["analyses"].values() for path in [each.get("table"), *each["with_tables"]]]
    return [text for text in named if text]


def tube_name(label: str) -> str:
    """A label as the name of a folder."""
    return re.sub(r"[^A-Za-z0-9-]+", "_", label).strip("_-")[:40]


def read_tubes(sheet: Sheet, column: str, names: Collection[str]) -> dict[str, str]:
    """Each sample's tube, spelled as in `names`. Without a column, all are of the first."""
    if not column:
        return dict.fromkeys(sheet.samples, next(iter(names)))
    labels = sheet.labels(column)
    by_key = {_key(name): name for name in names}
    if strays := [sample for sample, label in labels.items() if _key(label) not in by_key]:
        label = labels[strays[0]]
        found = f'"{label}"' if label else "blank"
        raise InputError(
            f"{sheet.place(sample for sample in strays if labels[sample] == label)}: the {sheet.column(column)} is "
            f"{found}, and there are panels for {listed(names)}.{nearest_hint(label, names)}\n"
            "Correct it, delete the row, or give that tube a panel in the config."
        )
    return {sample: by_key[_key(label)] for sample, label in labels.items()}


def _key(label: str) -> str:
    return tube_name(label_key(label)).replace("_", "")
