"""Small simulated projects, and ways to run them as a user would."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import yaml

from vopo.simulation.blood import Scenario
from vopo.simulation.cohort import write_cohort

BIN = Path(sys.executable).parent
REPOSITORY = Path(__file__).resolve().parents[1]
VERDICTS = "results/overview.tsv"
"""A target that stops short of the figures, which take most of a small run's time."""

SMALL = Scenario(subjects=14, cells=1500, planted_share=0.004, fold=10)
QUICK = {"splits": 20, "trees": 50, "permutations": 99}
CONFIG = {
    "samples": "data/samples.tsv",
    "panel": "data/panel.tsv",
    "clustering": {"centers": 150},
    "metaclustering": {"solutions": 4, "clusters": 20},
    "atlas": {"method": "pca", "cells": 1500},
    "analyses": {"response": {"outcome": "response", "keep": 16, **QUICK}},
}
ODD_SAMPLES = {"P01": "=A1", "P02": "</script><b>", "P03": "$x$ {a,b}/c", "P04": "患者 αβ"}
ODD_CLASSES = {"responder": "<b>R$1$", "non-responder": "无 & no"}


def make_project(folder, scenario=SMALL, **config):
    write_cohort(folder / "data", scenario)
    (folder / "config").mkdir()
    write_config(folder, CONFIG | config)
    return folder


def make_project_with_odd_names(folder):
    """Two analyses, of cells and of gates, with names that would break a page, a plot, a command or a spreadsheet."""
    question = {"outcome": "response", "positive": ODD_CLASSES["responder"], **QUICK}
    analyses = {
        "response": question | {"keep": 16, "batch": "run", "covariates": ["age", "sex"]},
        "response_by_gates": question | {"table": "data/gates.csv", "bootstraps": 10},
    }
    make_project(folder, analyses=analyses)
    (folder / "data/fcs/P05.fcs").rename(folder / "data/fcs/P05 {$HOME}'s.fcs")
    edit_text(folder / "data/gates.csv", "P05.fcs", "P05")
    edit_text(folder / "data/panel.tsv", "\tCD27\t", "\t$CD27$ <γ>\t")
    renamed = ODD_SAMPLES | ODD_CLASSES | {"fcs/P05.fcs": "fcs/P05 {$HOME}'s.fcs"}
    edit_sheet(folder, lambda rows: [{key: renamed.get(text, text) for key, text in row.items()} for row in rows])
    return folder


def write_config(folder, config):
    (folder / "config/config.yaml").write_text(yaml.safe_dump(config, sort_keys=False), encoding="utf-8")


def edit_config(folder, edit):
    config = yaml.safe_load((folder / "config/config.yaml").read_text(encoding="utf-8"))
    edit(config)
    write_config(folder, config)


def edit_text(path, old, new):
    text = path.read_text(encoding="utf-8-sig")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def edit_sheet(folder, edit):
    rows = edit(read_rows(folder / "data/samples.tsv"))
    with (folder / "data/samples.tsv").open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, rows[0], delimiter="\t")
        writer.writeheader()
        writer.writerows(rows)


def vopo(*arguments, succeeds=True, env=None, **options):
    """Run the command, and return all that it printed."""
    done = subprocess.run(
        [BIN / "vopo", *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env=os.environ | (env or {}),
        **options,
    )
    assert (done.returncode == 0) == succeeds, done.stdout
    assert "Traceback" not in done.stdout, done.stdout
    return done.stdout


def start_until(folder, log, *arguments, **options):
    """Start a run, and return it once a job has opened a log that matches, or it has ended."""
    shutil.rmtree(folder / "logs", ignore_errors=True)
    quietly = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    run = subprocess.Popen([BIN / "vopo", "run", folder, *arguments], start_new_session=True, **quietly | options)
    while run.poll() is None and not any(folder.glob(f"logs/{log}")):
        time.sleep(0.02)
    return run


def kill_during(folder, log, *arguments):
    """Kill vopo alone, and leave its jobs to their fate."""
    run = start_until(folder, log, *arguments)
    run.kill()
    return run.wait()


def jobs_to_run(folder, *arguments, **options):
    """How many jobs of each rule the next run would have."""
    table = vopo("run", folder, "-n", "--quiet", "rules", *arguments, **options)
    return {rule: int(count) for rule, count in re.findall(r"^(\w+) +(\d+)$", table, re.MULTILINE)}


def summary_of(folder, analysis="response"):
    return json.loads((folder / "results/analyses" / analysis / "summary.json").read_text())


def numbers_of(folder):
    """The bytes of the results that the VERDICTS target makes."""
    paths = [folder / VERDICTS, *folder.glob("results/analyses/*/summary.json")]
    paths += folder.glob("results/analyses/*/predictions.tsv")
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def contents_of(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def results_of(folder):
    """The bytes of every result, but for the report's date."""
    contents = contents_of(folder / "results")
    contents["report.html"] = re.sub(rb"<time.*?</time>", b"", contents["report.html"])
    return {
        name: content for name, content in contents.items() if not Path(name).name.startswith(".") and name[0] != "."
    }
