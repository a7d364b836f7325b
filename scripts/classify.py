from pathlib import Path

from vopo.evaluation.baselines import compare_with_baselines
from vopo.files import save, write_json
from vopo.job import Settings, run_job
from vopo.planning.analysis import open_analysis


def main(settings: Settings, variables: Path, validation: Path, baselines: Path) -> None:
    analysis = open_analysis(settings, variables)
    validated = analysis.validate()
    save(validation, validated)
    write_json(
        baselines, compare_with_baselines(analysis.design, analysis.variables.cells, validated, seed=analysis.seed)
    )


run_job(main)
