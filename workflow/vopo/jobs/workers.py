"""The warm processes in which jobs run. One that dies takes only its own job with it."""

import os
import signal
import subprocess
import sys
from multiprocessing import Pipe
from queue import Empty, LifoQueue

from vopo.jobs.worker import Task
from vopo.locations import APP, LIBRARY

# No result may depend on the number of cores.
_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "NUMBA_NUM_THREADS"], "1"
)


class WorkerDied(Exception):
    """The process ended in the middle of a job."""

    def __init__(self, status: int) -> None:
        if status == -signal.SIGKILL:
            cause = "It was killed (SIGKILL), which is what the system does when memory runs out."
            super().__init__(f"{cause} Run fewer jobs at once with --cores, or where there is more memory.")
        elif status < 0:
            super().__init__(f"It was ended by {signal.Signals(-status).name}.")
        else:
            super().__init__(f"Its process ended with status {status}.")


class Workers:
    """Starts a process only when none is idle, so there are as many as jobs have run at once."""

    def __init__(self) -> None:
        self._idle: LifoQueue[_Worker] = LifoQueue()

    def run(self, task: Task) -> bool:
        """Whether the task succeeded. All that it printed is in its log."""
        worker = self._take()
        succeeded = False
        try:
            succeeded = worker.run(task)
        finally:
            if succeeded:
                self._idle.put(worker)
            else:
                worker.stop()  # a failed job may have left anything behind
        return succeeded

    def stop(self) -> None:
        while not self._idle.empty():
            self._idle.get().stop()

    def _take(self) -> "_Worker":
        try:
            worker = self._idle.get_nowait()
        except Empty:
            return _Worker()
        return worker if worker.is_alive() else self._take()


class _Worker:
    def __init__(self) -> None:
        self._connection, far_end = Pipe()
        with far_end:
            # -P, or a stray random.py in the project would be imported
            command = [sys.executable, "-P", "-m", "vopo.jobs.worker", str(far_end.fileno())]
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, pass_fds=[far_end.fileno()], env=_environment()
            )

    def run(self, task: Task) -> bool:
        try:
            self._connection.send(task)
            return self._connection.recv()
        except (EOFError, ConnectionError):
            raise WorkerDied(self._process.wait()) from None

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def stop(self) -> None:
        self._connection.close()
        self._process.communicate()


def _environment() -> dict[str, str]:
    environment = os.environ | _ONE_THREAD | {"PYTHONIOENCODING": "utf-8:backslashreplace"}
    if LIBRARY.parent == APP / "workflow":  # a clone runs without being installed
        search = [str(LIBRARY.parent), os.getenv("PYTHONPATH")]
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, search))
    return environment
