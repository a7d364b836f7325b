from collections.abc import Callable
from typing import Any

Settings = dict[str, Any]


def run_job(main: Callable[..., None]) -> None:
    """Does nothing: a worker calls each script's `main`."""
