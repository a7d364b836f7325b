"""One model from several sources: a chain for each, weighted by how well it predicts training subjects it did not see.

In a single forest, twenty variables would seldom be drawn from among thousands. Here a source counts by what it shows,
whatever its size, and all of it is learnt from the training samples.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from vopo.arrays import Mask, Matrix, Vector
from vopo.features.blocks import Block
from vopo.features.joining import is_joined, is_present, split_sources
from vopo.learners.base import Learner, SplitPredictor, SplitTrial, Trial
from vopo.learners.chain import Chain, fit_chain, fit_chain_with_unseen, split_predictor, values_to_test
from vopo.learners.weighing import Standing, centre_of, combine, scaled_weights
from vopo.outcomes.base import Outcomes

FEWEST_SUBJECTS = 2


@dataclass(frozen=True)
class JoinedChain:
    sources: list[str]
    widths: list[int]
    """How many of the columns each source has, in turn."""
    chains: list[Chain | None]
    """None where too few training samples had the source."""
    centres: Matrix
    """Sources x outputs."""
    weights: Vector
    prior: Vector

    def departures(self, values: Matrix) -> Matrix:
        """Sources x samples x outputs: each source's prediction less its centre, or 0 where a sample lacks it."""
        departures = np.zeros((len(self.chains), len(values), len(self.prior)))
        own_values = np.split(values, np.cumsum(self.widths)[:-1], axis=1)
        for source, (chain, own) in enumerate(zip(self.chains, own_values, strict=True)):
            present = is_present(own)
            if chain and present.any():
                departures[source, present] = chain.predict(own[present]) - self.centres[source]
        return departures

    def predict(self, values: Matrix) -> Matrix:
        return combine(self.prior, self.weights, self.departures(values))


@dataclass(frozen=True)
class Opinions:
    """What each source says in one split."""

    departures: Matrix
    """Sources x tested samples x outputs."""
    strengths: Vector
    prior: Vector

    def combined(self) -> Matrix:
        return combine(self.prior, scaled_weights(self.strengths), self.departures)


def fit_block(learner: Learner, variables: Block, outcomes: Outcomes, seed: int) -> Chain | JoinedChain:
    if not is_joined(variables):
        return fit_chain(learner, variables.values, variables.scales, outcomes, seed)
    sources = split_sources(variables)
    prior = outcomes.targets().mean(axis=0)
    chains: list[Chain | None] = []
    standings = []
    for block in sources.values():
        present = is_present(block.values)
        if known := _teachable(outcomes, present):
            chain, unseen = fit_chain_with_unseen(learner, block.values[present], block.scales, known, seed)
            chains.append(chain)
            standings.append(Standing.of(unseen, known))
        else:
            chains.append(None)
            standings.append(Standing(prior, strength=0))
    return JoinedChain(
        sources=list(sources),
        widths=[len(block.names) for block in sources.values()],
        chains=chains,
        centres=np.array([standing.centre for standing in standings]),
        weights=scaled_weights(np.array([standing.strength for standing in standings])),
        prior=prior,
    )


def fit_split(
    learner: Learner, variables: Block, training: Mask, outcomes: Outcomes, seed: int
) -> tuple[Chain | JoinedChain, Matrix]:
    """The model behind a split's predictions, and the values that it tests. `outcomes` are the training samples'."""
    trained_on = variables.rows([variables.samples[row] for row in np.flatnonzero(training)])
    chain = fit_block(learner, trained_on, outcomes, seed)
    if not is_joined(variables):
        return chain, values_to_test(variables.values, training, seed)
    tested = []
    for block in split_sources(variables).values():
        present = is_present(block.values)
        own = block.values[~training]
        if training[present].any():
            own[present[~training]] = values_to_test(block.values[present], training[present], seed)
        tested.append(own)
    return chain, np.hstack(tested)


def permutation_predictor(learner: Learner, variables: Block) -> SplitPredictor:
    """For the permutation test: what `fit_split` predicts, but a source that some lack is centred on those tested.

    A learnt centre is a little off, which sets the samples that have the source apart from the rest. Where having it
    follows the outcome, that would scatter the true score more than the permuted ones.
    """
    if not is_joined(variables):
        return split_predictor(learner, variables)
    ask = opinion_poll(learner, variables)
    presences = [is_present(block.values) for block in split_sources(variables).values()]

    def predict(training: Mask, outcomes: Outcomes, seed: int) -> Matrix:
        opinions = ask(training, outcomes, seed)
        for departures, present in zip(opinions.departures, presences, strict=True):
            tested = present[~training]
            if tested.any() and not present.all():
                departures[tested] -= centre_of(departures[tested])
        return opinions.combined()

    return predict


def opinion_poll(learner: Learner, variables: Block) -> Callable[[Mask, Outcomes, int], Opinions]:
    """Each source's part in the predictions, for any number of splits of a joined block."""
    blocks = split_sources(variables).values()
    presences = [is_present(block.values) for block in blocks]
    trials = [
        _split_trial(learner, block.values[present], block.scales)
        for block, present in zip(blocks, presences, strict=True)
    ]

    def ask(training: Mask, outcomes: Outcomes, seed: int) -> Opinions:
        prior = outcomes.targets().mean(axis=0)
        departures = np.zeros((len(trials), np.count_nonzero(~training), len(prior)))
        strengths = np.zeros(len(trials))
        for source, (try_split, present) in enumerate(zip(trials, presences, strict=True)):
            if known := _teachable(outcomes, present[training]):
                trial = try_split(training[present], known, seed)
                standing = Standing.of(trial.unseen, known)
                departures[source, present[~training]] = trial.tested - standing.centre
                strengths[source] = standing.strength
        return Opinions(departures, strengths, prior)

    return ask


def _split_trial(learner: Learner, values: Matrix, scales: Vector) -> SplitTrial:
    def through_chain(training: Mask, outcomes: Outcomes, seed: int) -> Trial:
        chain, unseen = fit_chain_with_unseen(learner, values[training], scales, outcomes, seed)
        return Trial(unseen[:0] if training.all() else chain.predict(values_to_test(values, training, seed)), unseen)

    if not len(values) or np.isnan(values).any():
        return through_chain
    return learner.trial_shortcut(values) or through_chain


def _teachable(outcomes: Outcomes, present: Mask) -> Outcomes | None:
    """The outcomes of the samples that have a source, if anything can be learnt from them."""
    known = outcomes if present.all() else outcomes.take(present)
    return known if known.can_be_scored() and known.subjects.max() + 1 >= FEWEST_SUBJECTS else None
