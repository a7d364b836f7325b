"""From a checked project to the plan and the settings of every job. Paths are relative to the project."""

from dataclasses import asdict, replace
from typing import Any

from vopo.planning.check import CheckedProject
from vopo.planning.plan import Plan, PlannedAnalysis, in_chunks
from vopo.planning.populations import plan_populations
from vopo.planning.provenance import describe_run
from vopo.planning.report import describe_for_report
from vopo.planning.settings import SETTINGS, set_json, set_record
from vopo.planning.sources import CELLS, plan_files, plan_source
from vopo.planning.tables import plan_bootstrap, plan_rivals
from vopo.project.choices import is_installed

PERMUTATIONS_PER_CHUNK = 250
CLUSTERERS = ("kmeans", "flowsom", "leiden")


def plan_jobs(project: CheckedProject) -> Plan:
    SETTINGS.clear()
    files = plan_files(project)
    plan = Plan(files, {CELLS: plan_source(project, files)}, describe_run(project))
    if project.survey:
        plan = _plan_cells(project, plan)
    plan = replace(plan, analyses={name: _plan_analysis(project, plan, name) for name in project.designs})
    if project.survey:
        plan = plan_populations(project, plan)
    set_json("analyses", {"analyses": list(plan.analyses)})
    set_json("report", describe_for_report(project))
    return replace(plan, settings=dict(SETTINGS))


def _plan_cells(project: CheckedProject, plan: Plan) -> Plan:
    assert project.survey
    config, source = project.config, plan.cells
    set_json("files", {"samples": [file.sample for file in plan.files.values()]})
    set_json("metaclustering", asdict(source.metaclustering))
    set_json("cohort", asdict(source.cohort) | {"solutions": source.solutions})
    cells = {key: config["cells"][key] for key in ("transform", "gates")} | {"spillover": project.survey.spillover}
    panel = [asdict(row) for row in project.panel]
    set_json("protocol", {"panel": panel, "cells": cells, "clustering": asdict(source.clustering)})
    wanted = {kind for each in config["analyses"].values() if "table" not in each for kind in each["features"]}
    return replace(plan, feature_tables=sorted({"frequency", *wanted}))


def _plan_analysis(project: CheckedProject, plan: Plan, name: str) -> PlannedAnalysis:
    chosen, design = project.config["analyses"][name], project.designs[name]
    settings = {key: chosen[key] for key in ("features", "keep", "classifier", "trees", "splits", "stratify")}
    settings |= {"seed": project.config["seed"], "design": asdict(design), "notes": []}
    settings["chunks"] = in_chunks(chosen["permutations"], PERMUTATIONS_PER_CHUNK)

    ways = {}
    if name in project.tables:
        traits, variables = ["table"], len(project.tables[name].variables)
        set_record(f"analyses/{name}/table", project.tables[name])
        if project.config["holdout"]:
            settings["notes"] = ["The holdout samples were left out and not scored: no model is saved for a table."]
    else:
        widths = {"frequency": 1, "functional": len(plan.cells.cohort.state)}
        traits, variables = ["cells"], plan.cells.metaclusters * sum(widths[kind] for kind in chosen["features"])
        ways = _plan_comparison(name, settings, plan)
        if chosen["classifier"] == "forest":
            traits += ["model", *_plan_holdout(project, plan, name)]
        else:
            unscored = ", and the holdout samples were not scored" if project.holdout else ""
            settings["notes"] = [f"No model was saved{unscored}: only the forest can be stored without pickle."]
    (resampling, notes), rivals = plan_bootstrap(project, name), plan_rivals(project, name)
    traits += ["stability"] * bool(resampling) + ["rivals"] * bool(rivals)
    settings["notes"] += notes
    set_json(f"analyses/{name}/analysis", settings | {"traits": traits})
    sizes = {key: chosen[key] for key in ("classifier", "trees", "splits", "permutations")}
    sizes |= {"chunks": len(settings["chunks"]), "bootstrap_chunks": resampling}
    return PlannedAnalysis(traits, len(design.samples), variables, **sizes, ways=ways, rivals=rivals)


def _plan_holdout(project: CheckedProject, plan: Plan, name: str) -> list[str]:
    chosen, samples = project.config["analyses"][name], sorted(project.holdout)
    nobody = replace(project.designs[name], samples=[], subjects=[], values=[], baselines=[], left_out={})
    design = project.holdout_designs.get(name, nobody)
    # without a filter or baselines, the model applies to every sample that lacks only its outcome
    unlabelled = [] if chosen["where"] or chosen["baseline"] else sorted(set(samples) - set(design.samples))
    if not design.samples and not unlabelled:
        return []
    held = {"samples": samples, "files": plan.cells.held_out}
    set_json(f"analyses/{name}/holdout", held | {"design": asdict(design), "unlabelled": unlabelled})
    return ["holdout"]


def _plan_comparison(name: str, settings: dict[str, Any], plan: Plan) -> dict[str, str]:
    usual = {"single": False, "kinds": ["frequency"]} | {key: settings[key] for key in ("keep", "stratify", "seed")}
    ways: dict[str, tuple[str, dict[str, Any]]] = {
        "ensemble": ("Ensemble", {}),
        "single": ("Single solution", {"single": True}),
        "unselected": ("Ensemble, no selection", {"keep": plan.cells.centers}),
    }
    if len(plan.cells.cohort.state):
        ways["functional"] = ("Ensemble, functional features", {"kinds": ["functional"]})
    others = [method for method in CLUSTERERS if method != plan.cells.metaclustering.method and is_installed(method)]
    ways |= {method: (f"Ensemble, metaclustered by {method}", {}) for method in others}
    for way, (label, change) in ways.items():
        set_json(f"analyses/{name}/ways/{way}", {"label": label, "trial": usual | change})
    return {way: way if way in others else "" for way in ways}
