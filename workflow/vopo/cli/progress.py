"""Progress by stage: bars in a terminal, and elsewhere a line now and then."""

import time
from collections.abc import Iterable
from datetime import timedelta

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from vopo.cli.stages import Stage

_SECONDS_BETWEEN_LINES = 60


class Progress:
    """The bars are drawn by the clock and not for each job, so many jobs cost no more than few."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._stages: list[Stage] = []
        self._live = Live(console=console, get_renderable=self._bars, refresh_per_second=2)
        self._has_bars = console.is_terminal and not console.is_dumb_terminal
        self._last_line = time.time()

    def start(self, stages: Iterable[Stage]) -> None:
        self._stages = list({stage.title: stage for stage in stages}.values())
        if self._has_bars:
            self._live.start()

    def advanced(self, stage: Stage, now: float) -> None:
        if stage.done == stage.total or now - self._last_line >= _SECONDS_BETWEEN_LINES:
            self._print_line(stage, now)

    def failed(self, stage: Stage, now: float) -> None:
        """At once, since the run goes on until the jobs that have started are done."""
        if len(stage.failed) == 1:
            self._print_line(stage, now)

    def stop(self) -> None:
        self._live.stop()

    def _print_line(self, stage: Stage, now: float) -> None:
        if not self._has_bars:
            self._last_line = now
            line = f"{stage.title:<24} {stage.done}/{stage.total} {_time_taken(stage, now)} {_outlook(stage, now)}"
            self._console.print(line.rstrip())

    def _bars(self) -> Table:
        now = time.time()
        table = Table.grid(padding=(0, 1))
        for justify in ("left", "left", "right", "right", "left"):
            table.add_column(justify=justify, no_wrap=True)
        for stage in self._stages:
            table.add_row(
                stage.title,
                ProgressBar(stage.total, stage.done, width=24),
                f"{stage.done}/{stage.total}",
                _time_taken(stage, now),
                Text(_outlook(stage, now), style="red" if stage.failed else "dim"),
            )
        return table


def _time_taken(stage: Stage, now: float) -> str:
    return _clock(stage.seconds(now)) if stage.has_started else ""


def _outlook(stage: Stage, now: float) -> str:
    if stage.failed:
        return f"{len(stage.failed)} failed"
    left = stage.seconds_left(now)
    return "" if left is None else f"{_clock(left)} left"


def _clock(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))
