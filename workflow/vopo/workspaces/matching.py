"""Which of a workspace's samples a file is, though it may have been moved or renamed since."""

import unicodedata
from collections import defaultdict
from pathlib import Path

from vopo.cells.header import Header
from vopo.errors import InputError, listed
from vopo.project.sample_files import readable
from vopo.workspaces.records import GatedSample, Tree, Workspace

IDENTIFYING_KEYWORDS = ("date", "btim", "fil", "tot")


class Samples:
    """A workspace's, by what a file may show of them."""

    def __init__(self, path: Path, workspace: Workspace) -> None:
        self.path = path
        self.workspace = workspace
        self._by_name: dict[str, list[GatedSample]] = defaultdict(list)
        self._by_keywords: dict[tuple[str, ...], list[GatedSample]] = defaultdict(list)
        for sample in workspace["samples"]:
            for name in {_folded(sample["name"]), _folded(file_name(sample))}:
                self._by_name[name].append(sample)
            self._by_keywords[_acquisition(sample["keywords"])].append(sample)

    def of(self, header: Header) -> GatedSample:
        common = self.workspace["common"]
        return self._with_common_gates(header, common) if common else self._in_flowjo(header)

    def has_own_gates(self, header: Header) -> bool:
        return bool(self._tailored_to(header))

    def _tailored_to(self, header: Header) -> list[GatedSample]:
        """Cytobank keeps the original's name in $FIL when it exports a file."""
        names = (header.path.name, header.keywords.get("fil", ""))
        return next(filter(None, (self._by_name.get(_folded(name)) for name in names)), [])

    def _with_common_gates(self, header: Header, common: Tree) -> GatedSample:
        own = self._tailored_to(header)
        tree = Tree(gates=common["gates"] | (own[0]["tree"]["gates"] if own else {}), paths=common["paths"])
        return GatedSample(name=header.path.name, location="", keywords={}, events=None, matrix="", tree=tree)

    def _in_flowjo(self, header: Header) -> GatedSample:
        acquisition = _acquisition(header.keywords)
        named = self._by_name.get(_folded(header.path.name), [])
        acquired = self._by_keywords.get(acquisition, []) if header.keywords.get("btim") else []
        found = [sample for sample in named if _acquisition(sample["keywords"]) == acquisition] or acquired or named
        if not found:
            known = listed(map(file_name, self.workspace["samples"]), 3)
            raise InputError(
                f"it is not a sample of {self.path}, which has {known}.\n"
                "Add it to the workspace and gate it there, or leave it out."
            )
        sample = self._nearest(header.path, found)
        if header.keywords and sample["events"] not in (None, header.events):
            raise InputError(
                f"it has {header.events:,} events, and had {sample['events']:,} when it was gated in {self.path}.\n"
                "Use the file that was gated, or load this one into the workspace."
            )
        return sample

    def _nearest(self, file: Path, samples: list[GatedSample]) -> GatedSample:
        """Of samples that look alike, the one whose folders are most like the file's."""
        likeness = [_shared_ending(file, sample["location"]) for sample in samples]
        best = [sample for sample, each in zip(samples, likeness, strict=True) if each == max(likeness)]
        gated = [sample for sample in best if sample["tree"]["gates"]] or best
        if any(sample["tree"] != gated[0]["tree"] for sample in gated):
            raise InputError(
                f"it could be any of {listed(sample['location'] for sample in gated)} in {self.path}, whose gates "
                "differ.\nGive it the name and folder that it has there, or remove its doubles from the workspace."
            )
        return gated[0]


def file_name(sample: GatedSample) -> str:
    return sample["location"].rpartition("/")[2] or sample["name"]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", readable(name)).casefold().removesuffix(".fcs")


def _acquisition(keywords: dict[str, str]) -> tuple[str, ...]:
    return tuple(keywords.get(key, "").strip() for key in IDENTIFYING_KEYWORDS)


def _shared_ending(file: Path, location: str) -> int:
    pairs = zip(reversed(file.absolute().parts), reversed(location.split("/")), strict=False)
    same = [_folded(ours) == _folded(theirs) for ours, theirs in pairs]
    return [*same, False].index(False)
