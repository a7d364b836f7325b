"""Start a project from FCS files, a gated table, a workspace or a published cohort."""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from vopo.cli.check import show
from vopo.cli.terminal import say
from vopo.errors import InputError
from vopo.planning.check import check_project
from vopo.planning.new_gates import list_populations
from vopo.planning.new_project import (
    NewProject,
    from_folder,
    from_recipe,
    from_table,
    refuse_to_overwrite,
    write_project,
)
from vopo.planning.recipes import SHEET_BUILDERS
from vopo.project.sample_files import readable


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("directory", metavar="DIR", type=Path, help="the project's folder, made if need be")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--fcs", metavar="FOLDER", type=Path, help="a folder of FCS files, or CSV files of cells")
    source.add_argument("--table", metavar="FILE", type=Path, help="a table of gated populations")
    source.add_argument("--cohort", metavar="NAME", help=f"a published cohort: {', '.join(SHEET_BUILDERS)}")
    parser.add_argument("--workspace", metavar="FILE", type=Path, help="your gates: FlowJo 10 or Gating-ML 2.0")
    parser.add_argument("--population", metavar="NAME", help="the workspace's population that holds the cells")
    parser.add_argument("--samples", metavar="SHEET", type=Path, help="your sample sheet: TSV, CSV or xlsx")
    parser.add_argument("--outcome", metavar="COLUMN", help="the column to predict")
    parser.add_argument("--event", metavar="COLUMN", help="for survival: the column that says who had the event")
    parser.add_argument("--subject", metavar="COLUMN", help="the column that says whose sample each is")


def run(arguments: Namespace) -> int:
    directory = arguments.directory
    refuse_to_overwrite(directory)
    project = _draft(arguments)
    write_project(directory, project)
    say(f"Wrote {', '.join(sorted(project.writers))} in {directory / 'config'}", "bold")
    for decision in project.decisions:
        say(f"  {readable(decision)}")

    where = shlex.quote(str(directory))
    if project.to_fill_in:
        columns = " and ".join(project.to_fill_in)
        say(f"Next, fill in {columns} in {directory / 'config/samples.tsv'}, then: vopo check {where}", "bold")
    elif arguments.cohort or _passes_check(directory):
        say(f"Next: vopo run {where}", "bold")
    else:
        say(f"Next, mend that in {directory / 'config'}, then: vopo check {where}", "bold")
    return 0


def _draft(arguments: Namespace) -> NewProject:
    named = {key: name for key in ("outcome", "event", "subject") if (name := getattr(arguments, key))}
    _check_sources(arguments)
    if arguments.fcs:
        return from_folder(
            arguments.directory, arguments.fcs, arguments.samples, named, arguments.workspace, arguments.population
        )
    if arguments.workspace:
        for line in list_populations(arguments.workspace):
            say(readable(line))
        return from_table(arguments.directory, arguments.workspace, arguments.samples, named)
    if arguments.table:
        return from_table(arguments.directory, arguments.table, arguments.samples, named)
    if named or arguments.samples:
        raise InputError(
            "A published cohort has its own sheet and outcome. Leave out --samples, --outcome, --event and --subject."
        )
    return from_recipe(arguments.cohort)


def _check_sources(arguments: Namespace) -> None:
    if not (arguments.fcs or arguments.table or arguments.cohort or arguments.workspace):
        raise InputError("Say what the project starts from, with --fcs, --table, --workspace or --cohort.")
    if arguments.workspace and (arguments.table or arguments.cohort):
        raise InputError("--workspace goes with --fcs, or alone. Leave out --table and --cohort.")
    if arguments.population and not (arguments.workspace and arguments.fcs):
        raise InputError("--population takes cells from files by a workspace's gates. Add --fcs and --workspace.")


def _passes_check(directory: Path) -> bool:
    try:
        show(check_project(directory))
    except InputError as error:
        say(f"\n{error}\n", "yellow")
        return False
    return True
