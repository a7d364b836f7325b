"""Gated tables through the whole workflow, with 500 bootstraps of all five methods."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import yaml
from scipy.special import expit

from benchmarks.kernels import Row
from benchmarks.penalised import simulate_table
from benchmarks.projects import run
from vopo.files import write_table, write_text


def measure(real_counts: Path | None) -> list[Row]:
    """`real_counts` is a folder with counts.csv, whose column `total` is the denominator, and samples.tsv."""
    values, classes = simulate_table(35, 86)
    table = pd.DataFrame(100 * expit(values - 2)).add_prefix("% gate ")
    table.insert(0, "sample", [f"s{row}" for row in range(len(table))])
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "gates.tsv")
        write_table(path, table.assign(group=classes))
        rows = [time_project("Simulated, 35 x 86", 120, {"table": str(path), "outcome": "group"})]
    if real_counts:
        analysis = {"table": str(real_counts.resolve() / "counts.csv"), "denominator": "total", "outcome": "diagnosis"}
        rows.append(time_project(real_counts.name, 900, analysis, samples=str(real_counts.resolve() / "samples.tsv")))
    return rows


def time_project(name: str, target: int, analysis: dict[str, str], **config: str) -> Row:
    with TemporaryDirectory() as scratch:
        write_text(Path(scratch, "config/config.yaml"), yaml.safe_dump({**config, "analyses": {"gates": analysis}}))
        return {"table": name, "whole run, s": run(Path(scratch)).seconds, "target, s": target}
