"""Parts of samples' names that may name their subject, as P07 does in P07_pre and P07_6h."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations

from vopo.project.handling import names_handling
from vopo.project.words import phrase_of

FEWEST_REPEATED = 3
_MOST_TOKENS = 12
_ENOUGH_GROUPS = 100
_MOST = 0.75
_SAMPLES_PER_COMMON_PART = 10
_TOKEN = re.compile(r"\d+|[^\W\d_]+")
_SUBJECT_PREFIX = re.compile(r"p|pt|pat|patient|subj|subject|donor|mouse|animal|id")
_DATE = re.compile(r"(20)?\d\d\D?[01]\d\D?[0-3]\d|[0-3]\d\D?[0-3]\d\D?20\d\d")


@dataclass(frozen=True)
class Stems:
    """One way to read the names."""

    part: slice
    """Of a name's words and numbers."""
    names: Mapping[str, str]
    """By sample."""
    groups: list[list[str]]
    """The samples that share a stem."""

    def stem(self, sample: str) -> str:
        name = self.names[sample]
        tokens = list(_TOKEN.finditer(name))[self.part]
        return name[tokens[0].start() : tokens[-1].end()] if tokens else name

    def rest(self, sample: str) -> str:
        """What is left of the name, which may be its visit."""
        tokens = _tokens(self.names[sample])
        del tokens[self.part]
        return "_".join(tokens)


def possible_stems(names: Mapping[str, str], samples: list[str]) -> Iterator[Stems]:
    """Each run of the names' words and numbers that repeats among these samples as subjects do."""
    tokens = {sample: tuple(_tokens(names[sample])) for sample in samples}
    seen = set()
    for part in _parts({len(each) for each in tokens.values()}):
        if len({each[part][-1:] for each in tokens.values()}) == 1:
            continue  # the v of P07_v1 is no part of the subject
        members = defaultdict(list)
        for sample, each in tokens.items():
            members[each[part] or each].append(sample)
        groups = [group for group in members.values() if len(group) > 1]
        stems = Stems(part, names, groups)
        grouping = tuple(map(tuple, groups))
        if len(groups) >= FEWEST_REPEATED and grouping not in seen:
            seen.add(grouping)
            if _reads_as_subjects(stems, len(samples)):
                yield stems


def common_parts(names: Mapping[str, str]) -> Iterator[dict[str, str]]:
    """By sample, each word or number of the names that has few values, as a batch's or a class's does."""
    for column in zip(*map(_tokens, names.values()), strict=False):
        if 1 < len(set(column)) <= len(column) / _SAMPLES_PER_COMMON_PART:
            yield dict(zip(names, column, strict=True))


def _tokens(name: str) -> list[str]:
    return [token.casefold() for token in _TOKEN.findall(name)]


def _parts(lengths: set[int]) -> Iterator[slice]:
    """The longest come first, so that a number is judged with the word before it, as in run 3."""
    bounds = sorted(combinations(range(min(max(lengths), _MOST_TOKENS) + 1), 2), key=lambda ends: ends[0] - ends[1])
    for start, stop in bounds:
        yield slice(start, stop)
        if len(lengths) > 1:  # as in pre_P07 and 6h_P07
            yield slice(-stop, -start or None)


def _reads_as_subjects(stems: Stems, samples: int) -> bool:
    """Batches share a stem too, and are alike. But in them the rest of the name counts samples, and is no visit."""
    groups = stems.groups[:_ENOUGH_GROUPS]
    texts = [stems.stem(group[0]) for group in groups]
    # what all stems begin or end with, such as a study's name, says nothing of what tells them apart
    tokens = [_tokens(text) for text in texts]
    varying = [place for place, each in enumerate(zip(*tokens, strict=False)) if len(set(each)) > 1] or [0]
    words = phrase_of(" ".join(tokens[0][max(varying[0] - 1, 0) : varying[-1] + 1]))
    if _SUBJECT_PREFIX.fullmatch(words):
        return True
    if names_handling(words) or re.search(r"\b(day|well|pool)\b", words) or all(map(_DATE.fullmatch, texts)):
        return False
    rests = [stems.rest(sample) for group in groups for sample in group]
    if not words and sum(map(len, stems.groups)) < _MOST * samples:
        return False  # as LC10 and RT10, from two series of numbers
    if all(map(_DATE.search, rests)):
        return True
    is_few_large_groups = len(rests) / len(groups) > len(stems.groups)
    return not is_few_large_groups and any(_is_visit(part, groups) for part in [rests, *_columns(rests)])


def _columns(rests: list[str]) -> list[list[str]]:
    return [list(column) for column in zip(*(rest.split("_") for rest in rests), strict=False)]


def _is_visit(labels: list[str], groups: list[list[str]]) -> bool:
    """Whether these, in the order of the groups' samples, recur among the groups and seldom within one."""
    owners = [number for number, group in enumerate(groups) for _ in group]
    distinct_within = len(set(zip(owners, labels, strict=True)))
    return 2 * len(set(labels)) <= len(labels) and distinct_within >= _MOST * len(labels)
