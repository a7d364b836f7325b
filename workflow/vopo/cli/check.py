"""List every problem with a project, or else summarise its design."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from vopo.cli.terminal import say
from vopo.planning.check import check_project, describe
from vopo.planning.checked import CheckedProject


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("directory", metavar="DIR", type=Path, nargs="?", default=Path(), help="the project's folder")


def run(arguments: Namespace) -> int:
    show(check_project(arguments.directory))
    say("No problems found.", "green")
    return 0


def show(project: CheckedProject) -> None:
    for note in project.notes:
        say(f"Note: {note}", "yellow")
    for line in describe(project):
        say(line, None if line.startswith(" ") else "bold")
