from pathlib import Path

from vopo.evaluation.comparison import tabulate_trials
from vopo.figures.comparison import draw_comparison
from vopo.files import atomically, write_table
from vopo.job import Settings, run_job
from vopo.outcomes.outcomes import Outcomes
from vopo.project.design import Design


def main(settings: Settings, trials: list[Settings], folder: Path) -> None:
    metric = Outcomes.of(Design(**settings["design"])).metric
    scores = {each["way"]: each["scores"] for each in trials}
    every_trial, summary = tabulate_trials(scores, metric)
    with atomically(folder) as partial:
        write_table(partial / "trials.tsv", every_trial)
        draw_comparison(partial, scores, summary, metric)


run_job(main)
