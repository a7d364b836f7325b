"""From the sheet and one analysis's settings to its design."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from vopo.errors import InputError, listed
from vopo.outcomes.base import Outcomes
from vopo.outcomes.classes import Classes
from vopo.project.batches import with_named_batches
from vopo.project.config import Settings
from vopo.project.design import Design
from vopo.project.events import event_column
from vopo.project.numbers import is_missing
from vopo.project.outcome import is_mostly_numbers, read_outcomes
from vopo.project.problems import Problems
from vopo.project.quantities import read_quantity
from vopo.project.sheet import Sheet
from vopo.project.subjects import check_no_hidden_subject, check_one_side, read_subjects


@dataclass(frozen=True)
class _Chosen:
    """The samples to predict, before their outcomes are read."""

    samples: list[str]
    baseline_of: dict[str, str]
    """Empty unless change from baseline is asked for."""
    without_baseline: int


def design_analysis(sheet: Sheet, settings: Settings, holdout: Collection[str] = ()) -> Design:
    """The design of the samples that are cross-validated: those outside `holdout`."""
    _check_references(sheet, settings)
    held = set(holdout)
    subjects = read_subjects(sheet, settings.get("subject"))
    problems = Problems()
    with problems.caught():
        check_one_side(sheet, subjects, held)
    with problems.caught():
        _check_subjects(sheet, settings, subjects, held)
    with problems.caught():
        design = _design(sheet, settings, _choose(sheet, settings, set(sheet.samples) - held))
        _check_enough_subjects(sheet, design)
    problems.raise_any()
    return design


def design_holdout(sheet: Sheet, settings: Settings, holdout: Collection[str], training: Design) -> Design | None:
    """The design of the holdout samples that have an outcome, if any do."""
    design = _design(sheet, settings, _choose(sheet, settings, set(holdout)), training.outcomes)
    return design if design.samples else None


def differentiation_samples(sheet: Sheet, settings: Settings, design: Design) -> list[str]:
    """The samples that the differentiation score is computed on, which must suit its statistic."""
    matching = set(sheet.matching(settings["where"], "differentiation.where"))
    chosen = design.take([row for row, sample in enumerate(design.samples) if sample in matching])
    outcomes = chosen.outcomes
    if not outcomes.can_be_scored() or 0 in outcomes.class_sizes().values():
        raise InputError(
            f"differentiation.where leaves out a class of {design.outcome}, or all but one value. Widen it."
        )
    per_subject = Counter(subject for subject, _ in set(zip(chosen.subjects, outcomes.labels, strict=True)))
    pairs = sum(count > 1 for count in per_subject.values())
    suits, need = {
        "auto": (True, ""),
        "paper": (True, ""),
        "rank_sum": (isinstance(outcomes, Classes), "classes"),
        "fold_change": (outcomes.is_binary, "two classes"),
        "signed_rank": (outcomes.is_binary and pairs > 1, "two classes, and subjects with a sample of each"),
        "correlation": (not isinstance(outcomes, Classes), "a continuous outcome"),
    }[settings["statistic"]]
    if not suits:
        raise InputError(f"differentiation.statistic is {settings['statistic']}, which needs {need}. Use auto.")
    return chosen.samples


def _check_references(sheet: Sheet, settings: Settings) -> None:
    """Every column and value that the settings name is in the sheet."""
    problems = Problems()
    named: list[tuple[str, str]] = [(key, settings[key]) for key in ("outcome", "subject") if key in settings]
    named += [(key, name) for key in ("batch", "covariates", "harmless") for name in settings[key]]
    if event := event_column(settings):
        named.append(("event", event))
    for key, name in named:
        with problems.caught(f"{key}: "):
            if sheet.column(name) == sheet.find(settings["outcome"]) and key != "outcome":
                raise InputError(f"{name} is the outcome itself. Name another column, or remove it.")
            if event and sheet.column(name) == sheet.find(event) and key not in ("outcome", "event"):
                raise InputError(f"{name} is the event itself. Name another column, or remove it.")
    for key in ("where", "baseline"):
        with problems.caught():
            sheet.matching(settings[key], key)
    problems.raise_any()


def _baseline_samples(sheet: Sheet, settings: Settings) -> set[str]:
    return set(sheet.matching(settings["baseline"], "baseline")) if settings["baseline"] else set()


def _check_subjects(sheet: Sheet, settings: Settings, subjects: dict[str, str], holdout: set[str]) -> None:
    outcome = sheet.column(settings["outcome"])
    chosen = sheet.matching(settings["where"], "where")
    predicted = {sample for sample in chosen if sheet.columns[outcome][sample] or sample in holdout}
    used = sorted(predicted | _baseline_samples(sheet, settings))
    if blank := [sample for sample in used if not subjects[sample]]:
        raise InputError(
            f"{sheet.place(blank)}: the subject is blank.\n"
            "Say whose sample each is; or, if every sample is from a different subject, use `subject: sample`."
        )
    if "subject" not in settings:
        check_no_hidden_subject(sheet, used, subjects, outcome, settings.get("specimen", []))


def _choose(sheet: Sheet, settings: Settings, side: set[str]) -> _Chosen:
    """From one side of the holdout."""
    references = _baseline_samples(sheet, settings)
    samples = sorted(side.intersection(sheet.matching(settings["where"], "where")) - references)
    if not references:
        return _Chosen(samples, baseline_of={}, without_baseline=0)
    subjects = read_subjects(sheet, settings.get("subject"))
    own = defaultdict(list)
    for sample in sorted(references):
        own[subjects[sample]].append(sample)
    if not own.keys() & {subjects[sample] for sample in sheet.samples if sample not in references}:
        raise InputError(
            f"baseline: no subject in {sheet.path} has both a baseline sample and another.\n"
            "Name the column that says whose sample each is with `subject`."
        )
    if doubled := sorted({subjects[sample] for sample in samples if len(own[subjects[sample]]) > 1} - {""}):
        raise InputError(
            f"{sheet.place(own[doubled[0]])}: more than one baseline sample for the subject {listed(doubled)}.\n"
            "Add a column to `baseline` that picks one."
        )
    baseline_of = {sample: own[subjects[sample]][0] for sample in samples if own[subjects[sample]]}
    return _Chosen(list(baseline_of), baseline_of, without_baseline=len(samples) - len(baseline_of))


def _design(sheet: Sheet, settings: Settings, chosen: _Chosen, training: Outcomes | None = None) -> Design:
    subjects = read_subjects(sheet, settings.get("subject"))
    samples, outcomes = read_outcomes(
        sheet, settings, {sample: subjects[sample] for sample in chosen.samples}, training
    )
    left_out = {"blank outcome": len(chosen.samples) - len(samples), "no baseline sample": chosen.without_baseline}
    design = Design(
        samples=samples,
        subjects=[subjects[sample] for sample in samples],
        outcomes=outcomes,
        covariates={name: _covariate(sheet, samples, name) for name in map(sheet.column, settings["covariates"])},
        baselines=[chosen.baseline_of[sample] for sample in samples if chosen.baseline_of],
        left_out={reason: count for reason, count in left_out.items() if count},
    )
    return with_named_batches(design, sheet, settings["batch"])


def _covariate(sheet: Sheet, samples: list[str], column: str) -> list[float | str | None]:
    labels = sheet.labels(column)
    if is_mostly_numbers(list(labels.values())):
        numbers = read_quantity(sheet, samples, column)
        return [numbers.get(sample) for sample in samples]
    if all(map(is_missing, labels.values())):
        raise InputError(f"{sheet.path}: the covariate {column} is blank. Fill it in, or remove it from `covariates`.")
    return [labels[sample] or None for sample in samples]


def _check_enough_subjects(sheet: Sheet, design: Design) -> None:
    if shortage := design.outcomes.shortage():
        samples = [design.samples[row] for row in shortage.rows]
        place = sheet.place(samples) if samples else sheet.path
        raise InputError(f"{place}: too few subjects to split. {shortage.reason}")
