"""A design in words, so that the user can see that the sheet was understood."""

from collections import Counter, defaultdict
from statistics import median

from vopo.errors import listed
from vopo.outcomes.classes import Classes
from vopo.project.design import Design
from vopo.project.numbers import may_be_unknown
from vopo.project.sheet import Sheet


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def spread(values: list[float] | list[int]) -> str:
    low, middle, high = (f"{value:,.10g}" for value in (min(values), median(values), max(values)))
    return low if low == high else f"{low} to {high} (median {middle})"


def describe_design(design: Design) -> list[str]:
    lines = [describe_size(design), design.outcomes.describe(), f"Pairing: {_pairing(design)}"]
    if design.baselines:
        lines.append(f"Change from {counted(len(set(design.baselines)), 'baseline sample')}")
    for name, levels in design.batch_columns.items():
        sizes = [f"{level} ({count})" for level, count in sorted(Counter(levels).items())]
        lines.append(f"Batches by {name}: {listed(sizes)}")
    if not design.batch_columns:
        lines.append("Batches: none to allow for")
    lines += [f"Drift: the {name} goes with {design.outcome}, and is allowed for" for name in design.orders]
    if design.unrelated:
        lines.append(f"Checked, and in no need of allowing for: {', '.join(design.unrelated)}")
    if design.covariates:
        lines.append(f"Covariates: {', '.join(_covariate(name, values) for name, values in design.covariates.items())}")
    return lines + [f"Left out: {counted(count, 'sample')} ({reason})" for reason, count in design.left_out.items()]


def describe_size(design: Design) -> str:
    return f"{counted(len(design.samples), 'sample')} from {counted(len(set(design.subjects)), 'subject')}"


def design_notes(sheet: Sheet, design: Design) -> list[str]:
    """What was made of the labels, where the user may have meant something else."""
    if not isinstance(design.outcomes, Classes):
        return []
    notes = design.describe_unrecorded()
    texts = sheet.columns[design.outcome]
    labels = sheet.labels(design.outcome)
    respelled = {
        f'"{texts[sample]}" as "{labels[sample]}"' for sample in design.samples if texts[sample] != labels[sample]
    }
    if respelled:
        notes.append(f"In the column {design.outcome}, vopo read {listed(sorted(respelled))}.")
    if not design.outcomes.is_binary:
        for label in filter(may_be_unknown, design.outcomes.classes):
            notes.append(f'"{label}" is a class of {design.outcome}. If it means unknown, leave those cells blank.')
    if design.telling_columns:
        notes.append(design.describe_telling_columns())
    return notes


def _pairing(design: Design) -> str:
    outcomes = defaultdict(set)
    for subject, value in zip(design.subjects, design.outcomes.labels, strict=True):
        outcomes[subject].add(value)
    varying = sum(len(values) > 1 for values in outcomes.values())
    if len(outcomes) == len(design.samples):
        return "unpaired, one sample per subject"
    if not varying:
        return "repeated samples, one outcome per subject"
    if varying == len(outcomes):
        return "paired, the outcome varies within every subject"
    return f"partly paired, the outcome varies within {varying} of {len(outcomes)} subjects"


def _covariate(name: str, values: list[float | str | None]) -> str:
    levels = {value for value in values if isinstance(value, str)}
    blanks = f", {values.count(None)} blank" if None in values else ""
    return f"{name} ({counted(len(levels), 'level') if levels else 'numbers'}{blanks})"
