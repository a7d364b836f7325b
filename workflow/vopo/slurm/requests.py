"""The memory and time that a submission asks for."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import ceil
from typing import Any, Self

from snakemake.iocontainers import ResourceList

from vopo.planning.costs import START_SECONDS, estimate_needs
from vopo.planning.plan import Plan
from vopo.slurm.states import Remedy


@dataclass(frozen=True)
class Request:
    """The plugin reads one of these as it would a job."""

    name: str
    megabytes: int
    minutes: int
    others: Mapping[str, Any]
    """Snakemake's resources, such as the partition."""
    threads: int = 1

    def __str__(self) -> str:
        return f"{self.megabytes} MB and {self.minutes} minutes"

    @property
    def resources(self) -> ResourceList:
        memory = "mem_mb_per_cpu" if self.others.get("mem_mb_per_cpu") else "mem_mb"
        return ResourceList(fromdict={**self.others, memory: self.megabytes, "runtime": self.minutes})

    def after(self, remedy: Remedy, most_megabytes: int | None) -> Self | None:
        """What to ask for next. None where no request would do better."""
        match remedy:
            case Remedy.AGAIN:
                return self
            case Remedy.MORE_TIME:
                return replace(self, minutes=2 * self.minutes)
            case Remedy.MORE_MEMORY if most_megabytes is None:
                return replace(self, megabytes=2 * self.megabytes)
            case Remedy.MORE_MEMORY if most_megabytes and self.megabytes < most_megabytes:
                return replace(self, megabytes=min(2 * self.megabytes, most_megabytes))
        return None


def first_request(members: list[Any], plan: Plan, workflow: Any) -> Request:
    """Members run one after another in one process: their times add up, their memory doesn't, and they start once."""
    overrides = workflow.resource_settings.overwrite_resources
    seconds = 0.0
    allowance = 0
    for member in members:
        if "runtime" in overrides.get(member.rule.name, ()):
            seconds += 60 * member.resources.runtime
        else:
            seconds += estimate_needs(member.rule.name, plan, member.wildcards_dict, attempt=1).work_seconds
            allowance = START_SECONDS + workflow.execution_settings.latency_wait
    largest = max(members, key=_megabytes)
    return Request(
        name=largest.rule.name,
        megabytes=_megabytes(largest),
        minutes=ceil((allowance + seconds) / 60),
        others=dict(largest.resources.items()),
    )


def _megabytes(member: Any) -> int:
    return member.resources.get("mem_mb_per_cpu") or member.resources.mem_mb
