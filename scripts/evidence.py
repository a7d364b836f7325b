from pathlib import Path

from vopo.evaluation.findings import Summary
from vopo.evaluation.tables import prediction_table
from vopo.files import load
from vopo.outcomes.charts import Evidence
from vopo.outcomes.predictions import Predictions
from vopo.project.design import Design
from vopo.records import load_record, save_record


def main(validation: Path, summary: Path, design: Design, seed: int, evidence: Path) -> None:
    predictions = load(validation, Predictions)
    table = prediction_table(design, predictions)
    score = load_record(summary, Summary).score
    charts = design.outcomes.portrayal().charts(table, predictions.pooled(), score, seed=seed)
    save_record(evidence, Evidence(table, charts))
