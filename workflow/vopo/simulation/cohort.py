"""A simulated cohort as the files that a lab would hold: FCS files, a sheet, a panel and a gated table."""

from array import array
from pathlib import Path

import flowio
import numpy as np
import pandas as pd

from vopo.arrays import Mask, Matrix, random_stream
from vopo.files import atomically, write_table
from vopo.project.panel import Marker, write_panel
from vopo.simulation.blood import COFACTOR, MARKERS, STATE_MARKERS, Scenario, simulate_sample

_METALS = "Pr141 Nd142 Nd143 Nd144 Nd145 Nd146 Sm147 Nd148 Sm149 Nd150 Eu151 Sm152 Eu153 Sm154 Gd155 Gd156 Gd158 Tb159 \
Gd160 Dy161 Dy162 Dy163 Dy164 Ho165 Er166 Er167 Er168 Tm169 Er170 Yb171 Yb172 Yb173 Yb174 Lu175 Yb176"
_GATES = [
    "CD3+",
    "CD3+/CD4+",
    "CD3+/CD4+/CD45RA+",
    "CD3+/CD4+/CD25+",
    "CD3+/CD8+",
    "CD3+/CD8+/CD45RA-",
    "CD3+/CD8+/CD45RA-/HLA-DR+",
    "CD3+/CD8+/CD45RA-/CD27+",
    "CD3-/CD19+",
    "CD3-/CD19+/CD27+",
    "CD3-/CD56+",
    "CD3-/CD56+/CD16-",
    "CD3-/CD14+",
    "CD3-/CD11c+/CD16+",
    "CD3-/CD123+",
]
_POSITIVE = 1.8


def write_cohort(folder: Path, scenario: Scenario) -> None:
    """Write FOLDER/fcs, samples.tsv, panel.tsv and gates.csv, or nothing."""
    channels = [f"{metal}Di" for metal in _METALS.split()[: len(scenario.markers)]]
    sheet, gated = [], {}
    with atomically(folder) as partial:
        (partial / "fcs").mkdir(parents=True)
        for subject in range(scenario.subjects):
            for visit in range(scenario.visits):
                sheet.append(_sheet_row(scenario, subject, visit))
                cells, _ = simulate_sample(scenario, subject, visit)
                gated[f"{sheet[-1]['sample']}.fcs"] = _gate(cells[:50_000])
                write_fcs(partial / sheet[-1]["file"], np.sinh(cells) * COFACTOR, channels, scenario.markers)
        write_table(partial / "samples.tsv", pd.DataFrame(sheet))
        pd.DataFrame(gated).T.to_csv(partial / "gates.csv", float_format="%.3g")
        roles = ["state" if marker in STATE_MARKERS else "type" for marker in scenario.markers]
        write_panel(
            partial / "panel.tsv", [Marker(*row) for row in zip(channels, scenario.markers, roles, strict=True)]
        )


def write_fcs(path: Path, events: Matrix, channels: list[str], markers: list[str]) -> None:
    with path.open("wb") as stream:
        values = array("f", events.astype(np.float32).tobytes())
        flowio.create_fcs(stream, values, channels, markers, {"cyt": "simulated"})


def _sheet_row(scenario: Scenario, subject: int, visit: int) -> dict[str, str]:
    random, patient = random_stream(scenario.seed, "simulated patient", subject), f"P{subject + 1:02}"
    sample = patient if scenario.visits == 1 else f"{patient}_v{visit + 1}"
    return {
        "sample": sample,
        "file": f"fcs/{sample}.fcs",
        "subject": patient,
        "visit": f"v{visit + 1}",
        "response": "responder" if scenario.is_case(subject) else "non-responder",
        "run": f"run{subject // 2 % 3 + 1}",
        "age": str(random.integers(30, 80)),
        "sex": str(random.choice(["female", "male"])),
    }


def _gate(cells: Matrix) -> dict[str, float]:
    """Percentages of the parent gate, headed as FlowJo heads them."""

    def inside(steps: list[str]) -> Mask:
        passed = [(cells[:, MARKERS.index(step[:-1])] > _POSITIVE) == step.endswith("+") for step in steps]
        return np.all([np.ones(len(cells), dtype=bool), *passed], axis=0)

    return {
        f"Live/{gate} | Freq. of Parent (%)": 100 * int(inside(steps).sum()) / max(int(inside(steps[:-1]).sum()), 1)
        for gate, steps in ((gate, gate.split("/")) for gate in _GATES)
    }
