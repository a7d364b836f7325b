"""An analysis from its variables to its summary, in one process."""

from dataclasses import replace

from vopo.evaluation.null_models import fit_null_models
from vopo.evaluation.permutation import permute
from vopo.evaluation.settings import CrossValidation
from vopo.evaluation.splits import draw_splits
from vopo.evaluation.summary import summarise
from vopo.evaluation.validation import cross_validate

SMALL = CrossValidation("forest", trees=50, splits=20, stratify=True, seed=1)


def validate(design, variables, **settings):
    return cross_validate(variables, design.outcomes, replace(SMALL, **settings))


def analyse(design, variables, *, classifier="forest", permutations=99, handling=None, **given):
    settings = replace(SMALL, classifier=classifier)
    outcomes = design.outcomes
    quick = settings.quick(len(outcomes))
    chunks = [permute(variables, design, quick, range(permutations))] if permutations else []
    splits = draw_splits(outcomes, splits=settings.splits, stratify=True, seed=1)
    null_models = fit_null_models(design, handling, splits)
    return summarise(design, cross_validate(variables, outcomes, settings), chunks, null_models, seed=1, **given)
