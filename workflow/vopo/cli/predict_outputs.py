"""The files that `vopo predict` writes. It replaces only what it wrote before."""

import csv
import os
from collections.abc import Callable, Sequence
from pathlib import Path

from vopo.errors import InputError
from vopo.explanation.reasons import HEADINGS, Reasons
from vopo.files import write_table, write_text
from vopo.project import workbook
from vopo.project.problems import Problems

_NOVELTY = ["distance", "outside_cohort", "unusual"]
_PAGE_MARK = "<!doctype html><!-- vopo predict -->"
_LONGEST_HEADING = 100_000


def check_outputs(out: Path, whys: Sequence[Path], problems: Problems) -> None:
    with problems.caught():
        if out.suffix.lower() in workbook.SUFFIXES:
            raise InputError(f"--out writes tab-separated text, which Excel opens as {out.stem}.tsv. Name it that.")
        _check_writable(out, "--out", "table of predictions", _heads_predictions)
    for path in whys:
        with problems.caught():
            if path.suffix.lower() not in (".html", ".tsv") or path.resolve() == out.resolve():
                raise InputError(f"Give --why a name of its own that ends in .html or .tsv, and not {path}.")
            _check_writable(path, "--why", "explanation", lambda line: line in (_PAGE_MARK, "\t".join(HEADINGS)))


def write_reasons(path: Path, reasons: Reasons, notes: Sequence[str]) -> None:
    from vopo.report.page import render_reasons

    if path.suffix.lower() == ".tsv":
        write_table(path, reasons.tabulate())
    else:
        write_text(path, f"{_PAGE_MARK}\n{render_reasons(reasons, notes)}")


def _check_writable(path: Path, option: str, what: str, is_own: Callable[[str], bool]) -> None:
    remedy = f"Give {option} another name."
    # folders that do not exist yet are made
    folder = next(parent for parent in (*path.parents, Path()) if os.path.lexists(parent))
    if not folder.is_dir():
        raise InputError(f"{path} cannot be written, because {folder} is not a folder. {remedy}")
    if not os.access(folder, os.W_OK | os.X_OK):
        raise InputError(f"{path} cannot be written: permission denied in {folder.absolute()}. {remedy}")
    try:
        path.stat()  # from Python 3.14, `exists` hides why a name cannot be used
        is_taken = not _may_be_replaced(path, is_own)
    except FileNotFoundError:
        return
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}. {remedy}") from None
    if is_taken:
        raise InputError(f"{path} exists, and is not an earlier {what} as vopo wrote it. {remedy}")


def _may_be_replaced(path: Path, is_own: Callable[[str], bool]) -> bool:
    if not path.is_file():
        return False
    with path.open(encoding="utf-8", errors="replace", newline="") as stream:
        line = stream.readline(_LONGEST_HEADING)
    return not line or is_own(line.rstrip("\r\n"))


def _heads_predictions(line: str) -> bool:
    heading = next(csv.reader([line], delimiter="\t"), [])
    for optional in ("why", "lacks"):
        if heading[-1:] == [optional]:
            heading.pop()
    if heading[:1] not in (["file"], ["sample"]) or heading[-len(_NOVELTY) :] != _NOVELTY:
        return False
    match [name for name in heading[1 : -len(_NOVELTY)] if name != "cells"]:
        case ["prediction"] | ["risk"] | ["probability", "predicted"]:
            return True
        case ["probability", "predicted", *by_class]:
            return len(by_class) > 2 and all(name.startswith("probability_") for name in by_class)
    return False
