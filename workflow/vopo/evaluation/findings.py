"""What an analysis found: the records that the terminal, the figures and the report show, and add nothing to."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Self

from vopo.outcomes.scores import Accuracy, Estimate, Metric
from vopo.project.design import Design

CELL_NUMBERS = "the number of cells"


class Verdict(StrEnum):
    SIGNAL = "signal"
    CONFOUNDED = "confounded"
    NO_EVIDENCE = "no evidence"


@dataclass(frozen=True)
class Headcount:
    """The samples behind a score."""

    samples: int
    subjects: int
    left_out: dict[str, int]
    """How many more there were, by reason."""
    classes: dict[str, int]
    """Each class's samples, if the outcome has classes."""

    @classmethod
    def of(cls, design: Design) -> Self:
        return cls(len(design.samples), len(set(design.subjects)), design.left_out, design.outcomes.class_sizes())

    @property
    def positive(self) -> str | None:
        return list(self.classes)[1] if len(self.classes) == 2 else None


@dataclass(frozen=True)
class PermutationTest:
    p_value: float
    smallest_p_value: float
    """The least that the design allows."""
    observed: float
    """The quick score of the true outcomes."""
    permuted: list[float]
    """The quick score of each permutation that counted."""


@dataclass(frozen=True)
class Significance:
    test: PermutationTest
    """The one that decides, and allows for the summary's `adjustment`."""
    unadjusted: PermutationTest | None = None
    """The one that allows for nothing, where that is another."""
    is_within_strata: bool = False
    """Whether the deciding test's permutations stayed among samples that share their batches and other labels."""
    is_partial_correlation: bool = False
    """Whether the deciding test's scores are that, and not the outcome's own metric."""


@dataclass(frozen=True)
class Adjustment:
    """What the verdict allows for, and the score that does so too."""

    nuisance: list[str]
    """The names of the batches, the covariates and the order of acquisition, as far as they count."""
    batch: str
    """The columns of batches alone, in words."""
    equal_cells: int | None
    """The most cells that a sample gave, where their number goes with the outcome."""
    score: Estimate | None
    """None where they leave no samples to compare."""
    confounders: list[str]
    """Those of `names` that go with the outcome, and could explain a result."""

    @property
    def names(self) -> list[str]:
        return [*self.nuisance, CELL_NUMBERS] if self.equal_cells else self.nuisance

    @property
    def words(self) -> str:
        return in_words(self.names)

    @property
    def nuisance_words(self) -> str:
        return in_words(self.nuisance)


def in_words(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


@dataclass(frozen=True)
class Gain:
    """What the cells add to the covariates."""

    together: Estimate
    difference: Estimate
    is_shown: bool


@dataclass(frozen=True)
class HoldoutSummary:
    headcount: Headcount
    """Of the holdout samples that have an outcome."""
    score: Estimate | None
    """None unless they have more than one outcome."""
    accuracy: Accuracy | None
    outside_cohort: int
    """How many holdout samples are unlike the training cohort."""
    sentence: str


@dataclass(frozen=True)
class CallRates:
    """Means and deviations over the resamples. None for what they could not measure."""

    accuracy: float | None
    sensitivity: float | None
    specificity: float | None
    accuracy_sd: float | None
    sensitivity_sd: float | None
    specificity_sd: float | None


@dataclass(frozen=True)
class MethodScore:
    out_of_bag: CallRates
    resubstitution: CallRates


@dataclass(frozen=True)
class MethodScores:
    """Of the five-method comparison."""

    by_method: dict[str, MethodScore]


@dataclass(frozen=True)
class SourceScore:
    name: str
    samples: int
    """How many have it."""
    variables: int
    weight: float
    """Its mean share of the joined model."""
    alone: Estimate | None
    """Among the samples that have it, if those can be scored."""
    without: Estimate
    loss: Estimate
    """The joined model's score less that without it."""


@dataclass(frozen=True)
class SourceScores:
    joined: Estimate
    is_adjusted: bool
    sources: list[SourceScore]
    sentence: str


@dataclass(frozen=True)
class Summary:
    outcome: str
    headcount: Headcount
    metric: Metric
    score: Estimate
    accuracy: Accuracy | None
    splits: int
    significance: Significance | None
    """None, like `verdict`, where the test was skipped."""
    verdict: Verdict | None
    sentence: str
    cautions: list[str]
    """What a reader must hear in the same breath as the verdict, a sentence or two each."""
    adjustment: Adjustment | None = None
    null_models: dict[str, Estimate] = field(default_factory=dict)
    """The score without the cells, from each of `batch`, `covariates`, `cell_count` and `share_removed`."""
    gain: Gain | None = None
    holdout: HoldoutSummary | None = None
    methods: MethodScores | None = None
    sources: SourceScores | None = None
    """Where several are joined."""
    notes: list[str] = field(default_factory=list)
    """What was asked for and not done."""

    @property
    def leading_score(self) -> Estimate:
        """The adjusted one, if there is one."""
        return (self.adjustment and self.adjustment.score) or self.score

    @property
    def leading_title(self) -> str:
        return f"Adjusted {self.metric.label}" if self.adjustment and self.adjustment.score else self.metric.title

    @property
    def p_value(self) -> float | None:
        return self.significance.test.p_value if self.significance else None


@dataclass(frozen=True)
class OverviewRow:
    """An analysis among the project's others. The fields are the columns of overview.tsv."""

    analysis: str
    metric: str
    score: float
    low: float
    high: float
    p_value: float | None
    adjusted_p_value: float | None
    verdict: Verdict | None
    samples: int
    subjects: int
    sentence: str
    holdout: str
    cautions: list[str]
    """The summary's, and the one that comes of asking several questions."""
    adjusted_for: str = ""
    adjusted_score: float | None = None
    adjusted_low: float | None = None
    adjusted_high: float | None = None


@dataclass(frozen=True)
class Overview:
    analyses: list[OverviewRow]
