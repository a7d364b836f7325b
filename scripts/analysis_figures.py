from pathlib import Path

import pandas as pd

from vopo.evaluation.curves import roc_curves
from vopo.evaluation.summary import prediction_table
from vopo.evaluation.validation import Validation
from vopo.figures import evidence
from vopo.figures.populations import draw_analysis_populations
from vopo.figures.quality import draw_sample_map
from vopo.files import atomically, load, read_json
from vopo.job import Settings, run_job
from vopo.outcomes.outcomes import Outcomes
from vopo.populations.quality import Quality
from vopo.populations.records import Atlas, Differences, Differentiation, Gates, Populations
from vopo.project.design import Design


def main(
    settings: Settings,
    summary: Settings,
    validation: Path,
    permutations: Path,
    cohort: Path | None,
    quality: Path | None,
    populations: Path | None,
    names: Path | None,
    gates: Path | None,
    atlas: Path | None,
    differences: Path | None,
    differentiation: Path | None,
    folder: Path,
) -> None:
    design, validated = Design(**settings["design"]), load(validation, Validation)
    predictions = prediction_table(design, validated)
    with atomically(folder) as partial:
        if design.classes:
            curves = roc_curves(Outcomes.of(design), validated.pooled(), seed=settings["seed"])
            evidence.draw_roc(partial, design, summary, curves)
            evidence.draw_probabilities(partial, design, predictions)
        else:
            evidence.draw_predicted_against_observed(partial, design, summary, predictions)
        if summary["verdict"]:
            evidence.draw_permutations(partial, summary, pd.read_csv(permutations, sep="\t"))
        evidence.draw_baselines(partial, design, summary)
        if cohort and quality:
            draw_sample_map(partial, load(quality, Quality), read_json(cohort)["samples"], design)
        if populations and names and gates and atlas and differences and differentiation:
            found = load(populations, Populations), read_json(names)["names"], load(gates, Gates), load(atlas, Atlas)
            compared = load(differences, Differences), load(differentiation, Differentiation)
            draw_analysis_populations(partial, design, *found, *compared)


run_job(main)
