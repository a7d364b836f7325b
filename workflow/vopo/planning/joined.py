"""The check of an analysis whose rows are joined from several files."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace

from vopo.errors import InputError, listed
from vopo.planning.minimum import REASON, check_enough_are_left
from vopo.project.analysis import design_analysis, design_holdout
from vopo.project.config import Settings
from vopo.project.design import Design
from vopo.project.joined_design import design_part, for_rows, join_for_analysis, merge_parts, with_rows
from vopo.project.joining import JoinedFiles, Joining, PartFiles, combined_labels
from vopo.project.parts import Part
from vopo.project.sheet import Sheet
from vopo.project.subjects import check_one_side
from vopo.project.summary import counted


@dataclass(frozen=True)
class JoinedAnalysis:
    design: Design
    parts: list[Part]
    files: dict[str, PartFiles]
    """Of each part, for every row: those that are held out or have no outcome too."""
    holdout: Design | None
    held_rows: list[str]
    notes: list[str]


def design_joined(
    sheet: Sheet,
    joining: Joining,
    settings: Settings,
    holdout: Collection[str],
    too_small: Mapping[str, int],
    complete: Callable[[Part], Part],
) -> JoinedAnalysis:
    """`complete` checks a part as an analysis of its files alone is checked, and adds what they say of themselves."""
    joined = join_for_analysis(sheet, joining, settings)
    held = _held_rows(sheet, joining, joined, set(holdout))
    large = {label: files.without(too_small) for label, files in joined.parts.items()}
    design = _with_cells(design_analysis(joined.sheet, for_rows(settings), held), joined.parts, large, too_small)
    check_enough_are_left(design)

    every_part = [design_part(label, files, design, sheet, settings["batch"]) for label, files in large.items()]
    parts = [complete(part) for part in every_part if _can_be_learnt(part.design)]
    if not parts:
        raise InputError(
            f"{sheet.path}: too few subjects to split in any of {listed(large)}.\n"
            "Check that `join` names what varies within a specimen, and has a few values that specimens share."
        )
    files = {part.label: large[part.label] for part in parts}
    design = replace(with_rows(design, _rows(files), "no source that can be used"), too_small=design.too_small)
    notes = [_describe_unused(part, design) for part in every_part if part.label not in files]

    scored = design_holdout(joined.sheet, for_rows(settings), held, design)
    scored = scored and _with_cells(scored, {label: joined.parts[label] for label in files}, files, too_small)
    return JoinedAnalysis(
        design=merge_parts(design, parts),
        parts=parts,
        files=files,
        holdout=scored if scored and scored.samples else None,
        held_rows=sorted(_rows(files).intersection(held)),
        notes=notes,
    )


def _held_rows(sheet: Sheet, joining: Joining, joined: JoinedFiles, holdout: set[str]) -> list[str]:
    check_one_side(sheet, combined_labels(sheet, [joining.subject] if joining.subject else joining.specimen), holdout)
    return [row for row, samples in joined.members.items() if not holdout.isdisjoint(samples)]


def _rows(parts: Mapping[str, PartFiles]) -> set[str]:
    return {row for files in parts.values() for row in files.files}


def _with_cells(
    design: Design, parts: Mapping[str, PartFiles], large: Mapping[str, PartFiles], too_small: Mapping[str, int]
) -> Design:
    """A row stays as long as one of its files does."""
    own = [files.of_rows(set(design.samples)) for files in parts.values()]
    used = {sample for files in own for sample in (*files.files.values(), *files.baselines.values())}
    design = with_rows(with_rows(design, _rows(parts), "no baseline sample"), _rows(large), REASON)
    return replace(design, too_small={sample: too_small[sample] for sample in sorted(used) if sample in too_small})


def _can_be_learnt(design: Design) -> bool:
    return bool(design.samples) and design.outcomes.can_be_scored() and not design.outcomes.shortage()


def _describe_unused(part: Part, design: Design) -> str:
    sizes = part.design.outcomes.class_sizes()
    classes = f" ({listed(f'{count} {name}' for name, count in sizes.items())})" if sizes else ""
    return (
        f"{part.label} is not used to predict {design.outcome}: it was measured in "
        f"{counted(len(part.rows), 'specimen')}{classes}, too few to learn from."
    )
