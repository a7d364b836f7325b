"""What each source of a joined model is worth: alone, and to the model. It all comes from the model's own splits."""

import numpy as np

from vopo.arrays import Mask
from vopo.evaluation.difference import estimate_difference
from vopo.evaluation.findings import SourceScore, SourceScores
from vopo.evaluation.nuisance import Nuisance
from vopo.features.blocks import Block
from vopo.features.joining import is_present, split_sources
from vopo.learners.weighing import JoinedPredictions, scaled_weights
from vopo.outcomes.predictions import Predictions
from vopo.outcomes.scores import Estimate, Metric
from vopo.project.design import Design


def score_sources(design: Design, variables: Block, predictions: JoinedPredictions, *, seed: int) -> SourceScores:
    """The scores allow for batches and covariates where they can, or the source that shows those best would win."""
    adjusted = _score(design, predictions, adjust=True) if Nuisance.of(design).terms else None
    joined = adjusted or design.outcomes.estimate(predictions.pooled())
    blocks = split_sources(variables)
    weights = scaled_weights(predictions.strengths).mean(axis=1)
    scores = []
    for number, (name, block) in enumerate(blocks.items()):
        is_it = np.arange(len(blocks)) == number
        present = is_present(block.values)
        others = predictions.of_sources(~is_it)
        without = _score(design, others, adjust=bool(adjusted)) or joined
        unadjusted = estimate_difference(design.outcomes, predictions.pooled(), others.pooled(), seed=seed)
        scores.append(
            SourceScore(
                name=name,
                samples=int(present.sum()),
                variables=len(block.names),
                weight=float(weights[number]),
                alone=_score_among(present, design, predictions.of_sources(is_it), adjust=bool(adjusted)),
                without=without,
                loss=unadjusted.moved_to(joined.value - without.value),
            )
        )
    return SourceScores(joined, bool(adjusted), scores, _in_a_sentence(design.outcomes.metric, joined, scores))


def _score(design: Design, predictions: Predictions, *, adjust: bool) -> Estimate | None:
    if not adjust:
        return design.outcomes.estimate(predictions.pooled())
    nuisance = Nuisance.of(design)
    return design.outcomes.adjusted_estimate(predictions, nuisance.matrix, nuisance.strata)


def _score_among(rows: Mask, design: Design, predictions: Predictions, *, adjust: bool) -> Estimate | None:
    own = design.take(np.flatnonzero(rows).tolist())
    if not own.outcomes.can_be_scored() or own.outcomes.shortage():
        return None
    return _score(own, Predictions(predictions.values[:, rows], predictions.priors), adjust=adjust)


def _in_a_sentence(metric: Metric, joined: Estimate, scores: list[SourceScore]) -> str:
    telling = {score.name: score.alone for score in scores if score.alone and metric.beats_chance(score.alone)}
    if not telling:
        return "No source alone is clearly better than chance."
    best = max(telling, key=lambda name: telling[name].value)
    needed = [score.name for score in scores if score.loss.low > 0]
    loss = (
        f"The joined model is clearly worse without {', or without '.join(needed)}."
        if needed
        else "Leaving out any one source makes no clear difference."
    )
    return f"Alone, {best} does best ({metric.label} {telling[best].value:.2f}; joined, {joined.value:.2f}). {loss}"
