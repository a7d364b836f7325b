import fcntl
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from projects import make_project_with_odd_names, vopo

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The long files first, so that no process is left to finish one alone."""
    items.sort(key=lambda item: item.path.parent.name != "workflow")


@pytest.fixture(scope="session")
def shared_data():
    """Real cohorts, tables and instrument files, which belong to others and so live beside the project."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real data is not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def finished_project(tmp_path_factory):
    """A small simulated project with odd names, run once for all test processes. Only read it."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    folder = base / "finished project"
    with (base / "finished.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            vopo("run", make_project_with_odd_names(folder), "--cores", "2")
    assert (folder / "results/report.html").exists()
    return folder


@pytest.fixture
def project(finished_project, tmp_path):
    """A copy of the finished project, to change."""
    return shutil.copytree(finished_project, tmp_path / "project")
