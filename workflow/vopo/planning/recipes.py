"""Published cohorts: their files are downloaded by pinned URL, and the sheet is built from the study's own table."""

import re
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from vopo.errors import InputError, listed
from vopo.files import checksum
from vopo.locations import APP
from vopo.project.grid import read_records, write_records
from vopo.project.panel import write_panel

RECIPES = APP / "config/recipes"
DOWNLOADS = Path("config/downloads.tsv")
_ATTEMPTS = 3

Rows = list[dict[str, str]]


@dataclass(frozen=True)
class Download:
    url: str
    sha256: str
    path: Path


def check_has_recipe(name: str) -> None:
    if name not in SHEET_BUILDERS:
        raise InputError(
            f'There is no recipe for a cohort named "{name}". The recipes are {listed(SHEET_BUILDERS)}.\n'
            "For files of your own, leave `cohort` out."
        )


def recipe_folder(name: str) -> Path:
    check_has_recipe(name)
    return RECIPES / name


def fetch_cohort(directory: Path, name: str) -> None:
    """Put the cohort's files in DIR/data/. Write the sheet and a drafted panel, unless they are there."""
    downloads = _read_downloads(directory, name)
    missing = [download for download in downloads if not _is_present(download)]
    for number, download in enumerate(missing, start=1):
        print(f"Downloading {download.path.name} ({number} of {len(missing)})", file=sys.stderr)
        _download(download)

    sheet, panel = directory / "config/samples.tsv", directory / "config/panel.tsv"
    if not sheet.exists():
        rows = SHEET_BUILDERS[name](directory / "data/published_sheet.csv")
        write_records(sheet, list(rows[0]), rows)
    if not panel.exists():
        from vopo.cells.draft import draft_panel

        write_panel(panel, draft_panel([file.path for file in downloads if file.path.suffix == ".fcs"]).panel)


def _read_downloads(directory: Path, name: str) -> list[Download]:
    """The project's own list, which may point at a mirror, or else the recipe's."""
    recipe = recipe_folder(name) / DOWNLOADS.name
    path = directory / DOWNLOADS if (directory / DOWNLOADS).exists() else recipe
    records, data = read_records(path, ["url", "sha256", "file"]), directory / "data"
    downloads = []
    for line, row in zip(records.lines, records.rows, strict=True):
        url, sha256, file = row.get("url", ""), row.get("sha256", "").lower(), Path(row.get("file", ""))
        inside = file.parts and not file.is_absolute() and ".." not in file.parts
        if not (re.match("https?://", url) and re.fullmatch("[0-9a-f]{64}", sha256) and inside):
            raise InputError(
                f"{path}, row {line}: a row needs an http or https url, a sha256 of 64 digits, and a file "
                f"that stays inside {data}.\nThe original list is {recipe}."
            )
        downloads.append(Download(url, sha256, data / file))
    return downloads


def _is_present(download: Download) -> bool:
    if not download.path.exists():
        return False
    if checksum(download.path) != download.sha256:
        raise InputError(
            f"{download.path} is not the published file: its checksum differs.\n"
            "Move or delete it, and the next run downloads it again."
        )
    return True


def _download(download: Download) -> None:
    """pooch moves a file into place only once its checksum is right."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    for attempt in range(_ATTEMPTS):
        time.sleep(attempt / 2)
        try:
            pooch.retrieve(download.url, download.sha256, download.path.name, download.path.parent)
            return
        except ValueError:
            cause = "what arrived has the wrong checksum, and was discarded"
        except OSError as error:  # which the errors of requests all are
            cause = str(error)
    raise InputError(
        f"{download.path} could not be downloaded from {download.url} in {_ATTEMPTS} attempts: {cause}.\n"
        f"Run again to resume; or point {DOWNLOADS} at a mirror, or put the file there yourself."
    )


def _own_subject(name: str) -> dict[str, str]:
    return {"sample": name, "file": f"../data/fcs/{name}.fcs", "subject": name}


def _ball_relapse(table: Path) -> Rows:
    # The study's validation patients, as inst/extdata/ddpr_metadata.csv of keyes-timothy/tidytof lists them.
    validation = {f"UPN{number:02}" for number in (4, 5, 14, 20, 30, 45, 51, 57, 94, 95)}
    return [
        {
            **_own_subject(row["Pt ID"]),
            "relapse": {"1": "yes", "0": "no"}[row["Status"]],
            "days": row["Time"],
            "published_split": "validation" if row["Pt ID"] in validation else "training",
        }
        for row in read_records(table, ["Pt ID"]).rows
    ]


def _gbm_survival(table: Path) -> Rows:
    rows = read_records(table, ["Patient.ID"]).rows
    middle = median(float(row["OS.Time"]) for row in rows)
    return [
        {
            **_own_subject(row["Patient.ID"]),
            "survival": "long" if float(row["OS.Time"]) > middle else "short",
            "os_days": row["OS.Time"],
            "os_event": row["OS.Status"],
            "pfs_days": row["PFS.Time"],
            "pfs_event": row["PFS.Status"],
        }
        for row in rows
    ]


def _bcrxl_paired(table: Path) -> Rows:
    return [
        {
            "sample": f"p{row['patient']}_{row['condition']}",
            "file": f"../data/fcs/{row['file_name']}",
            "subject": f"p{row['patient']}",
            "condition": row["condition"],
        }
        for row in read_records(table, ["file_name"]).rows
    ]


SHEET_BUILDERS: dict[str, Callable[[Path], Rows]] = {
    "ball_relapse": _ball_relapse,
    "bcrxl_paired": _bcrxl_paired,
    "gbm_survival": _gbm_survival,
}
