"""Columns that no setting names, though they split the classes. Some describe handling, and most follow from disease.

No statistic tells a stain from a diagnosis, so the header and the labels decide which it is.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from vopo.arrays import Indices, Mask, Vector, random_stream
from vopo.outcomes.levels import number_levels
from vopo.project.batches import with_batches
from vopo.project.dates import day_numbers
from vopo.project.design import Design
from vopo.project.numbers import is_missing, is_number, parse_number
from vopo.project.outcome import reads_as_control
from vopo.project.sheet import Sheet, label_key
from vopo.project.words import phrase_of, words_of

MOST_MISTAKES = 0.25
"""Guessing the class from a column that nearly splits them leaves this share of the mistakes made without it."""
_CHANCE = 0.05
_PERMUTATIONS = 399
_FEW_NUMBERS = 5

# These settle it. The weaker ones yield to a clinical word, as in tumour site or date of diagnosis.
_HANDLING = re.compile(
    r"batch|barcod|\b(\w*stain\w*|runs?|plates?|panels?|lots?|kits?|reagents?|cocktails?|antibody (mix|clone)|clones?"
    r"|operators?|technicians?|tech|analysts?|experimenters?|instruments?|cytometers?|machines?|analy[sz]ers?|lasers?"
    r"|voltages?|acqui\w+|process\w*|prep\w*|protocols?|sop|experiments?|exp|expt|fr(ee|o)z\w*|fresh|thaw\w*|cryo\w*"
    r"|stor(age|ed)|preserv\w*|fix(ed|ation|ative)|lysis|buffers?|anticoagulant|ship\w*|courier|viability|biobank"
    r"|edta|heparin|citrate|ficoll|fortessa|lsr|canto|symphony|aurora|helios|cytof|cytoflex|charge|lauf|gerät)\b"
)
_MAYBE_HANDLING = re.compile(
    r"\b(sites?|cent(er|re)s?|labs?|laboratory|hospitals?|clinics?|institut\w+|city|country|location|sources?|origin"
    r"|vendors?|suppliers?|material|tissue|tubes?|(sample|specimen) type|dates?|datum|year|month|season|order|delay"
    r"|collect\w+|drawn?|sampling|isolat\w+|sort\w*|measure\w*|transport\w*|cages?|by|wave)\b"
)
_CLINICAL = re.compile(
    r"\b(diagnos\w+|dx|disease\w*|severity|stage|grade|scores?|risk|symptom\w*|onset|birth|dob|age|discharg\w+|stay"
    r"|admi[st]\w+|icu|hospitali[sz]\w+|ventilat\w+|oxygen|treat\w*|therap\w+|drugs?|medicat\w+|regimen|art|dose"
    r"|vaccin\w+|infect\w+|vir(al|us|emi\w+)|sero\w+|pcr|tumou?r|cancer|metasta\w+|histolog\w+|patholog\w+|mutation\w*"
    r"|genotype|phenotype|subtype|respon\w+|recist|bor|benefit|relaps\w+|recur\w+|progress\w+|remission|surviv\w+|os"
    r"|pfs|death|dead|died|alive|vital|events?|outcome|status|complication\w*|comorbid\w+|surgery|transplant\w*"
    r"|delivery|gestation\w*|ga|follow|clinical|result|stim\w*|visit|time ?point)\b"
)
_GROUPING = re.compile(
    r"\b(groups?|grp|class|labels?|category|condition|arm|case|control|type|target|y|time|days?|weeks?)\b"
)
_DAY = re.compile(r"(day|week)( (no|nr|number))?")
_ANSWER = re.compile(
    r"(yes|no|y|n|true|false|pos\w*|neg\w*|low|high|mild|moderate|severe|present|absent|(fe)?male|m|f)"
)


class Nature(Enum):
    HANDLING = auto()
    UNKNOWN = auto()
    """Nothing says what it is."""
    TRAIT = auto()
    """Answers or grades, which are seldom about handling."""
    OUTCOME = auto()
    """The outcome under another name, or a consequence of it."""


@dataclass(frozen=True)
class SplittingColumn:
    name: str
    nature: Nature
    exceptions: int
    """How many subjects lie on the wrong side."""
    is_number: bool


def names_handling(text: str) -> bool:
    phrase = phrase_of(text)
    return bool(_HANDLING.search(phrase) or (_MAYBE_HANDLING.search(phrase) and not _CLINICAL.search(phrase)))


def splitting_columns(sheet: Sheet, design: Design, named: Collection[str]) -> Iterator[SplittingColumn]:
    """Those that split a class from the rest, or high outcomes from low, and that the design does not allow for."""
    sides = _sides(design)
    allowed_for: list[Collection[object]] = list(design.batch_columns.values())
    allowed_for += [entries for entries in design.covariates.values() if _is_labels(entries)]
    if any(_decides(levels, design.outcomes.labels) for levels in allowed_for):
        return  # the verdict cannot be a signal
    for column, texts in sheet.columns.items():
        is_mostly_distinct = 2 * len({texts[sample] for sample in design.samples}) > len(design.samples)
        if column in named or (is_mostly_distinct and not names_handling(column)):
            continue
        label_of = {sample: "" if is_missing(label) else label for sample, label in sheet.labels(column).items()}
        labels = [label_of[sample] for sample in design.samples]
        nature = _nature(column, labels, design)
        if nature is Nature.OUTCOME or (nature is not Nature.HANDLING and not design.outcomes.class_sizes()):
            continue
        levels = with_batches(design, column, label_of).batch_columns[column]
        if any(_decides(known, levels) for known in allowed_for):
            continue
        if nature is Nature.TRAIT and not _decides(levels, design.outcomes.labels):
            continue
        has_numbers = _has_many_numbers(labels)
        found = [] if has_numbers else [_exceptions(design, number_levels(levels), side) for side in sides]
        if nature is Nature.HANDLING and (ranks := _ranks(labels, design)) is not None:
            found += [_exceptions(design, ranks, side, ordered=True) for side in sides]
        if counts := [count for count in found if count is not None]:
            yield SplittingColumn(column, nature, min(counts), has_numbers)


def _nature(column: str, labels: list[str], design: Design) -> Nature:
    header = phrase_of(column)
    values = set(labels) - {""}
    if _HANDLING.search(header):
        return Nature.HANDLING
    if _CLINICAL.search(header) or _spells_the_classes(labels, design):
        return Nature.OUTCOME
    if _MAYBE_HANDLING.search(header) or any(_HANDLING.search(phrase_of(value)) for value in values):
        return Nature.HANDLING
    classes = design.outcomes.labels
    own_words = {word for text in (design.outcome, *design.outcomes.class_sizes()) for word in words_of(text)}
    is_blank_for_a_class = {name for name, label in zip(classes, labels, strict=True) if label} != set(classes)
    if own_words & set(header.split()) or is_blank_for_a_class:
        return Nature.OUTCOME
    if _DAY.fullmatch(header) and _decides(design.subjects, classes):  # unless it is a subject's before and after
        return Nature.UNKNOWN
    if _GROUPING.search(header):
        return Nature.OUTCOME
    if all(_ANSWER.fullmatch(label_key(value)) for value in values) or "0" in map(label_key, values):
        return Nature.TRAIT
    if any(reads_as_control(value) or _CLINICAL.search(phrase_of(value)) for value in values):
        return Nature.OUTCOME
    return Nature.UNKNOWN


def _spells_the_classes(labels: list[str], design: Design) -> bool:
    """Whether most labels hold the letters of their class in order, or the reverse, as NR and non-responder do."""

    def abbreviates(short: str, long: str) -> bool:
        letters = iter(long)
        return short[:1] == long[:1] and all(letter in letters for letter in short)

    pairs = [(label_key(label), label_key(name)) for label, name in zip(labels, design.outcomes.labels, strict=True)]
    alike = {pair for pair in set(pairs) if abbreviates(*pair) or abbreviates(*reversed(pair))}
    return sum(pair in alike for pair in pairs) >= 0.9 * len(pairs)


def _sides(design: Design) -> list[Mask]:
    targets = design.outcomes.targets()
    if design.outcomes.class_sizes():
        return list(targets.T[design.outcomes.is_binary :] == 1)
    return [targets[:, 0] > np.median(targets)]


def _is_labels(entries: list[float | str | None]) -> bool:
    return len(set(entries)) <= 2 or any(isinstance(entry, str) for entry in entries)


def _decides(levels: Collection[object], others: Collection[object]) -> bool:
    return len(set(zip(levels, others, strict=True))) == len(set(levels))


def _has_many_numbers(labels: list[str]) -> bool:
    """A quantity, and not a few numbered batches."""
    values = set(labels) - {""}
    return len(values) > max(_FEW_NUMBERS, len(labels) / 2) and all(map(is_number, values))


def _ranks(labels: list[str], design: Design) -> Indices | None:
    """Of numbers or dates, with blanks first. The files' own order of acquisition takes the place of dates."""
    texts = {label: label for label in labels if label}
    numbers: dict[str, float | None] = dict(day_numbers(texts))
    if len(numbers) < len(texts):
        numbers = {text: parse_number(text.replace(",", ".")) for text in texts}
    elif design.orders:
        return None
    if None in numbers.values():
        return None
    return np.unique(np.array([numbers.get(label, -np.inf) for label in labels]), return_inverse=True)[1]


def _exceptions(design: Design, levels: Indices, side: Mask, *, ordered: bool = False) -> int | None:
    """None unless the levels split this side from the rest, wholly or nearly, and better than chance would.

    An identifier splits any outcome, and so no better than by chance. A subject's like samples count once.
    """
    units = np.unique(np.column_stack([design.outcomes.subjects, levels, side]), axis=0)
    levels = units[:, 1]
    inside = units[:, 2]
    sizes = np.bincount(levels)

    def mistakes(inside: Vector) -> int:
        counts = np.bincount(levels, inside)
        if not ordered:
            return int(np.minimum(counts, sizes - counts).sum())
        if_above = counts.cumsum() + (sizes - counts).sum() - (sizes - counts).cumsum()
        return int(np.minimum(if_above, len(inside) - if_above).min())

    found = mistakes(inside)
    if found > MOST_MISTAKES * min(inside.sum(), len(inside) - inside.sum()):
        return None
    random = random_stream(0, "splitting columns")
    as_good = sum(mistakes(random.permutation(inside)) <= found for _ in range(_PERMUTATIONS))
    return found if (1 + as_good) / (1 + _PERMUTATIONS) <= _CHANCE else None
