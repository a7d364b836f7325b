"""A model of one analysis, trained on all its samples, that predicts samples it has never seen."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from vopo.arrays import Matrix, Vector, random_stream
from vopo.cells.events import read_header
from vopo.cells.fcs import amplified_floats
from vopo.cells.load import load_cells
from vopo.cells.reading import Reading
from vopo.cells.survey import read_like_cohort
from vopo.clustering.centers import SampleCenters, find_centers
from vopo.clustering.pool import Pool
from vopo.clustering.settings import Cohort
from vopo.clustering.solutions import Solution
from vopo.correction.alignment import Alignment, Correction, align_batch, draw_cells
from vopo.correction.samples import checked_yardstick, correct_centers
from vopo.features.blocks import Block
from vopo.features.recipe import Recipe
from vopo.features.rows import rows_of
from vopo.learners.base import Learner
from vopo.learners.chain import Chain, fit_chain
from vopo.model.novelty import CohortRange, Novelty, find_range
from vopo.model.protocol import Protocol
from vopo.outcomes.base import Outcomes
from vopo.outcomes.predictions import Predictions
from vopo.workspaces.matching import Samples


@dataclass(frozen=True)
class Question:
    outcomes: Outcomes
    """Of no sample: just the outcome's type, name and any classes."""
    prior: Vector
    """The training samples' mean target. For classes, their shares set the threshold for calling each."""
    from_baseline: bool


@dataclass(frozen=True)
class Answer:
    """For one sample."""

    predicted: Vector
    cells: int
    novelty: Novelty


@dataclass(frozen=True)
class Model:
    """A file becomes centers by the protocol, features by the recipe, and a prediction by the chain."""

    protocol: Protocol
    recipe: Recipe
    chain: Chain
    question: Question
    cohort: CohortRange
    correction: Correction | None = None
    workspace: Samples | None = None
    """The gates of the files to be predicted, where they have their own. It is not saved."""

    def reading(self, path: Path) -> Reading:
        return read_like_cohort(path, self.protocol.panel, **self.protocol.cells, workspace=self.workspace)

    def misread_channels(self, path: Path) -> list[str]:
        """Those that this model uses, and reads wrongly because the release that made it did."""
        if not self.protocol.cells.get("amplify_floats"):
            return []
        reading = self.reading(path)
        header = read_header(path, amplify_floats=True)
        used = {*reading.columns, *reading.spillover_columns, *(gate["column"] for gate in reading.gates)}
        channels = [header.channels[column] for column in amplified_floats(header) if column in used]
        return [channel.label or channel.name for channel in channels]

    def cluster(self, path: Path, alignment: Alignment | None = None) -> SampleCenters:
        """A model with a correction needs the alignment of the file's batch."""
        cells = load_cells(path, self.reading(path)).values
        clustering = self.protocol.clustering
        centers, labels = find_centers(cells.copy() if clustering.standardise else cells, **asdict(clustering))
        return correct_centers(centers, cells, labels, alignment) if alignment else centers

    def align(self, paths: Sequence[Path]) -> Alignment:
        """Of a new batch, by these of its files."""
        assert self.correction
        drawn = []
        for path in paths:
            cells = load_cells(path, self.reading(path)).values
            drawn.append(cells[draw_cells(len(cells), len(paths), self.protocol.clustering.seed)])
        return align_batch(self.correction.goal, checked_yardstick(drawn, paths))

    def variables(self, sample: SampleCenters, baseline: SampleCenters | None = None) -> Block:
        """One row, as a training sample had it."""
        block = self.recipe.describe({"sample": sample})
        return block.change_since(self.recipe.describe({"baseline": baseline})) if baseline else block

    def answer(self, sample: SampleCenters, baseline: SampleCenters | None = None) -> Answer:
        return Answer(
            predicted=self.chain.predict(self.variables(sample, baseline).values)[0],
            cells=int(sample.counts.sum()),
            novelty=self.cohort.judge(sample, self.recipe),
        )

    def predictions(self, answers: Sequence[Answer]) -> Predictions:
        predicted: Matrix = np.array([answer.predicted for answer in answers])
        return Predictions(predicted[None], self.question.prior[None])

    def tabulate(self, answers: Sequence[Answer]) -> pd.DataFrame:
        """A row per sample: the prediction, and whether the sample is like those that the model knows."""
        return pd.DataFrame(self.question.outcomes.prediction_columns(self.predictions(answers))).assign(
            cells=[answer.cells for answer in answers],
            distance=[answer.novelty.distance for answer in answers],
            outside_cohort=["yes" if answer.novelty.unusual else "no" for answer in answers],
            unusual=[", ".join(answer.novelty.unusual) for answer in answers],
        )


def train_model(
    variables: Block,
    outcomes: Outcomes,
    learner: Learner,
    *,
    baselines: list[str],
    protocol: Protocol,
    cohort: Cohort,
    pool: Pool,
    solutions: list[Solution],
    correction: Correction | None,
    seed: int,
) -> Model:
    """`cohort` names the rows and columns of `pool`, whose `solutions` gave the `variables`."""
    recipe = Recipe.behind(variables, solutions, cohort)
    learner_seed = int(random_stream(seed, "model").integers(2**31))
    used = rows_of(sorted({*variables.samples, *baselines}), cohort.samples)
    return Model(
        protocol=protocol,
        recipe=recipe,
        chain=fit_chain(learner, variables.values, variables.scales, outcomes, learner_seed),
        question=Question(outcomes.take(np.arange(0)), outcomes.targets().mean(axis=0), from_baseline=bool(baselines)),
        cohort=find_range(pool, used, recipe),
        correction=correction,
    )
