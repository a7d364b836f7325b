"""Decorators for Numba kernels, with a cache that any number of jobs on unlike processors can share.

All that vopo uses of Numba's internals is in this file, and tests/test_compiled.py guards it.
"""

import inspect
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

import numba
from numba import extending
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from vopo.files import atomically

intrinsic: Any = extending.intrinsic  # its own type counts the first parameter, which callers leave out

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first use. Only the kernel's own file is watched for changes, so keep all that it calls there.

    Numba caches in the first that it can write of NUMBA_CACHE_DIR, the install and the user's cache folder.
    """
    return _compile(function, fastmath=False)


def reordering_kernel(function: Callable[..., Any]) -> Any:
    """A kernel that may add up in any order, and so in vectors. Its last digits depend on the processor."""
    return _compile(function, fastmath={"reassoc", "contract", "nsz", "arcp"})


def subroutine(function: Callable[..., Any]) -> Any:
    """A part of a kernel, which can neither make nor return an array. It is inlined, and counts no references."""
    return extending.register_jitable(forceinline=True, _nrt=False, **_OPTIONS)(function)


def has_avx512(context: Any) -> bool:
    """Whether the processor that an intrinsic is being compiled for has the 32 wide registers of AVX-512."""
    _, _, features = context.codegen().magic_tuple()
    return "+avx512f" in features


def _compile(function: Callable[..., Any], *, fastmath: Any) -> Any:
    dispatcher: Any = numba.njit(function, fastmath=fastmath, **_OPTIONS)
    with suppress(RuntimeError, OSError):  # it can write no cache folder, so each process compiles
        dispatcher._cache = _SharedCache(function)
    return dispatcher


class _SharedCache(FunctionCache):
    """Names each entry by all that it depends on.

    Numba numbers them in an index that it updates without a lock, and before the entry is written. A job can then be
    handed the code of another processor, signature or version of the source.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._kernel_name = f"{function.__module__}.{function.__name__}"
        self._sources = [sha256(Path(path).read_bytes()).digest() for path in (inspect.getfile(function), __file__)]

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Only the runtime: Numba would load its whole compiler and SciPy, which takes longer than clustering a sample.
        rtsys.initialize(context)
        try:
            stored = pickle.loads(self._entry(signature, context.codegen()).read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            return None
        return self._impl.rebuild(context, stored)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError), atomically(self._entry(signature, compiled.codegen)) as partial:
            partial.write_bytes(dumps(self._impl.reduce(compiled)))

    def _entry(self, signature: Any, codegen: Any) -> Path:
        processor = codegen.magic_tuple()
        key = repr((signature, processor, self._sources, numba.__version__, sys.implementation.cache_tag))
        return Path(self.cache_path, f"{self._kernel_name}.{sha256(key.encode()).hexdigest()[:16]}.nbc")
