from pathlib import Path

from vopo.evaluation.findings import Summary
from vopo.evaluation.outlook import calibration_chart, study_chart
from vopo.evaluation.tables import prediction_table
from vopo.files import load
from vopo.model.calibration import Calibrated
from vopo.outcomes.charts import Evidence
from vopo.outcomes.classes import Classes
from vopo.outcomes.predictions import Predictions
from vopo.project.design import Design
from vopo.records import load_record, save_record


def main(validation: Path, summary: Path, calibrated: Path | None, design: Design, seed: int, evidence: Path) -> None:
    predictions = load(validation, Predictions)
    table = prediction_table(design, predictions)
    found = load_record(summary, Summary)
    charts = design.outcomes.portrayal().charts(table, predictions.pooled(), found.score, seed=seed)
    outlook = []
    if calibrated and isinstance(design.outcomes, Classes):
        outlook.append(
            calibration_chart(design.outcomes, predictions.pooled(), load(calibrated, Calibrated).probabilities)
        )
    if study := study_chart(design.outcomes, found):
        outlook.append(study)
    save_record(evidence, Evidence(table, charts, outlook))
