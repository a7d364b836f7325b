"""From an analysis's intermediate files to its model."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from vopo.arrays import Vector, random_stream
from vopo.explanation.drivers import CohortDrivers
from vopo.features.blocks import Block
from vopo.features.joining import is_present, split_sources
from vopo.files import load
from vopo.learners.chain import Chain
from vopo.learners.choice import choose_learner
from vopo.learners.joined import JoinedChain, fit_block
from vopo.model.calibration import Calibrated, Calibration
from vopo.model.fingerprints import fingerprints_of
from vopo.model.freezing import FrozenCells
from vopo.model.model import Model, Question
from vopo.model.novelty import TableRange
from vopo.model.protocol import Training
from vopo.model.sources import Source, TableSource
from vopo.records import load_record


def train_from_files(
    training: Training, variables: Path, frozen: Sequence[Path], drivers: Path, calibrated: Path | None
) -> Model:
    return train_model(
        training,
        load(variables, Block),
        [load_record(path, FrozenCells) for path in frozen],
        load(drivers, CohortDrivers),
        load(calibrated, Calibrated).calibration if calibrated else None,
    )


def train_model(
    training: Training,
    variables: Block,
    cells: Sequence[FrozenCells],
    measured: CohortDrivers,
    calibration: Calibration | None,
) -> Model:
    """`cells` has each source that is no table, in turn."""
    sources: dict[str, Source] = {}
    kept = np.ones(len(variables.names), dtype=bool)
    remaining = iter(cells)
    for label, block in split_sources(variables).items():
        if label in training.tables:
            cohort = TableRange.of(block.values[is_present(block.values)])
            sources[label] = TableSource(**vars(training.tables[label]), cohort=cohort)
        else:
            frozen = next(remaining)
            sources[label] = frozen.source
            kept[variables.sources == label] = frozen.kept
    variables = variables.columns(kept)
    drivers = measured.drivers.columns(kept)

    outcomes = training.outcomes
    learner = choose_learner(training.classifier, trees=training.trees)
    chain = fit_block(learner, variables, outcomes, int(random_stream(training.seed, "model").integers(2**31)))
    from_baseline = bool(training.sheet.joining.baseline)
    return Model(
        sources=sources,
        chain=_filling_with_means(chain, variables),
        question=Question(outcomes.take(np.arange(0)), outcomes.targets().mean(axis=0), from_baseline),
        calibration=calibration,
        drivers=drivers,
        spread=drivers.spread(measured.measures, outcomes),
        sheet=training.sheet,
        fingerprints=fingerprints_of(row for block in split_sources(variables).values() for row in block.values),
    )


def _filling_with_means(chain: Chain | JoinedChain, variables: Block) -> Chain | JoinedChain:
    """For markers' levels, since the median sample may have had just one cell in the metacluster."""

    def refilled(own: Chain, block: Block) -> Chain:
        means: Vector = np.ma.masked_invalid(block.values).mean(axis=0).filled(0)
        return replace(own, filling=np.where(block.markers != "", means, own.filling))

    if isinstance(chain, Chain):
        return refilled(chain, variables)
    blocks = split_sources(variables).values()
    return replace(
        chain, chains=[own and refilled(own, block) for own, block in zip(chain.chains, blocks, strict=True)]
    )
