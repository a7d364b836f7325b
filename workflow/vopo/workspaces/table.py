"""A workspace's populations as a table of counts, each out of its parent."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from vopo.cells.events import read_header
from vopo.cells.header import Header
from vopo.cells.problems import FileProblems, about
from vopo.errors import InputError, listed
from vopo.project.problems import Problems
from vopo.project.sample_files import locate_files
from vopo.project.sheet import Sheet
from vopo.tables.layout import Layout, SampleFinder
from vopo.workspaces.counting import GatedFile, files_to_check, plan_gating
from vopo.workspaces.gating import needed_gates
from vopo.workspaces.matching import Samples, file_name
from vopo.workspaces.memo import Memo
from vopo.workspaces.names import GatePath, short_names
from vopo.workspaces.population import Counts
from vopo.workspaces.records import GatedSample, Tree
from vopo.workspaces.workspace import open_workspace

_ALL = "All events | Count"


@dataclass(frozen=True)
class _Row:
    name: str
    sample: GatedSample
    header: Header | None = None
    """None where the file is not at hand."""


def workspace_layout(path: Path, sheet: Sheet | None, sample_of: SampleFinder | None, memo: Memo) -> Layout:
    """FlowJo's own counts, checked where the files are at hand. What it has not counted is gated here."""
    samples = Samples(path, open_workspace(path, memo))
    rows = _rows(samples, sheet, sample_of)
    counts = _counts(samples, rows, sample_of, memo)
    paths = [{tuple(each): key for key, each in row.sample["tree"]["paths"].items()} for row in rows]
    used = [keys for row, keys in zip(rows, paths, strict=True) if not sample_of or sample_of(row.name)]
    if not any(used):
        raise InputError(
            f"{path} has gates for none of the sheet's samples. Its samples are {listed(row.name for row in rows)}.\n"
            "Use those names in the sheet's sample or file column."
        )
    names = short_names(dict.fromkeys(each for keys in used for each in keys))
    headings: dict[GatePath, str] = {each: f"{name} | Count" for each, name in names.items()}
    root = _ALL if _ALL not in headings.values() else "Ungated | Count"
    columns = {root: [str(counted.get("", "")) for counted in counts]}
    for population, heading in headings.items():
        columns[heading] = [
            str(counted.get(keys[population], "")) if population in keys else ""
            for keys, counted in zip(paths, counts, strict=True)
        ]
    return Layout(
        names=[row.name for row in rows],
        places=list(range(1, len(rows) + 1)),
        name_header="",
        columns=columns,
        separator="\t",
        notes=["Its variables are the workspace's populations."],
        parents={heading: headings.get(population[:-1], root) for population, heading in headings.items()},
    )


def _rows(samples: Samples, sheet: Sheet | None, sample_of: SampleFinder | None) -> list[_Row]:
    """The sheet's samples whose files are found, and then the workspace's others under their own names."""
    missing = Problems()
    files = locate_files(sheet, missing) if sheet else {}
    if samples.workspace["common"]:
        if not sheet:
            raise InputError(f"{samples.path} holds no counts. Add a sample sheet that names the files to gate.")
        missing.raise_any()
    rows = {}
    problems = FileProblems()
    for name, file in files.items():
        with problems.noting(file):
            header = read_header(file)
            with about(file):
                rows[name] = _Row(name, samples.of(header), header)
    if samples.workspace["common"]:
        problems.raise_any()
        return list(rows.values())
    # FlowJo's counts hold though the sheet's file is missing, or is a part that was exported.
    taken = {id(row.sample) for row in rows.values()}
    others = [sample for sample in samples.workspace["samples"] if id(sample) not in taken and sample["tree"]["gates"]]
    named = [_Row(_name_in_sheet(sample, sample_of), sample) for sample in others]
    return [*rows.values(), *(row for row in named if not (sample_of and sample_of(row.name) in rows))]


def _name_in_sheet(sample: GatedSample, sample_of: SampleFinder | None) -> str:
    """FlowJo may show a sample under a keyword that many files share, so its file's name comes first."""
    known = (name for name in (sample["location"], sample["name"]) if sample_of and name and sample_of(name))
    return next(known, file_name(sample))


def _counts(samples: Samples, rows: list[_Row], sample_of: SampleFinder | None, memo: Memo) -> list[Counts]:
    counts = [_stored(row.sample) for row in rows]
    to_check: dict[str, GatedFile] = {}
    problems = FileProblems()
    for row, stored in zip(rows, counts, strict=True):
        tree = row.sample["tree"]
        uncounted = [key for key in tree["paths"] if key not in stored]
        if row.header and uncounted:
            with problems.noting(row.header.path):
                with about(row.header.path):
                    file = plan_gating(row.header, samples.workspace, row.sample, uncounted)
                stored |= file.checked_counts("table", memo)
        elif uncounted and (not sample_of or sample_of(row.name)):
            problems.add(
                f"{samples.path} holds no counts for some gates, and not all of their files are at hand.\n"
                "Open it in FlowJo, let it count and save it; or name the files that were gated in the sheet."
            )
        elif row.header and (reproducible := _reproducible(tree)):
            with suppress(InputError):  # as for a gate on a derived parameter, whose count is sound all the same
                to_check[row.name] = plan_gating(row.header, samples.workspace, row.sample, reproducible)
    for name in files_to_check(to_check):
        with problems.noting(to_check[name].header.path):
            to_check[name].checked_counts("table", memo)
    problems.raise_any()
    return counts


def _stored(sample: GatedSample) -> Counts:
    counts = {"": sample["events"]} | {key: named["count"] for key, named in sample["tree"]["gates"].items()}
    return {key: count for key, count in counts.items() if count is not None}


def _reproducible(tree: Tree) -> list[str]:
    keys = []
    for key in tree["paths"]:
        with suppress(InputError):
            needed_gates(tree, [key])
            keys.append(key)
    return keys
