"""A run's right to write in the project.

The lease is a file, which also carries the plan to jobs on other nodes. Each run deletes the leases before its own, and
a job delivers its files only under a lease that still stands. So a job that outlives its run can do no harm.
"""

import atexit
import errno
import fcntl
import os
import pickle
import secrets
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from vopo.errors import InputError
from vopo.files import PARTIAL, atomically, remove
from vopo.jobs.job import RESULTS, WORK

RUN_VARIABLE = "VOPO_RUN"
LEASES = WORK / "runs"
_LOCK = WORK / "run.lock"
_NO_LOCKS_HERE = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP, errno.EINVAL)


@dataclass(frozen=True)
class Lease:
    run: str

    @classmethod
    def take(cls) -> Self:
        """Refuse to disturb a live run, and cut off the jobs of a dead one."""
        LEASES.mkdir(parents=True, exist_ok=True)
        _lock()
        _end_earlier_runs()
        lease = cls(secrets.token_hex(6))
        lease.path.touch()
        atexit.register(lease.path.absolute().unlink, missing_ok=True)
        os.environ[RUN_VARIABLE] = lease.run
        return lease

    @classmethod
    def inherit(cls) -> Self:
        """That of the run that submitted this job."""
        lease = cls(os.environ.get(RUN_VARIABLE, "unknown"))
        lease.check()
        return lease

    @property
    def path(self) -> Path:
        return LEASES / self.run

    def check(self) -> None:
        try:
            self.path.open("rb").close()  # opening asks a network file system afresh, where a look may not
        except OSError:
            raise InputError(
                f"The run that this job belongs to has ended, or a later run has taken over {Path.cwd()}. "
                "The job's work was discarded."
            ) from None

    def staged(self, output: Path) -> Path:
        """Where a job writes an output until it is delivered: beside it, so on the same disk."""
        return output.with_name(f"{PARTIAL}{self.run}-{output.name}")

    def share(self, plan: Any) -> None:
        self.check()
        with atomically(self.path) as partial:
            partial.write_bytes(pickle.dumps(plan))

    def shared_plan(self) -> Any:
        return pickle.loads(self.path.read_bytes())


def is_leased(project: Path) -> bool:
    """Whether this process belongs to a run that may write there."""
    return (project / LEASES / os.environ.get(RUN_VARIABLE, "")).is_file()


def _lock() -> None:
    """Held until this process ends, however it ends, so a live run can be told from a dead one."""
    descriptor = os.open(_LOCK, os.O_RDWR | os.O_CREAT)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise InputError(
            f"Another run is working in {Path.cwd()} ({_LOCK.read_text()}). Wait for it to finish, or stop it."
        ) from None
    except OSError as error:
        if error.errno not in _NO_LOCKS_HERE:
            raise
        print(
            f"Note: the file system of {Path.cwd()} has no locks (flock). "
            "If another run is working here, it will stop and this one will take over.",
            file=sys.stderr,
        )
    os.ftruncate(descriptor, 0)
    os.write(descriptor, f"process {os.getpid()} on {os.uname().nodename}".encode())


def _end_earlier_runs() -> None:
    earlier = list(LEASES.iterdir())
    if not earlier:
        return
    print(
        "Note: an earlier run was killed and left a stale lock. It is now removed, and the work resumes. "
        "Any jobs of that run that are still going will deliver nothing.",
        file=sys.stderr,
    )
    # In this order: a job that has just seen its lease then finds nothing to deliver.
    for lease in earlier:
        remove(lease)
    for folder in (WORK, RESULTS):
        for partial in list(folder.rglob(f"{PARTIAL}*")):
            remove(partial)
