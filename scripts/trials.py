from pathlib import Path

from vopo.evaluation.comparison import run_trials
from vopo.features.matrices import Features
from vopo.files import load, write_json
from vopo.job import Settings, run_job
from vopo.project.design import Design


def main(settings: Settings, analysis_settings: Settings, cohort: Settings, features: Path, scores: Path) -> None:
    design = Design(**analysis_settings["design"])
    found = run_trials(load(features, Features), cohort["samples"], design, **settings["trial"])
    write_json(scores, {"way": settings["label"], "scores": found})


run_job(main)
