import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import vopo

MODULE = """
import numpy as np
from vopo.compiled import kernel

@kernel
def filled(value):
    return np.full(2, value * FACTOR)

FACTOR = {factor}
"""
JOB = "from toy import filled; print(filled({value})[0], bool(filled.stats.cache_hits))"


@pytest.fixture
def install(tmp_path):
    """A module with one kernel, beside which nothing can be cached, even by root."""
    (tmp_path / "toy.py").write_text(MODULE.format(factor=2))
    (tmp_path / "__pycache__").touch()
    return tmp_path


def run_jobs(install, *values, **variables):
    """Start a process per value, all at once; each gives its result and whether it came from the cache."""
    home = str(install / "home")
    environment = os.environ | {"HOME": home, "XDG_CACHE_HOME": home, "NUMBA_CACHE_DIR": ""} | variables
    commands = [[sys.executable, "-c", JOB.format(value=value)] for value in values]
    jobs = [subprocess.Popen(command, cwd=install, env=environment, stdout=subprocess.PIPE) for command in commands]
    return [job.communicate()[0].decode().strip() for job in jobs]


def test_jobs_that_start_together_from_a_read_only_install_each_cache_their_own_code(install):
    assert run_jobs(install, 1, 0.25) == ["2 False", "0.5 False"]
    assert run_jobs(install, 1, 0.25) == ["2 True", "0.5 True"]


def test_a_damaged_or_outdated_entry_is_compiled_again(install):
    run_jobs(install, 1)
    (entry,) = install.rglob("*.nbc")
    entry.write_bytes(entry.read_bytes()[:100])
    assert run_jobs(install, 1) == ["2 False"]
    (install / "toy.py").write_text(MODULE.format(factor=3))
    assert run_jobs(install, 1) == ["3 False"]


def test_unlike_processors_share_an_install_but_not_their_code(install):
    assert run_jobs(install, 1) == ["2 False"]
    assert run_jobs(install, 1, NUMBA_CPU_NAME="generic") == ["2 False"]
    assert run_jobs(install, 1) == ["2 True"]
    assert len(list(install.rglob("*.nbc"))) == 2


def test_numbas_internals_are_used_in_one_file():
    internal = re.compile(r"numba\.(core|cpython|np|misc)|from numba import .*\b(core|cpython)|make_array|codegen\(")
    sources = Path(vopo.__file__).parent.rglob("*.py")
    assert [path.name for path in sources if internal.search(path.read_text(encoding="utf-8"))] == ["compiled.py"]


def test_the_search_is_exact_in_the_form_that_other_processors_get(tmp_path):
    job = """
import numpy as np
from vopo import compiled

has_avx512 = compiled.has_avx512
compiled.has_avx512 = lambda context: not has_avx512(context)
from vopo.clustering.kmeans import nearest_center

points = np.random.default_rng(0).integers(9, size=(999, 7))
exact = ((points[:, None] - points[:150]) ** 2).sum(axis=2).argmin(axis=1)
assert np.array_equal(nearest_center(points, points[:150]), exact)
"""
    subprocess.run([sys.executable, "-c", job], env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}, check=True)


def test_kernels_run_where_nothing_can_be_cached(install):
    (install / "home").touch()
    assert run_jobs(install, 1) == ["2 False"]


def test_cached_kmeans_loads_no_heavy_library():
    job = "import sys, vopo; vopo.cluster_cells([[n] for n in range(99)]); print(*sys.modules)"
    for _ in ("compile", "load"):
        modules = subprocess.check_output([sys.executable, "-c", job], text=True).split()
    assert not {"scipy.linalg", "sklearn", "pandas"} & set(modules)
