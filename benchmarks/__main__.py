"""Measure vopo beside its peers, and print Markdown tables. Run nothing else meanwhile."""

from argparse import ArgumentParser
from collections.abc import Callable, Iterable
from pathlib import Path

from benchmarks import (
    atlas,
    avx2,
    calibration,
    cell_types,
    choices,
    cleaning,
    cohorts,
    correction,
    findings,
    frequencies,
    joining,
    kernels,
    leaning_batches,
    overhead,
    penalised,
    probabilities,
    public_cohorts,
    repeats,
    survival,
    tables,
)
from benchmarks.kernels import Row

PARTS: dict[str, Callable[[Path | None], Iterable[list[Row]]]] = {
    "kernels": lambda data: [kernels.measure(data and data / "cohorts/bcrxl_paired") + penalised.measure()],
    "avx2": lambda data: [avx2.measure()],
    "atlas": lambda data: [atlas.measure(data and data / "cohorts/bcrxl_paired")],
    "flowsom": lambda data: [frequencies.measure()],
    "cell_types": lambda data: [cell_types.measure(data)],
    "cleaning": cleaning.measure,
    "correction": lambda data: [correction.measure(None, data)],
    "leaning_batches": lambda data: [leaning_batches.measure()],
    "cohorts": lambda data: cohorts.measure(),
    "overhead": lambda data: overhead.measure(),
    "tables": lambda data: [tables.measure(data and data / "tables/aml_counts")],
    "calibration": lambda data: calibration.measure(),
    "survival": lambda data: survival.measure(),
    "public_cohorts": public_cohorts.measure,
    "findings": lambda data: findings.measure(),
    "probabilities": lambda data: [probabilities.measure()],
    "joining": joining.measure,
    "repeats": lambda data: [repeats.measure()],
    "choices": lambda data: choices.measure(),
}


def print_table(rows: list[Row]) -> None:
    headings = list(rows[0])
    for cells in [headings, ["---"] * len(headings), *(row.values() for row in rows)]:
        print("|", " | ".join(map(_as_text, cells)), "|")
    print(flush=True)


def _as_text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell)
    return f"{cell:,.0f}" if cell >= 100 else f"{cell:.3g}"


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS), help="default: all")
    parser.add_argument("--data", type=Path, help="real data: holds cohorts/ and tables/aml_counts")
    arguments = parser.parse_args()
    for part in arguments.only:
        for table in PARTS[part](arguments.data):
            print_table(table)
