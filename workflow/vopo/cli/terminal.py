"""Writing to the terminal."""

from rich.console import Console


def plain_console() -> Console:
    """Users' text is shown as it is: `[red]` in a label is no markup, and a path is never broken."""
    return Console(markup=False, emoji=False, highlight=False, soft_wrap=True)


def say(text: str, style: str | None = None) -> None:
    plain_console().print(text, style=style)
