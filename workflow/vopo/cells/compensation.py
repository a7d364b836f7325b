"""Whether a cohort's files still need compensating: one answer for all of them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from vopo.arrays import Matrix
from vopo.cells.header import EVENTS_TO_BE_SURE, Header
from vopo.cells.spilled import NO_EVIDENCE, Evidence, weigh_floors
from vopo.cells.spillover import Spillover, Status, compensation_status, own_evidence, plan_compensation
from vopo.errors import InputError, listed

_NEEDS_NOTHING: dict[Status, str] = {
    "marked": "are compensated already, by their channel names",
    "identity": "are compensated already or never were, by their identity matrix",
    "unknown": "have no spillover matrix",
}
_FILES_FOR_FLOORS = 9
_FEWEST_STEPS = 50
# What programs that save a file again add to it: flowCore, FlowJo, Cytobank, and any that follows FCS 3.1.
_RESAVED = re.compile(r"flowcore_.*|transformation|fj_.*|cytobank.*|last_modifie[dr]")
_SAY_WHICH = "Set cells.compensate to own if they are all raw, or to none if they are all compensated."


@dataclass(frozen=True)
class Compensation:
    spillover: str | Spillover
    """What `plan_compensation` takes for the cohort's files."""
    for_new_files: str | Spillover
    """What it takes for a file that a model is to predict."""
    files: dict[Status, list[str]]
    """The files' names by status."""


def settle_compensation(headers: Sequence[Header], setting: str | Spillover) -> Compensation:
    """`setting` is `auto`, `own`, `none` or a matrix. The values are asked only under `auto`."""
    by_status: dict[Status, list[Header]] = defaultdict(list)
    for header in headers:
        with suppress(InputError):  # a bad matrix is reported where it is needed
            by_status[compensation_status(header)].append(header)
    files = {status: [header.path.name for header in group] for status, group in by_status.items()}

    if setting != "auto":
        return Compensation(setting, setting, files)
    if "raw" not in files:
        return Compensation("auto", "by values", files)
    if _are_compensated(by_status["raw"]):
        files["compensated"] = files.pop("raw")
        return Compensation("none", "like compensated", files)
    if mixtures := [_mixture(files["raw"], files[each], why) for each, why in _NEEDS_NOTHING.items() if each in files]:
        raise InputError(*mixtures)
    return Compensation("own", "like raw", files)


def _are_compensated(headers: list[Header]) -> bool:
    """Whether files that have a matrix have had it applied. Those that show little follow the rest."""
    found: list[tuple[Header, Evidence]] = []
    for header in headers:
        with suppress(InputError):
            found.append((header, own_evidence(header)))
    raw = [header.path.name for header, evidence in found if evidence.is_plainly_raw]
    compensated = [header.path.name for header, evidence in found if evidence.is_plainly_compensated]
    if raw and compensated:
        raise InputError(
            f"The cohort mixes compensated and uncompensated files: the values of {listed(raw, 3)} hold the spillover "
            f"of their matrix, while those of {listed(compensated, 3)} do not.\n"
            f"Export them all alike, or correct the matrices. {_SAY_WHICH}"
        )
    total = sum((evidence for _, evidence in found), NO_EVIDENCE)
    doubtful = [header.path.name for header, evidence in found if evidence.compensated]
    if total.favours_compensated and not raw and (compensated or 2 * len(doubtful) >= len(found)):
        return True
    if total.favours_raw and not compensated:
        if any(evidence.is_plainly_raw and evidence.raw > 1 for _, evidence in found):
            return False
        return _are_faintly_compensated([header for header, _ in found], hints_at_raw=total.raw > 0)
    raise InputError(
        f"It is unclear whether the files are compensated: in {listed(doubtful, 3)}, some channels lack the spillover "
        f"that the matrix describes, while others do not.\n{_SAY_WHICH} "
        "If the matrix is wrong, give the path of a right one."
    )


def _are_faintly_compensated(headers: list[Header], *, hints_at_raw: bool) -> bool:
    """Where single cells do not tell: the spill is lost in the background, or every cell has a stain of its own."""
    suspects = []
    floors = []
    for header in sorted(headers, key=lambda header: -header.events)[:_FILES_FOR_FLOORS]:
        columns, matrix = plan_compensation(header, "own")
        values = header.store.first(EVENTS_TO_BE_SURE)[:, columns]
        values = values[np.isfinite(values).all(axis=1)].astype(float)
        if not (header.instrument and (all(map(header.is_integer, columns)) or _is_stepped(values))):
            suspects.append(header)
            floors.append(weigh_floors(values, np.array(matrix)))
    total = sum(floors, NO_EVIDENCE)

    def holds_for_most(verdicts: list[bool]) -> bool:
        return 2 * sum(verdicts) >= len(verdicts)

    if not suspects or not (total.receiving or hints_at_raw):  # or else the matrix hardly changes these values
        return False
    if total.favours_raw and holds_for_most([evidence.raw > 1 for evidence in floors]):
        return False
    is_resaved = any(_RESAVED.fullmatch(keyword) for header in suspects for keyword in header.keywords)
    is_original = all(header.instrument for header in suspects)
    # Floors now and then mislead, so alone they cannot set aside the matrix of a file that seems the instrument's own.
    may_be_compensated = (is_resaved or not is_original) and not hints_at_raw
    if may_be_compensated and holds_for_most([evidence.is_plainly_compensated for evidence in floors]):
        return True
    if total.favours_raw and not is_resaved and (is_original or hints_at_raw or total.raw):
        return False
    raise InputError(
        f"It is unclear whether the files are compensated: {listed((each.path.name for each in suspects), 3)} have a "
        "spillover matrix, but a program may have applied it and saved them again, and too few channels have the "
        f"unstained cells that would show it.\n{_SAY_WHICH}"
    )


def _is_stepped(values: Matrix) -> bool:
    """A converter's values come in even steps, which compensation blurs."""
    gaps = [own for channel in values.T if len(own := np.diff(np.unique(channel))) >= _FEWEST_STEPS]
    return len(gaps) > 1 and all(np.quantile(own, 0.01) > 0.9 * np.quantile(own, 0.1) for own in gaps)


def _mixture(raw: list[str], others: list[str], why: str) -> str:
    return (
        f"The cohort mixes compensated and uncompensated files: {listed(raw, 3)} have a spillover "
        f"matrix to apply, while {listed(others, 3)} {why}.\n"
        "Export them all alike or, if none is compensated, give one matrix for all as cells.compensate."
    )
