"""The settings of one analysis's jobs, in parts small enough that each job gets only what it uses."""

from collections.abc import Mapping
from dataclasses import dataclass

from vopo.evaluation.settings import CrossValidation, splits_needed
from vopo.features.settings import FeatureChoice
from vopo.learners.choice import choose_learner
from vopo.model.protocol import Holdout, SheetColumns, TablePlan, Training
from vopo.planning.checked import CheckedProject
from vopo.planning.chunks import in_chunks
from vopo.planning.model import plan_holdout, plan_sheet, plan_tables
from vopo.planning.parts import PlannedPart, plan_parts
from vopo.planning.sources import PlannedSource
from vopo.planning.tables import bootstrap_notes, plan_bootstrap, plan_rivals
from vopo.project.design import Design
from vopo.project.joining import Joining
from vopo.project.parts import TABLE
from vopo.tables.joined import JoinedTable
from vopo.tables.table import GatedTable

PERMUTATIONS_PER_CHUNK = 250
SAMPLES_TIMES_SPLITS_PER_CHUNK = 40_000


@dataclass(frozen=True)
class PlannedAnalysis:
    design: Design
    parts: dict[str, PlannedPart]
    """Its blocks of cells, by folder."""
    table: GatedTable | None
    """None for an analysis of cells."""
    joining: Joining | None
    """None where each row is one file, or one row of a table."""
    tables: dict[str, JoinedTable]
    """Those of `with_tables`, by label."""
    features: FeatureChoice
    variables: int
    """At most."""
    validation: CrossValidation
    permutations: int
    has_model: bool
    """Whether its model can be saved."""
    table_plans: dict[str, TablePlan]
    sheet: SheetColumns
    holdout: Holdout | None
    bootstrap_chunks: list[range]
    rivals: dict[str, Design]
    """For a table: the analyses of cells that ask the same question, each with the design that the two share."""
    notes: list[str]

    @property
    def samples(self) -> int:
        return len(self.design.samples)

    @property
    def sources(self) -> list[str]:
        """The labels of all that it predicts from."""
        return [*([TABLE] if self.table else self.places), *self.tables]

    @property
    def places(self) -> dict[str, dict[str, str]]:
        """For each part's label, the row that each of its samples belongs to."""
        return {part.label: dict(zip(part.design.samples, part.rows, strict=True)) for part in self.parts.values()}

    @property
    def part_baselines(self) -> dict[str, list[str]]:
        return {part.label: part.design.baselines for part in self.parts.values()}

    @property
    def training(self) -> Training:
        chosen = self.validation
        return Training(
            self.design.outcomes, chosen.classifier, chosen.trees, chosen.seed, self.table_plans, self.sheet
        )

    @property
    def split_chunks(self) -> list[range]:
        return in_chunks(self.validation.splits, max(SAMPLES_TIMES_SPLITS_PER_CHUNK // self.samples, 1))

    @property
    def quick_validation(self) -> CrossValidation:
        return self.validation.quick(self.samples)

    @property
    def permutation_chunks(self) -> list[range]:
        return in_chunks(self.permutations, PERMUTATIONS_PER_CHUNK)

    @property
    def traits(self) -> list[str]:
        """Which optional jobs it has."""
        has = {
            "cells": self.table is None,
            "table": self.table,
            "sources": len(self.sources) > 1,
            "classes": self.design.outcomes.class_sizes(),
            "model": self.has_model,
            "holdout": self.holdout,
            "stability": self.bootstrap_chunks,
            "rivals": self.rivals,
        }
        return [trait for trait, present in has.items() if present]


def plan_analysis(project: CheckedProject, name: str, sources: Mapping[str, PlannedSource]) -> PlannedAnalysis:
    chosen = project.config["analyses"][name]
    design = project.designs[name]
    table = project.tables.get(name)
    features = FeatureChoice(chosen["features"], chosen["keep"], chosen["selection"])
    parts = plan_parts(project, name, features, sources)
    learner = choose_learner(chosen["classifier"], trees=chosen["trees"])
    tables = project.joined_tables.get(name, {})
    unsaved = [] if learner.storable else [f"No model was saved: {learner.describe()} cannot be stored without pickle."]
    own_variables = len(table.variables) if table else sum(part.variables for part in parts.values())
    return PlannedAnalysis(
        design=design,
        parts=parts,
        table=table,
        joining=project.joinings.get(name),
        tables=tables,
        features=features,
        variables=own_variables + sum(len(each.table.variables) * len(each.placings) for each in tables.values()),
        validation=CrossValidation(
            classifier=chosen["classifier"],
            trees=chosen["trees"],
            splits=chosen.get("splits") or splits_needed(len(set(design.subjects))),
            stratify=chosen["stratify"],
            seed=project.config["seed"],
        ),
        permutations=chosen["permutations"],
        has_model=bool(learner.storable),
        table_plans=plan_tables(project, name),
        sheet=plan_sheet(project, name),
        holdout=plan_holdout(project, name),
        bootstrap_chunks=plan_bootstrap(project, name),
        rivals=plan_rivals(project, name),
        notes=unsaved + bootstrap_notes(project, name),
    )
