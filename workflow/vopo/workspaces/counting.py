"""Gating whole files during the check, to learn their counts or to hold them to FlowJo's."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass

from vopo.cells.header import Header
from vopo.cells.problems import about
from vopo.workspaces.columns import Columns
from vopo.workspaces.gating import gating_of, needed_gates
from vopo.workspaces.memo import Memo
from vopo.workspaces.population import Counts, GatedPopulation
from vopo.workspaces.records import GatedSample, Workspace

EVENTS_TO_CHECK = 2_000_000
"""In all files together, so that the check of a large cohort stays short."""


@dataclass(frozen=True)
class GatedFile:
    header: Header
    sample: GatedSample
    population: GatedPopulation
    keys: dict[str, str]
    """The tree's key for each of the population's numbered gates."""

    def checked_counts(self, topic: str, memo: Memo) -> Counts:
        """By the tree's keys, and under the empty key all events."""
        population = self.population
        counts = memo.recall(topic, self.header.path, asdict(population), lambda: population.count(self.header))
        gates = self.sample["tree"]["gates"]
        with about(self.header.path):
            population.check(counts, {number: gates[key]["name"] for number, key in self.keys.items()})
        return {self.keys.get(number, ""): count for number, count in counts.items()}


def plan_gating(header: Header, workspace: Workspace, sample: GatedSample, wanted: list[str]) -> GatedFile:
    tree = sample["tree"]
    needed = needed_gates(tree, wanted)
    gating = gating_of(workspace, tree, needed)
    keys = dict(zip(gating["gates"], needed, strict=True))
    stored = {number: count for number, key in keys.items() if (count := tree["gates"][key]["count"]) is not None}
    return GatedFile(header, sample, GatedPopulation(gating, Columns(header).mixtures(gating), stored), keys)


def files_to_check(files: Mapping[str, GatedFile]) -> list[str]:
    """The smallest, and at least one."""
    chosen: list[str] = []
    events = 0
    for name in sorted(files, key=lambda name: (files[name].header.events, name)):
        events += files[name].header.events
        if chosen and events > EVENTS_TO_CHECK:
            break
        chosen.append(name)
    return chosen
