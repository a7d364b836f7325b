from pathlib import Path

from vopo.evaluation.permutation import PermutationChunk
from vopo.evaluation.summary import conclude_tests, permutation_table, prediction_table, summarise
from vopo.evaluation.validation import Validation
from vopo.files import load, read_json, write_json, write_table
from vopo.job import Settings, run_job
from vopo.project.design import Design


def main(
    settings: Settings,
    validation: Path,
    baselines: Settings,
    chunks: list[Path],
    holdout: Path | None,
    methods: Path | None,
    summary: Path,
    predictions: Path,
    permutations: Path,
) -> None:
    design, validated = Design(**settings["design"]), load(validation, Validation)
    tests = conclude_tests(design, [load(path, PermutationChunk) for path in chunks])
    optional = {name: read_json(path) for name, path in {"holdout": holdout, "methods": methods}.items() if path}
    write_json(
        summary, summarise(design, validated, tests) | {"baselines": baselines, "notes": settings["notes"]} | optional
    )
    write_table(predictions, prediction_table(design, validated))
    write_table(permutations, permutation_table(tests))


run_job(main)
