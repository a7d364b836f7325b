from pathlib import Path

from vopo.correction.findings import BatchEffects
from vopo.evaluation.equal_cells import EqualCells
from vopo.evaluation.findings import HoldoutSummary, MethodScores, SourceScores
from vopo.evaluation.null_models import NullModels
from vopo.evaluation.significance import PermutationChunk
from vopo.evaluation.summary import summarise
from vopo.files import load
from vopo.outcomes.predictions import Predictions
from vopo.populations.quality import Quality
from vopo.project.design import Design
from vopo.records import load_record, save_record


def main(
    validation: Path,
    null_models: Path,
    permutations: list[Path],
    equal: Path | None,
    batch_effects: list[Path],
    qualities: list[Path],
    holdout: Path | None,
    methods: Path | None,
    sources: Path | None,
    design: Design,
    parts: list[Design],
    tables: list[str],
    uncorrected: list[str],
    notes: list[str],
    seed: int,
    summary: Path,
) -> None:
    outlying = {sample: None for path in qualities for sample in load(path, Quality).outlying_samples}
    files = {sample for part in parts for sample in part.used_samples}
    found = summarise(
        design,
        load(validation, Predictions),
        [load(path, PermutationChunk) for path in permutations],
        load(null_models, NullModels),
        seed=seed,
        equal=load(equal, EqualCells) if equal else None,
        holdout=load_record(holdout, HoldoutSummary) if holdout else None,
        methods=load_record(methods, MethodScores) if methods else None,
        sources=load_record(sources, SourceScores) if sources else None,
        tables=tables,
        parts=parts,
        batch_effects=[effect for path in batch_effects for effect in load_record(path, BatchEffects).effects],
        uncorrected=uncorrected,
        outliers=[sample for sample in outlying if sample in files],
        notes=notes,
    )
    save_record(summary, found)
