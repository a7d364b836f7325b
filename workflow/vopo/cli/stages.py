"""The stages that progress is shown by, and the time that each has taken."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from vopo.locations import APP

# A rule's stage is the file that holds it, unless it is one of these, which take long enough to be shown apart.
_STAGE_OF_RULE = {
    "cluster": "Clustering each sample",
    "classify": "Cross-validation",
    "permute": "Permutation test",
    "bootstrap": "Five-method comparison",
}
# Where a file's name is not title enough.
_STAGE_OF_FILE = {
    "clustering": "Metaclustering",
    "batches": "Batch correction",
    "analysis": "Verdict",
    "provenance": "Features",
    "model": "Saved model",
    "tables": "Five-method comparison",
    "resampling": "The paper's experiments",
    "comparison": "The paper's experiments",
}


@dataclass
class Stage:
    title: str
    total: int
    done: int = 0
    failed: set[int] = field(default_factory=set)
    _running: set[int] = field(default_factory=set)
    _seconds: float = 0
    _since: float = 0
    _seconds_of_done: float = 0

    @property
    def has_started(self) -> bool:
        return self._since > 0

    def start(self, job: int, now: float) -> None:
        self._count_until(now)
        self.failed.discard(job)
        self._running.add(job)

    def finish(self, job: int, now: float) -> None:
        self._count_until(now)
        self._running.discard(job)
        self.done += 1
        self._seconds_of_done = self._seconds

    def fail(self, job: int, now: float) -> None:
        self._count_until(now)
        self._running.discard(job)
        self.failed.add(job)

    def seconds(self, now: float) -> float:
        """The time in which at least one of its jobs ran."""
        return self._seconds + (now - self._since if self._running else 0)

    def seconds_left(self, now: float) -> float | None:
        """At its pace so far. None where there is none to go by, or it has been overtaken."""
        if not self.done or self.done == self.total or self.failed:
            return None
        left = self._seconds_of_done * self.total / self.done - self.seconds(now)
        return left if left > 0 else None

    def _count_until(self, now: float) -> None:
        self._seconds = self.seconds(now)
        self._since = now


def stages_by_rule(jobs_by_rule: Mapping[str, int]) -> dict[str, Stage]:
    """In the order of the workflow. Rules that only name targets have no stage."""
    titles = {rule: title for rule, title in _titles().items() if jobs_by_rule.get(rule)}
    totals: Counter[str] = Counter()
    for rule, title in titles.items():
        totals[title] += jobs_by_rule[rule]
    stages = {title: Stage(title, total) for title, total in totals.items()}
    return {rule: stages[title] for rule, title in titles.items()}


def _titles() -> dict[str, str]:
    titles = {}
    for included in re.findall(r'^include: "(.+)"', (APP / "Snakefile").read_text(encoding="utf-8"), re.MULTILINE):
        file = APP / included
        title = _STAGE_OF_FILE.get(file.stem, file.stem.replace("_", " ").capitalize())
        for rule in re.findall(r"^use rule job as (\w+)", file.read_text(encoding="utf-8"), re.MULTILINE):
            titles[rule] = _STAGE_OF_RULE.get(rule, title)
    return titles
