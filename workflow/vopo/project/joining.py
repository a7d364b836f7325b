"""Which of a sheet's files form one row: a specimen's tubes, and its files under the columns that are joined."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PureWindowsPath
from typing import Self

from vopo.errors import InputError, listed
from vopo.project.quoting import quoted_list
from vopo.project.sheet import Filter, Sheet, label_key
from vopo.project.tubes import read_tubes


@dataclass(frozen=True)
class Joining:
    """The texts are names of the sheet's columns."""

    subject: str
    """Empty where each specimen is its own subject."""
    specimen: list[str]
    tube: str
    """Empty for a single panel."""
    tubes: list[str]
    """The names of the project's tubes."""
    join: list[str]
    baseline: Filter
    as_measured: list[str] = field(default_factory=list)
    """The tubes that have no response to subtract a baseline from, such as one that was never stimulated."""

    def for_cohort(self, sheet: Sheet) -> Self:
        """Where the baseline is one of the files joined, a tube that has it alone, or never, is taken as measured."""
        joined = set(map(sheet.column, self.join))
        if not (self.tube and self.baseline and joined.issuperset(map(sheet.column, self.baseline))):
            return self
        baselines = set(sheet.matching(self.baseline, "baseline"))
        kinds = defaultdict(set)
        for sample, tube in read_tubes(sheet, self.tube, self.tubes).items():
            kinds[tube].add(sample in baselines)
        return replace(self, as_measured=[tube for tube in self.tubes if len(kinds[tube]) == 1])


@dataclass(frozen=True)
class PartFiles:
    tube: str
    files: dict[str, str]
    """The sample that each row has here."""
    baselines: dict[str, str]
    """Likewise, the sample that is subtracted from it. Empty if none is."""

    def of_rows(self, rows: Collection[str]) -> Self:
        files = {row: sample for row, sample in self.files.items() if row in rows}
        return replace(self, files=files, baselines={row: self.baselines[row] for row in files if self.baselines})

    def without(self, samples: Collection[str]) -> Self:
        """A row goes if its own sample is among them, or its baseline."""
        kept = {row for row, own in self.files.items() if own not in samples and self.baselines.get(row) not in samples}
        return self.of_rows(kept)


@dataclass(frozen=True)
class JoinedFiles:
    sheet: Sheet
    """A row per specimen."""
    members: dict[str, list[str]]
    """Each row's samples, whether or not they have the baseline that they need."""
    parts: dict[str, PartFiles]
    """By label: the tube, and the values of the columns that are joined."""


def join_files(sheet: Sheet, joining: Joining, samples: Collection[str]) -> JoinedFiles:
    """The rows that these samples form. Their baselines may be anywhere in the sheet."""
    tube_of = read_tubes(sheet, joining.tube, joining.tubes)
    needs_baseline = {
        sample for sample, tube in tube_of.items() if joining.baseline and tube not in joining.as_measured
    }
    baselines = needs_baseline.intersection(sheet.matching(joining.baseline, "baseline"))
    chosen = sorted(set(samples) - baselines)
    _check_no_blank(sheet, joining.specimen, chosen)
    row_of = combined_labels(sheet, joining.specimen)
    values = combined_labels(sheet, joining.join)
    label_of = {
        sample: _comma([tube_of[sample] if joining.tube else "", values[sample]]) or "(blank)" for sample in chosen
    }
    _check_one_file_a_place(sheet, joining, group_by(chosen, row_of), label_of)

    followers = [sample for sample in chosen if sample in needs_baseline]
    baseline_of = _match_baselines(sheet, joining, tube_of, followers, sorted(baselines))
    usable = [sample for sample in chosen if sample in baseline_of or sample not in needs_baseline]
    parts = {
        label: PartFiles(
            tube=tube_of[own[0]],
            files={row_of[sample]: sample for sample in own},
            baselines={row_of[sample]: baseline_of[sample] for sample in own if sample in baseline_of},
        )
        for label, own in group_by(usable, label_of).items()
    }
    in_order = sorted(parts, key=lambda label: (joining.tubes.index(parts[label].tube), label))
    members = group_by(chosen, row_of)
    return JoinedFiles(merged_sheet(sheet, members), members, {label: parts[label] for label in in_order})


def combined_labels(sheet: Sheet, columns: Sequence[str]) -> dict[str, str]:
    """Each sample's values in these columns, as one text."""
    labels = [sheet.labels(column) for column in columns]
    return {sample: _comma([each[sample] for each in labels]) for sample in sheet.samples}


def group_by(samples: Sequence[str], name_of: Mapping[str, str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for sample in samples:
        groups[name_of[sample]].append(sample)
    return dict(groups)


def merged_sheet(sheet: Sheet, members: Mapping[str, list[str]]) -> Sheet:
    """A row for each group of samples. A value need be typed for only one of them, and unlike ones are all kept."""
    columns = {
        name: {row: " + ".join(_distinct(texts, own)) for row, own in members.items()}
        for name, texts in sheet.columns.items()
        if name not in ("sample", "file")
    }
    lines = {row: min(sheet.lines[sample] for sample in own) for row, own in members.items()}
    return replace(sheet, columns={"sample": {row: row for row in members}} | columns, lines=lines)


def check_files_agree(sheet: Sheet, members: Mapping[str, list[str]], column: str) -> None:
    texts = sheet.columns[sheet.column(column)]
    if unlike := [row for row, own in members.items() if len(_distinct(texts, own)) > 1]:
        own = members[unlike[0]]
        others = f" So do those of {listed(unlike[1:])}." if unlike[1:] else ""
        raise InputError(
            f"{sheet.place(own)}: the files of the specimen {unlike[0]} form one row, but differ in "
            f"{sheet.column(column)} ({listed(_distinct(texts, own))}).{others}\n"
            "Correct it; or, if they are different specimens, add the column that says so to `specimen`."
        )


def _comma(texts: Sequence[str]) -> str:
    return ", ".join(filter(None, texts))


def _distinct(texts: Mapping[str, str], samples: Sequence[str]) -> list[str]:
    return sorted({label_key(texts[sample]): texts[sample] for sample in samples if texts[sample]}.values())


def _check_no_blank(sheet: Sheet, specimen: Sequence[str], samples: Sequence[str]) -> None:
    for column in map(sheet.column, specimen):
        if blank := [sample for sample in samples if not sheet.columns[column][sample]]:
            raise InputError(
                f"{sheet.place(blank)}: the {column} is blank, and it says which files are one specimen. Fill it in."
            )


def _check_one_file_a_place(
    sheet: Sheet, joining: Joining, members: Mapping[str, list[str]], label_of: Mapping[str, str]
) -> None:
    crowded = {
        (row, label): rivals
        for row, own in members.items()
        for label, rivals in group_by(own, label_of).items()
        if len(rivals) > 1
    }
    if not crowded:
        return
    (row, label), rivals = next(iter(crowded.items()))
    others = [" and ".join(_file_names(sheet, each)) for each in crowded.values()][1:]
    telling = columns_that_tell_apart(sheet, list(crowded.values()))[:1]
    column = telling[0] if telling else "COLUMN"
    raise InputError(
        f"{sheet.place(rivals)}: {' and '.join(_file_names(sheet, rivals[:6]))} are in one place: each is {label} "
        f"of the specimen {row}." + (f" So are {listed(others, 3)}." if others else "") + "\n"
        f"If they are different specimens, write `specimen: {quoted_list([*joining.specimen, column])}` at the top of "
        f"the config. If they belong in one row, write `join: {quoted_list([*joining.join, column])}` in the analysis. "
        "Otherwise leave one out."
    )


def columns_that_tell_apart(sheet: Sheet, groups: Sequence[list[str]]) -> list[str]:
    """Those in which no two samples of a group are alike, the one with the fewest values first."""
    labels = {name: sheet.labels(name) for name in sheet.columns if name not in ("sample", "file")}
    telling = [name for name in labels if all(len(group_by(group, labels[name])) == len(group) for group in groups)]
    return sorted(telling, key=lambda name: len(set(labels[name].values())))


def _file_names(sheet: Sheet, samples: Sequence[str]) -> list[str]:
    files = sheet.columns.get("file", {})
    names = []
    for sample in samples:
        name = PureWindowsPath(files.get(sample) or sample).name  # it splits at either slash
        names.append(name if name.startswith(sample) else f"{sample} ({name})")
    return names


def _match_baselines(
    sheet: Sheet, joining: Joining, tube_of: Mapping[str, str], followers: list[str], baselines: list[str]
) -> dict[str, str]:
    """A baseline is like its sample in all but what makes it a baseline: the same visit's unstimulated file, say."""
    if not followers:
        return {}
    named = set(map(sheet.column, joining.baseline))

    def places(columns: Sequence[str]) -> dict[str, str]:
        labels = combined_labels(sheet, [column for column in columns if sheet.column(column) not in named])
        return {sample: f"{tube_of[sample]}: {label}" for sample, label in labels.items()}

    def is_ever_shared(columns: Sequence[str]) -> bool:
        place_of = places(columns)
        return not {place_of[sample] for sample in baselines}.isdisjoint(place_of[sample] for sample in followers)

    shared = [*([joining.subject] if joining.subject else joining.specimen), *joining.join]
    if not is_ever_shared(shared):
        raise InputError(
            f"baseline: no subject in {sheet.path} has both a baseline sample and another of the same tube.\n"
            "Name the column that says whose sample each is with `subject`."
        )
    # a column that a baseline never shares with its sample, such as the day of the visit, is what makes it one
    shared += [column for column in joining.specimen if is_ever_shared([*shared, column])]
    place_of = places(shared)
    candidates = group_by(baselines, place_of)
    matched = {sample: candidates[place_of[sample]] for sample in followers if place_of[sample] in candidates}
    for sample, rivals in matched.items():
        if len(rivals) > 1:
            raise InputError(
                f"{sheet.place(rivals)}: {' and '.join(_file_names(sheet, rivals[:6]))} are in one place: each is the "
                f"baseline of {sample}.\nAdd the column that tells them apart to `specimen`, or to `baseline`."
            )
    return {sample: rivals[0] for sample, rivals in matched.items()}
