"""Each sample's batch: from a named column, or else from the files themselves."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from vopo.project.design import Design
from vopo.project.sheet import Sheet


def is_batch_like(levels: Sequence[str]) -> bool:
    """Most samples have a level, there is more than one, and most levels hold several samples."""
    sizes = Counter(filter(None, levels))
    several = sum(size > 1 for size in sizes.values())
    return 2 * sizes.total() > len(levels) and len(sizes) > 1 and 2 * several > len(sizes)


def with_batches(design: Design, name: str, level_of: Mapping[str, str]) -> Design:
    """A change from baseline carries the batch effects of both its samples, so its batch is the pair."""
    batches = [level_of[sample] for sample in design.samples]
    for row, baseline in enumerate(design.baselines):
        if level_of[baseline] != batches[row]:
            batches[row] = f"{level_of[baseline]} to {batches[row]}"
    return replace(design, batch_columns=design.batch_columns | {name: batches})


def with_named_batches(design: Design, sheet: Sheet, names: Iterable[str]) -> Design:
    for column in map(sheet.column, names):
        level_of = {sample: label or "(blank)" for sample, label in sheet.labels(column).items()}
        design = with_batches(design, column, level_of)
    return design


def is_shared(design: Design, level_of: Mapping[str, str]) -> bool:
    """A subject's samples of one outcome count once: a day per subject is no batch, and the splits allow for it."""
    for samples in filter(None, (design.samples, design.baselines)):
        levels = [level_of[sample] for sample in samples]
        units = set(zip(levels, design.subjects, design.outcomes.labels, strict=True))
        if is_batch_like([level for level, _, _ in units]):
            return True
    return False
