"""A process that runs one job after another, so that each import and kernel is loaded once."""

import gc
import os
import resource
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, get_type_hints

from vopo.errors import explanation


@dataclass(frozen=True)
class Task:
    script: Path
    wildcards: dict[str, str]
    inputs: dict[str, list[Path]]
    others: dict[str, Any]
    """Params and outputs, which are passed as they are."""
    log: Path


def serve(connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    while True:
        try:
            task = connection.recv()
        except EOFError:
            os._exit(0)
        connection.send(_attempt(task))
        gc.collect()  # what the job left in cycles would add to the next one's memory
        gc.freeze()


def _end_with_parent() -> None:
    """The parent holds the other end of standard input, and never writes to it."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def _attempt(task: Task) -> bool:
    with task.log.open("ab") as log:
        os.dup2(log.fileno(), sys.stdout.fileno())
        os.dup2(log.fileno(), sys.stderr.fileno())
    started = time.process_time()
    try:
        main = _main_of(task.script)
        main(**_arguments(main, task))
    except Exception as error:
        print(explanation(error) or traceback.format_exc(), flush=True)
        return False
    used = f"{_peak_megabytes():.0f} MB and {time.process_time() - started:.3f} s of processor time"
    print(f"Used {used}. The memory is the worker's peak so far.", flush=True)
    return True


@cache
def _main_of(script: Path) -> Callable[..., None]:
    namespace = {"__name__": script.stem}
    exec(compile(script.read_bytes(), script, "exec"), namespace)
    gc.freeze()  # or every collection walks all that was imported
    return namespace["main"]  # type: ignore[return-value]


def _arguments(main: Callable[..., None], task: Task) -> dict[str, Any]:
    """Wildcards and inputs, each as the type that `main` declares for it."""
    types = get_type_hints(main)
    wildcards = {name: types[name](text) for name, text in task.wildcards.items() if name in types}
    inputs = {name: _as_declared(paths, types[name]) for name, paths in task.inputs.items()}
    return wildcards | inputs | task.others


def _as_declared(paths: list[Path], declared: Any) -> Any:
    if declared == list[Path]:
        return paths
    if declared == Path | None and not paths:
        return None
    if declared in (Path, Path | None) and len(paths) == 1:
        return paths[0]
    raise TypeError(f"An input of {len(paths)} files cannot be passed as {declared}.")


def _peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


if __name__ == "__main__":
    serve(Connection(int(sys.argv[1])))
