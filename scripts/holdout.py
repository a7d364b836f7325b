from pathlib import Path

from vopo.clustering.centers import SampleCenters
from vopo.files import load, write_table
from vopo.model.holdout import answer_holdout, holdout_table, summarise_holdout
from vopo.model.model_file import load_model
from vopo.project.design import Design
from vopo.records import save_record


def main(
    model: Path,
    centers: list[Path],
    samples: list[str],
    design: Design,
    unlabelled: list[str],
    table: Path,
    summary: Path,
) -> None:
    saved = load_model(model)
    by_sample = {name: load(path, SampleCenters) for name, path in zip(samples, centers, strict=True)}
    answers = answer_holdout(saved, by_sample, design, unlabelled)
    write_table(table, holdout_table(saved, answers, design))
    save_record(summary, summarise_holdout(saved, answers, design))
