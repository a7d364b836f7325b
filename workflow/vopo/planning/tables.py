"""The optional jobs of gated tables: the five-method comparison, and gates against clusters."""

from dataclasses import replace

from vopo.features.rows import rows_of
from vopo.planning.checked import CheckedProject
from vopo.planning.chunks import in_chunks
from vopo.project.design import Design

RESAMPLES_PER_CHUNK = 125


def plan_bootstrap(project: CheckedProject, name: str) -> list[range]:
    is_possible = project.designs[name].outcomes.is_binary and name not in project.joinings
    return in_chunks(_resamples_asked_for(project, name), RESAMPLES_PER_CHUNK) if is_possible else []


def bootstrap_notes(project: CheckedProject, name: str) -> list[str]:
    if _resamples_asked_for(project, name) and name in project.joinings:
        return ["The five-method comparison is for one source, so it was not run. Choose a tube with `where`."]
    if _resamples_asked_for(project, name) and not plan_bootstrap(project, name):
        return ["The five-method comparison is for two classes, so it was not run for this outcome."]
    return []


def plan_rivals(project: CheckedProject, name: str) -> dict[str, Design]:
    """The analyses of FCS files that ask the question of this analysis of a table."""
    if name not in project.tables or name in project.joined_tables:
        return {}
    return {
        other: shared
        for other, design in project.designs.items()
        if other not in {*project.tables, *project.joinings, *project.joined_tables}
        and (shared := shared_question(design, project.designs[name]))
    }


def shared_question(first: Design, second: Design) -> Design | None:
    """The design of the samples that both have, if the two agree on those and they are enough to split."""
    samples = sorted(set(first.samples) & set(second.samples))
    one = first.take(rows_of(samples, first.samples).tolist())
    other = second.take(rows_of(samples, second.samples).tolist())
    is_same = (
        type(one.outcomes) is type(other.outcomes)
        and one.outcome == other.outcome
        and one.outcomes.labels == other.outcomes.labels
        and one.outcomes.class_sizes() == other.outcomes.class_sizes()
        and one.outcomes.subjects.tolist() == other.outcomes.subjects.tolist()
        and one.baselines == other.baselines
    )
    return replace(one, covariates={}) if is_same and not one.outcomes.shortage() else None


def _resamples_asked_for(project: CheckedProject, name: str) -> int:
    chosen = project.config["analyses"][name]
    return chosen["bootstraps"] if name in project.tables or chosen["stability"] else 0
