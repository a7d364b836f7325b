"""Moving results out of the way. Nothing in results/ is ever deleted or overwritten."""

import shutil
import sys
from collections.abc import Iterable
from datetime import datetime
from itertools import count
from pathlib import Path

from vopo.errors import listed
from vopo.files import remove
from vopo.jobs.checksums import Checksums
from vopo.jobs.job import RESULTS, WORK
from vopo.jobs.receipts import DIRECTORY_MARK, Receipt, files_in

RETIRED = WORK / "retired"
KEPT = Path("kept")


def clear_results(paths: Iterable[Path], receipts: Iterable[Receipt], checksums: Checksums) -> set[Path]:
    """Retire the files here that are as vopo made them, and keep the others safe. Gives those that were retired."""
    made = {Path(path): recorded for receipt in receipts for path, recorded in receipt.made.items()}
    found = dict.fromkeys(file for path in paths for file in files_in(path))
    # what lies behind a link goes with the link
    files = [file for file in found if found.keys().isdisjoint(file.parents)]
    own = {file for file in files if file in made and not file.is_symlink() and checksums.of(file) == made[file]}
    keep_safe([file for file in files if file not in own])
    for file in own:
        remove(retired_as(file))
        _move(file, retired_as(file))
    return own


def retired_as(result: Path) -> Path:
    return RETIRED / result.relative_to(RESULTS)


def keep_safe(files: list[Path]) -> None:
    """Move files that may be the user's to a new folder outside work/, which users feel free to delete."""
    if not files:
        return
    folder = _new_folder()
    for file in files:
        _move(file, folder / file.relative_to(RESULTS))
    print(
        f"Note: vopo has no record of making these files as they are now, so it moved them to {folder.absolute()} "
        f"rather than replace them: {listed(files)}.",
        file=sys.stderr,
    )


def _new_folder() -> Path:
    now = f"{datetime.now():%Y-%m-%d_%H%M%S}"
    for attempt in count():
        folder = KEPT / (f"{now}_{attempt}" if attempt else now)
        try:
            folder.mkdir(parents=True)
        except FileExistsError:
            continue
        break
    return folder


def _move(file: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(file, destination)  # a rename fails where work/ is on another disk
    _remove_emptied(file.parent)


def _remove_emptied(folder: Path) -> None:
    while folder != RESULTS and not folder.is_symlink():
        if any(child.name != DIRECTORY_MARK for child in folder.iterdir()):
            return
        remove(folder)
        folder = folder.parent
