"""Compile a kernel with Numba, or load it from the cache. Importing this takes a while."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys
from numba.extending import register_jitable

# Before it loads machine code, Numba sets up all that it would need to compile some, SciPy's BLAS
# included. That is two thirds of the wait, and our kernels need only its allocator. Skipping it
# leans on Numba's internals, so it is done under the versions that it has been tested with.
QUICK_LOAD_VERSIONS = {(0, 68)}


class _QuickCache(FunctionCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


# Kernels allocate nothing, so they need no reference counts on their arrays.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}


def register(helper: Callable[..., Any], slices: bool) -> None:
    # Only a function that keeps those counts may return part of an array. It finds none to keep.
    register_jitable(forceinline=True, **_OPTIONS | {"_nrt": slices})(helper)


def entry_point(dispatcher: Any, args: tuple[Any, ...]) -> Callable[..., Any]:
    """The machine code for arguments of these types, which does not check that it gets them."""
    return dispatcher.compile(tuple(map(numba.typeof, args)))  # type: ignore[no-any-return]


def jit(function: Callable[..., Any], cache_folder: Path, nogil: bool = True) -> Callable[..., Any]:
    compiled: Any = numba.njit(nogil=nogil, **_OPTIONS)(function)
    config: Any = numba.config
    theirs, config.CACHE_DIR = config.CACHE_DIR, str(cache_folder)
    try:
        if tuple(numba.version_info.short) in QUICK_LOAD_VERSIONS:
            compiled._cache = _QuickCache(function)
        else:
            compiled.enable_caching()
    except RuntimeError:
        pass  # No folder can be written, so each process compiles for itself.
    finally:
        config.CACHE_DIR = theirs
    return compiled  # type: ignore[no-any-return]
