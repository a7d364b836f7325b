"""Tables with a row per sample and gate, as R and Python packages export them, spread to a row per sample."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from vopo.errors import InputError, listed
from vopo.project.grid import MOST_CELLS, MOST_TITLE_ROWS, Grid, name_key
from vopo.project.numbers import is_missing, is_number
from vopo.tables.denominators import PARENT_COUNT
from vopo.tables.layout import SAMPLE_HEADER, Layout, SampleFinder, aligned_rows, is_row_numbers
from vopo.tables.scales import header_scale, is_total

_MOST_COLUMNS = 500
# Headers, as `name_key` spells them. Of those for the gate, the first that is found wins.
_GATE_HEADERS = (
    r"(cell|gated?)?(population|pop|gate|node|subset|subpopulation)s?(name|label|id)?|alias",
    r"cell(type|s)|(meta)?cluster(name|id)?|phenotype|(population|gate|full)?path",
    r"variable|feature|name|key",
)
_PATH_HEADER = re.compile(r"(population|gate|full)?path")
_PARENT_HEADER = re.compile(r"parent(population|pop|gate|node)?(name|path)?")
_STATISTIC_HEADER = re.compile(r"stat(istic)?s?(name|type)?|measure(ment)?|metric|marker|channel|parameter|variable")
_VALUE_HEADER = re.compile(r"values?|results?")
_COUNT = "Count"
_EVENTS = r"(n|#|number)?(of)?((event|cell)?counts?|events?|cells?)|n|#"
_COUNT_HEADER = re.compile(rf"(pop|population|gate|opencyto)?({_EVENTS})")
_PARENT_COUNT_HEADER = re.compile(rf"parent({_EVENTS})|({_EVENTS})(of|in)?parent")

Cells = dict[tuple[str, str], str]
"""One statistic's texts, by sample and gate."""


@dataclass(frozen=True)
class _Rows:
    """The rows below the header, by column."""

    columns: dict[str, list[str]]
    lines: list[int]
    sample_header: str
    gate_header: str

    @property
    def samples(self) -> list[str]:
        return self.columns[self.sample_header]

    def headed(self, pattern: re.Pattern[str]) -> list[str]:
        others = (header for header in self.columns if header not in (self.sample_header, self.gate_header))
        return [header for header in others if pattern.fullmatch(name_key(header))]


def spread_long_table(path: Path, grid: Grid, sample_of: SampleFinder | None, *, want_counts: bool) -> Layout | None:
    """None unless the table has a row per sample and gate. `want_counts` prefers its counts to its percentages."""
    rows = _find_rows(grid, sample_of)
    if rows is None:
        return None
    gates, parents = _gates_and_parents(rows)
    names = list(dict.fromkeys(rows.samples))
    per_sample = _per_sample_columns(rows)
    statistics = _statistics(path, rows, gates, per_sample)
    chosen = _choose_statistics(list(statistics), want_counts=want_counts)
    if len(names) * len(parents) * len(chosen) > MOST_CELLS:
        raise InputError(f"{path} has {len(names)} samples and {len(parents)} gates, which is too many to analyse.")

    def spread(cells: Cells) -> dict[str, list[str]]:
        present = dict.fromkeys(gate for _, gate in cells)
        return {gate: [cells.get((name, gate), "") for name in names] for gate in present}

    by_gate = {statistic: spread(statistics[statistic]) for statistic in chosen}
    parent_counts = by_gate.pop(PARENT_COUNT, {})
    columns = {_header(gate, statistic): cells for statistic in by_gate for gate, cells in by_gate[statistic].items()}
    denominators = _add_denominators(columns, list(by_gate.get(_COUNT, {})), parents, parent_counts)
    notes = ["It has a row per sample and gate."]
    if unused := [statistic for statistic in statistics if statistic not in chosen]:
        notes.append(f"Not variables, as they say the same of each gate in another way: {listed(unused)}.")
    first_lines = dict(zip(reversed(rows.samples), reversed(rows.lines), strict=True))
    return Layout(
        names=names,
        places=[first_lines[name] for name in names],
        name_header=rows.sample_header,
        columns={header: [cells.get(name, "") for name in names] for header, cells in per_sample.items()} | columns,
        separator=grid.separator,
        notes=notes,
        parents=denominators,
        is_long=True,
    )


def _find_rows(grid: Grid, sample_of: SampleFinder | None) -> _Rows | None:
    lines = aligned_rows(grid)
    if len(lines[0]) > _MOST_COLUMNS:
        return None
    for start, header in enumerate(lines[:MOST_TITLE_ROWS]):
        if sum(map(bool, header)) >= 3 and _gate_headers(header) and not any(map(is_number, header)):
            body = {
                number: line
                for number, line in zip(grid.lines[start + 1 :], lines[start + 1 :], strict=True)
                if line != header
            }
            if rows := _as_long(header, body, sample_of):
                return rows
    return None


def _gate_headers(headers: list[str]) -> list[str]:
    return [header for pattern in _GATE_HEADERS for header in headers if re.fullmatch(pattern, name_key(header))]


def _as_long(header: list[str], body: dict[int, list[str]], sample_of: SampleFinder | None) -> _Rows | None:
    """Samples must recur, and gates too unless there is one sample. A wide table may have a column `population`."""
    columns = {title: [line[place] for line in body.values()] for place, title in enumerate(header)}
    sample_header = _sample_header(columns, sample_of)
    if sample_header is None:
        return None
    samples = columns[sample_header]
    if 2 * len(set(samples)) > len(samples) + 1:
        return None
    for gate_header in _gate_headers(header):
        gates = columns[gate_header]
        pairs = set(zip(samples, gates, strict=True))
        is_of_one = len(set(samples)) == 1 < len(pairs)
        if is_of_one or len(pairs) > max(len(set(samples)), len(set(gates))):
            kept = [row for row, (sample, gate) in enumerate(zip(samples, gates, strict=True)) if sample and gate]
            lines = list(body)
            return _Rows(
                columns={
                    title: [cells[row] for row in kept]
                    for title, cells in columns.items()
                    if title == sample_header or (title and not is_row_numbers(cells))
                },
                lines=[lines[row] for row in kept],
                sample_header=sample_header,
                gate_header=gate_header,
            )
    return None


def _sample_header(columns: dict[str, list[str]], sample_of: SampleFinder | None) -> str | None:
    """The column that names most of the sheet's samples; without a sheet, the one headed as names."""

    def likeness(header: str) -> tuple[float, bool, bool, int]:
        cells = columns[header]
        distinct = set(cells)
        known = {cell for cell in distinct if sample_of and sample_of(cell)}
        matches = len(known) * sum(cell in known for cell in cells) / max(len(cells), 1)
        headed = bool(SAMPLE_HEADER.fullmatch(name_key(header)))
        return matches, headed, name_key(header) != "name", len(distinct)

    candidates = [header for header, cells in columns.items() if header or not is_row_numbers(cells)]
    best = max(candidates, key=likeness)
    matches, headed, *_ = likeness(best)
    if matches or headed:
        return best
    # The first column may be headed `mouse` or `patient`.
    first = candidates[0]
    return None if _gate_headers([first]) else first


def _gates_and_parents(rows: _Rows) -> tuple[list[str], dict[str, str]]:
    """Each row's gate, and each gate's parent or an empty text. Gates that share a name get their parents' too."""
    names = rows.columns[rows.gate_header]
    paths = [rows.columns[header] for header in rows.headed(_PATH_HEADER)]
    stated = [
        rows.columns[header] for header in rows.headed(_PARENT_HEADER) if not _holds_numbers(rows.columns[header])
    ]
    if paths:
        names = [_full_path(ancestors, name) for ancestors, name in zip(paths[0], names, strict=True)]
    names = [name.strip("/") or name for name in names]
    if paths or not stated:
        return names, _parents_by_path(list(dict.fromkeys(names)))
    parent_names = ["" if is_missing(parent) else parent.strip("/") for parent in stated[0]]
    homes = Counter((sample, name) for sample, name, _ in set(zip(rows.samples, names, parent_names, strict=True)))
    shared = {name for (_, name), count in homes.items() if count > 1}
    gates = [
        f"{parent}/{name}" if parent and name in shared else name
        for name, parent in zip(names, parent_names, strict=True)
    ]
    parents = dict(zip(gates, parent_names, strict=True))
    by_last_part = defaultdict(list)
    for gate in parents:
        by_last_part[gate.rpartition("/")[2]].append(gate)
    for gate, parent in parents.items():  # one column may hold whole paths, and the other only their ends
        namesakes = by_last_part[parent.rpartition("/")[2]]
        if parent not in parents and len(namesakes) == 1 and namesakes != [gate]:
            parents[gate] = namesakes[0]
    return gates, parents


def _full_path(path: str, name: str) -> str:
    """A path may end with the gate or before it, and may be a Python tuple: `('root', 'Live')`."""
    parts = re.findall(r"'([^']*)'", path) if path.startswith("(") else re.split(r"/| > ", path)
    joined = "/".join(part for part in parts if part)
    return joined if f"/{joined}".endswith(f"/{name.strip('/')}") else f"{joined}/{name}"


def _parents_by_path(gates: list[str]) -> dict[str, str]:
    """The nearest gate above that the table has, or else its row for all events."""
    known = set(gates)
    root = next((gate for gate in gates if is_total(gate)), "")
    parents = {}
    for gate in gates:
        parent = gate.rpartition("/")[0]
        while parent and parent not in known:
            parent = parent.rpartition("/")[0]
        parents[gate] = "" if gate == root else parent or root
    return parents


def _per_sample_columns(rows: _Rows) -> dict[str, dict[str, str]]:
    """The columns that say one thing of each sample, such as its outcome, by sample."""
    reserved = {rows.sample_header, rows.gate_header}
    for pattern in (_PARENT_HEADER, _PATH_HEADER, _PARENT_COUNT_HEADER, _STATISTIC_HEADER):
        reserved.update(rows.headed(pattern))
    return {
        header: {sample: cell for sample, cell in zip(rows.samples, cells, strict=True) if cell}
        for header, cells in rows.columns.items()
        if header not in reserved and _is_fixed_by(rows.samples, cells)
    }


def _statistics(path: Path, rows: _Rows, gates: list[str], per_sample: dict[str, dict[str, str]]) -> dict[str, Cells]:
    """A statistic is a column of numbers, or a value of a column such as `statistic` or `marker`."""
    qualifiers = [header for header in rows.headed(_STATISTIC_HEADER) if not _holds_numbers(rows.columns[header])]
    labels = [
        " ".join(cell for header in qualifiers if not is_missing(cell := rows.columns[header][row]))
        for row in range(len(gates))
    ]
    _check_once_each(path, rows, list(zip(rows.samples, gates, labels, strict=True)))
    statistics: dict[str, Cells] = defaultdict(dict)
    is_of_several = len(set(rows.samples)) > 1
    for header, cells in rows.columns.items():
        if header in (rows.sample_header, rows.gate_header) or header in per_sample or not _holds_numbers(cells):
            continue
        if is_of_several and _is_fixed_by(gates, cells) and _statistic_name(header) not in (_COUNT, PARENT_COUNT):
            continue  # such as a gate's depth
        unit = "" if _VALUE_HEADER.fullmatch(name_key(header)) else header
        names = {label: _statistic_name(f"{label} {unit}".strip()) for label in set(labels)}
        for sample, gate, label, cell in zip(rows.samples, gates, labels, cells, strict=True):
            statistics[names[label]].setdefault((sample, gate), cell)
    return statistics


def _check_once_each(path: Path, rows: _Rows, keys: list[tuple[str, str, str]]) -> None:
    first_rows: dict[tuple[str, str, str], int] = {}
    for row, key in enumerate(keys):
        first = first_rows.setdefault(key, row)
        if first == row:
            continue
        if differing := [header for header, cells in rows.columns.items() if cells[row] != cells[first]]:
            raise InputError(
                f"{path}, rows {rows.lines[first]} and {rows.lines[row]}: the sample {key[0]} has the gate {key[1]} "
                f"twice, with another {listed(differing)}.\nIf these are two samples, give each its own "
                f"{rows.sample_header or 'name'}. If they are two gates, export the gates' whole paths."
            )


def _statistic_name(header: str) -> str:
    key = name_key(header)
    if _PARENT_COUNT_HEADER.fullmatch(key) or key == "parent":
        return PARENT_COUNT
    return _COUNT if _COUNT_HEADER.fullmatch(key) else header


def _choose_statistics(statistics: list[str], *, want_counts: bool) -> list[str]:
    """One measure of each gate's size, and all else that was measured in it."""
    shares = [name for name in statistics if header_scale(name) in ("percent", "fraction", "share")]
    counts = [name for name in statistics if name in (_COUNT, PARENT_COUNT) or header_scale(name) == "count"]
    others = [name for name in statistics if name not in shares + counts]
    if _COUNT in counts and PARENT_COUNT in counts:
        return [_COUNT, PARENT_COUNT, *others]
    if _COUNT in counts and (want_counts or not shares):
        return [_COUNT, *others]
    # openCyto's ParentFrequency is the parent's own share of all events.
    of_parent = [name for name in shares if re.search(r"(?<!grand)parent\W*$|relative", name.casefold())]
    sizes = of_parent or shares or [name for name in counts if name != PARENT_COUNT]
    return [*sizes[:1], *others]


def _add_denominators(
    columns: dict[str, list[str]], counted: list[str], parents: dict[str, str], parent_counts: dict[str, list[str]]
) -> dict[str, str]:
    """The column that each gate's count is out of. A parent's count that has no column yet is given one."""
    denominators = {}
    for gate in counted:
        header = _header(parents[gate], _COUNT)
        stated = parent_counts.get(gate, [])
        is_stated = not all(map(is_missing, stated))
        if is_stated and (not parents[gate] or columns.setdefault(header, stated) != stated):
            header = _header(gate, PARENT_COUNT)
            columns[header] = stated
        if header in columns and header != _header(gate, _COUNT):  # the root may be listed as its own parent
            denominators[_header(gate, _COUNT)] = header
    return denominators


def _header(gate: str, statistic: str) -> str:
    return f"{gate} | {statistic}" if statistic else gate


def _is_fixed_by(keys: list[str], cells: list[str]) -> bool:
    pairs = {(key, cell) for key, cell in zip(keys, cells, strict=True) if cell}
    return len(pairs) == len({key for key, _ in pairs})


def _holds_numbers(cells: list[str]) -> bool:
    texts = {cell for cell in set(cells) if not is_missing(cell)}
    return 2 * sum(map(is_number, texts)) > len(texts)
