"""The jobs that the rules describe. All that vopo uses of Snakemake's rule objects is here."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from snakemake.exceptions import InputFunctionException
from snakemake.io import ancient
from snakemake.rules import Rule

from vopo.errors import InputError, explained
from vopo.jobs.code import script_of
from vopo.jobs.job import LOGS, Job, job_name

Wildcards = dict[str, str]


class Graph:
    """Snakemake's own graph holds only a run's targets, and is built too late to tell it what is out of date."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._all_rules = {rule.name: rule for rule in rules}
        self._rules = {name: rule for name, rule in self._all_rules.items() if rule.output}
        self._jobs: dict[str, Job] = {}
        self._producers: dict[Path, Job] = {}
        for rule in self._rules.values():
            _check_arguments(rule)

    @property
    def rule_names(self) -> list[str]:
        return list(self._rules)

    @property
    def results_of_any_analysis(self) -> list[str]:
        """As patterns for `glob`."""
        outputs = [str(output) for rule in self._rules.values() for output in rule.output]
        prefix = "results/analyses/"
        ends = [re.split(r"}/?", output)[-1] for output in outputs if output.startswith(prefix)]
        return [f"{prefix}*/{end}" for end in ends]

    def give_logs(self) -> None:
        for rule in self._rules.values():
            patterns = {name: f"{{{name}}}" for name in _wildcard_names(rule)}
            rule.log_modifier = rule.output_modifier
            rule.set_log(f"{LOGS / job_name(rule.name, patterns)}.log")

    def ignore_times(self, is_due: Callable[[Job], bool]) -> None:
        """Ask `is_due` of each job that Snakemake considers. The inputs of one that is not are marked `ancient`.

        The rules cannot mark them all, because Snakemake skips even a forced job if those of its inputs are remade.
        """

        def marking(rule: Rule) -> Callable[..., Any]:
            def expand_input(wildcards: Wildcards, **options: Any) -> Any:
                with explained(), _unknown_names_refused(rule, wildcards):
                    expanded = Rule.expand_input(rule, wildcards, **options)
                    due = is_due(self.job(rule.name, wildcards))
                if not due:
                    for file in expanded[0]:
                        ancient(file)
                return expanded

            return expand_input

        for rule in self._rules.values():
            rule.expand_input = marking(rule)

    def job(self, rule: str, wildcards: Wildcards) -> Job:
        ordered = {name: wildcards[name] for name in _wildcard_names(self._rules[rule])}
        name = job_name(rule, ordered)
        if name not in self._jobs:
            self._jobs[name] = self._expand(self._rules[rule], ordered)
        return self._jobs[name]

    def producers(self, paths: Iterable[Path]) -> Iterator[Job]:
        for path in paths:
            if path not in self._producers:
                (rule,) = (rule for rule in self._rules.values() if rule.is_producer(str(path)))
                self._producers[path] = self.job(rule.name, rule.get_wildcards(str(path)))
            yield self._producers[path]

    def needed_for(self, target: str) -> dict[str, Job]:
        """By name, every job that leads to a target rule."""
        needed: dict[str, Job] = {}
        unvisited = list(self.producers(map(Path, self._all_rules[target].input)))
        while unvisited:
            job = unvisited.pop()
            if job.name not in needed:
                needed[job.name] = job
                unvisited += self.producers(job.input_paths)
        return needed

    def _expand(self, rule: Rule, wildcards: Wildcards) -> Job:
        inputs = Rule.expand_input(rule, wildcards)[0]
        outputs = rule.expand_output(wildcards)[0]
        params = rule.expand_params(wildcards, inputs, outputs, None)[0]
        return Job(
            rule=rule.name,
            wildcards=wildcards,
            inputs={name: _paths(files) for name, files in inputs.items()},
            params=dict(params.items()),
            outputs={name: _path(file) for name, file in outputs.items()},
        )


@contextmanager
def _unknown_names_refused(rule: Rule, wildcards: Wildcards) -> Iterator[None]:
    """A mistyped target can fit a rule, and then names a sample or an analysis that the plan lacks."""
    try:
        yield
    except InputFunctionException as error:
        cause = error.__context__
        if not isinstance(cause, KeyError) or cause.args[0] not in wildcards.values():
            raise
        target = rule.expand_output(wildcards)[0][0]
        raise InputError(f'{target} cannot be made: nothing in this project is named "{cause.args[0]}".') from None


def _paths(files: str | list[str]) -> list[Path]:
    return [_path(files)] if isinstance(files, str) else list(map(_path, files))


def _path(file: str) -> Path:
    """From Python 3.12 a Path keeps the very string. Snakemake's holds its rule, which cannot go to a worker."""
    return Path(str(file))


def _wildcard_names(rule: Rule) -> list[str]:
    """In the order of the first output's path."""
    return sorted(rule.wildcard_names, key=lambda name: str(rule.output[0]).index(f"{{{name}"))


def _check_arguments(rule: Rule) -> None:
    """A rule's names must be its script's parameters, so that a misspelt one cannot pass for an empty one."""
    script = script_of(rule.name)
    functions = [node for node in ast.parse(script.read_bytes()).body if isinstance(node, ast.FunctionDef)]
    (main,) = (function for function in functions if function.name == "main")
    taken = {argument.arg for argument in [*main.args.args, *main.args.kwonlyargs]} - rule.wildcard_names
    given = [*rule.input.keys(), *rule.params.keys(), *rule.output.keys()]
    if sorted(given) != sorted(taken):
        raise TypeError(f"The rule {rule.name} gives {sorted(given)}, but {script} takes {sorted(taken)}.")
