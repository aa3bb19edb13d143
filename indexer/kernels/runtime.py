"""Decide when a kernel is worth compiling.

Loading Numba and its cache takes a few tenths of a second, and a first compilation several. So a
process interprets the same source until the work done so far, with the work at hand, would
cost more than that. From then on every kernel runs compiled.
"""

import threading
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import xxhash

# An array under Numba, and a memoryview when interpreted. A memoryview yields Python numbers,
# which are quicker than NumPy's scalars and cannot overflow.
Buffer = Any

SECONDS_PER_STEP = 3e-7
PATIENCE_IF_CACHED = 0.25
PATIENCE_IF_NOT = 1.0

F = TypeVar("F", bound=Callable[..., Any])

_kernels: list["Kernel"] = []
_unregistered: list[tuple[Callable[..., Any], bool]] = []
_lock = threading.Lock()
_interpreted_seconds = 0.0
_compiling: bool | None = None  # None: not decided yet


class Kernel:
    """Call `run`. `steps` takes the same arguments and guesses the number of loop turns."""

    def __init__(self, function: Callable[..., Any], steps: Callable[..., float]) -> None:
        self._function = function
        self._steps = steps
        self._compiled: Callable[..., Any] | None = None
        self.run: Callable[..., Any] = self._choose
        _kernels.append(self)

    def _choose(self, *args: Any) -> Any:
        global _compiling, _interpreted_seconds
        if _compiling is None:
            seconds = _interpreted_seconds + self._steps(*args) * SECONDS_PER_STEP
            if seconds > PATIENCE_IF_CACHED and (seconds > PATIENCE_IF_NOT or self._is_cached()):
                _compiling = True
        if _compiling:
            self.run = self._compile()
            return self.run(*args)
        start = time.perf_counter()
        result = self._function(*(a.data if isinstance(a, np.ndarray) else a for a in args))
        _interpreted_seconds += time.perf_counter() - start
        return result

    def _is_cached(self) -> bool:
        return any(_cache_folder().glob(f"*/*.{self._function.__name__}-*.nbi"))

    def _compile(self) -> Callable[..., Any]:
        from indexer.kernels import compiler

        with _lock:
            while _unregistered:
                compiler.register(*_unregistered.pop())
            if self._compiled is None:
                self._compiled = compiler.jit(self._function, _cache_folder())
        return self._compiled


def kernel(steps: Callable[..., float]) -> Callable[[Callable[..., Any]], Kernel]:
    return lambda function: Kernel(function, steps)


def helper(function: F) -> F:
    """Let kernels call this function, which stays an ordinary one for everyone else."""
    _unregistered.append((function, False))
    return function


def allocating_helper(function: F) -> F:
    _unregistered.append((function, True))
    return function


def use_compiled(compiled: bool | None) -> None:
    """Run every kernel compiled (True), interpreted (False), or as the work demands (None)."""
    global _compiling
    _compiling = compiled
    for each in _kernels:
        each.run = each._choose


@cache
def _cache_folder() -> Path:
    """Named after all the kernels' source: Numba itself misses an edit to a helper's file."""
    import platformdirs

    source = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    return (
        platformdirs.user_cache_path("bookcrawler") / "kernels" / xxhash.xxh3_64_hexdigest(source)
    )
