"""The text of a new project's config, with comments that say what to edit."""

import re
import unicodedata
from collections.abc import Collection, Iterable

from vopo.cells.draft import Draft
from vopo.planning.new_gates import NewGates
from vopo.project.config import Settings
from vopo.project.quoting import quoted, quoted_list

SHEET_LINE = "samples: config/samples.tsv"
PANEL_LINE = "panel: config/panel.tsv  # a draft: check each marker's role"
CORRECTION_LINE = "# correction: {batch: batch}  # align the batches, if the report says that they differ"

_COMMENTS = {
    "table": "gated populations, analysed in place of FCS files",
    "denominator": "what the counts are out of",
    "outcome": "the column to predict",
    "event": "whether it happened at that time, or follow-up ended; none if nothing is censored",
    "subject": "one subject's samples are never on both sides of a split",
    "join": "a specimen's files that differ in this form one row",
    "batch": "the result is tested within batches",
    "covariates": "the result allows for these",
}
_OPTIONS = {
    "event": "died  # makes the outcome a censored time to that event",
    "subject": "patient  # where one subject gave several samples",
    "positive": "case  # the class whose probability is reported",
    "where": "{timepoint: [6h]}  # use only some of the samples",
    "batch": "run_date  # test the result within batches",
    "covariates": "[age, sex]  # do the cells add to these?",
}


def config_text(top: list[str], analysis: Settings, workspace: str | None = None) -> str:
    """With a `workspace`, a second analysis asks the same of its gates."""
    name = _analysis_name(analysis["outcome"])
    lines = [
        "# Paths start from the project's folder. docs/config.md in vopo lists every key.",
        *top,
        "",
        "analyses:",
        *_analysis_lines(name, analysis),
        *(f"    # {key}: {example}" for key, example in _OPTIONS.items() if key not in analysis),
        *(_analysis_lines(f"{name[:70]}_by_gates", {"table": workspace} | analysis) if workspace else []),
    ]
    return "\n".join(lines) + "\n"


def tube_lines(tubes: Iterable[str], column: str, specimen: list[str]) -> list[str]:
    return [
        "panel:  # drafts: check each marker's role",
        *(f"  {quoted(tube)}: config/panel_{tube}.tsv" for tube in tubes),
        f"tube: {quoted(column)}  # the sheet's column that names each file's tube",
        f"specimen: {_typed(specimen)}  # files that agree in this are joined into one row"
        if specimen
        else "# specimen: [subject, visit]  # which files are joined into one row; by default a subject's",
    ]


def cell_lines(drafts: Collection[Draft], gates: NewGates | None) -> list[str]:
    lines = []
    if all(draft.transform == "none" for draft in drafts):
        lines.append("transform: none  # the files' values are already transformed")
    elif all(draft.compensate == "none" for draft in drafts):
        lines.append("compensate: none  # the files are partly transformed, so their matrix is a leftover")
    if gates:
        unused = "" if gates.population else "# "
        name = quoted(gates.population or "Live")
        lines.append(f"{unused}workspace: {quoted(gates.workspace)}")
        lines.append(f"{unused}population: {name}  # a gate's name, or the end of its path")
    return ["cells:", *(f"  {line}" for line in lines)] if lines else []


def _analysis_lines(name: str, analysis: Settings) -> list[str]:
    keys = [key for key in _COMMENTS if key in analysis]
    return [f"  {quoted(name)}:", *(f"    {key}: {_typed(analysis[key])}  # {_COMMENTS[key]}" for key in keys)]


def _analysis_name(outcome: str) -> str:
    letters = "".join(char for char in unicodedata.normalize("NFKD", outcome) if not unicodedata.combining(char))
    return re.sub(r"[^A-Za-z0-9-]+", "_", letters).strip("_-")[:80] or "outcome"


def _typed(value: str | list[str]) -> str:
    names = [value] if isinstance(value, str) else value
    return quoted(names[0]) if len(names) == 1 else quoted_list(names)
