"""The kernels and their peers held to AVX2, which is all that many clusters have."""

import json
import os
import platform
import subprocess
import sys
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import kernels
from benchmarks.kernels import Row


def measure(cells: int = kernels.CELLS) -> list[Row]:
    """In a process of its own, since the libraries choose their instructions when they are imported."""
    if platform.machine() != "x86_64":
        return [{"what": f"AVX2 is not measured on {platform.machine()}"}]
    extensions = np.show_config(mode="dicts")["SIMD Extensions"].get("found", [])
    avx2_alone = {
        "NUMBA_CPU_NAME": "haswell",
        "NUMBA_CPU_FEATURES": "",  # those that the name implies, in place of this processor's
        "NPY_DISABLE_CPU_FEATURES": " ".join(name for name in extensions if name.startswith(("AVX512", "X86_V4"))),
        "OPENBLAS_CORETYPE": "Haswell",
        "FAISS_OPT_LEVEL": "AVX2",  # for a faiss with a library per level
        "FAISS_SIMD_LEVEL": "AVX2",  # and for one with all levels in one
    }
    command = [sys.executable, "-m", "benchmarks.avx2", str(cells)]
    rows = json.loads(subprocess.check_output(command, env=os.environ | avx2_alone, cwd=Path(__file__).parents[1]))
    return [row | {"what": f"{row['what']}, AVX2 alone"} for row in rows]


def _compare(cells: int) -> list[Row]:
    with threadpool_limits(1):
        return [
            kernels.compare_clustering("simulated", kernels.simulate_cells(cells, 35), "1x", rare=True),
            kernels.compare_metaclustering(samples=round(cells / kernels.CELLS * 331), starts=3),
            kernels.compare_forest(331, "15x"),
        ]


if __name__ == "__main__":
    print(json.dumps(_compare(int(sys.argv[1]))))
