"""Whether a cohort's files still need compensating: one answer for all of them."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from vopo.cells.header import Header
from vopo.cells.spilled import Evidence
from vopo.cells.spillover import Spillover, Status, compensation_status, own_evidence
from vopo.errors import InputError, listed

_NEEDS_NOTHING: dict[Status, str] = {
    "marked": "are compensated already, by their channel names",
    "identity": "are compensated already or never were, by their identity matrix",
    "unknown": "have no spillover matrix",
}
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
    found: list[tuple[str, Evidence]] = []
    for header in headers:
        with suppress(InputError):
            found.append((header.path.name, own_evidence(header)))
    raw = [name for name, evidence in found if evidence.is_plainly_raw]
    compensated = [name for name, evidence in found if evidence.is_plainly_compensated]
    if raw and compensated:
        raise InputError(
            f"The cohort mixes compensated and uncompensated files: the values of {listed(raw, 3)} hold the spillover "
            f"of their matrix, while those of {listed(compensated, 3)} do not.\n"
            f"Export them all alike, or correct the matrices. {_SAY_WHICH}"
        )
    total = sum((evidence for _, evidence in found), Evidence(0, 0, 0))
    doubtful = [name for name, evidence in found if evidence.compensated]
    if total.favours_compensated and not raw and (compensated or 2 * len(doubtful) >= len(found)):
        return True
    if total.favours_raw and not compensated:
        return False
    raise InputError(
        f"It is unclear whether the files are compensated: in {listed(doubtful, 3)}, some channels lack the spillover "
        f"that the matrix describes, while others do not.\n{_SAY_WHICH} "
        "If the matrix is wrong, give the path of a right one."
    )


def _mixture(raw: list[str], others: list[str], why: str) -> str:
    return (
        f"The cohort mixes compensated and uncompensated files: {listed(raw, 3)} have a spillover "
        f"matrix to apply, while {listed(others, 3)} {why}.\n"
        "Export them all alike or, if none is compensated, give one matrix for all as cells.compensate."
    )
