"""Decide when a kernel is worth compiling.

Loading Numba and its cache takes a few tenths of a second, and a first compilation several. So a
process interprets the same source until the work done so far, with the work at hand, would
cost more than that. From then on every kernel runs compiled.
"""

import threading
import time
from array import array
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
import xxhash

from indexer.memo import Memo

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
    """Call `run`. `steps` takes the same arguments and guesses the number of loop turns.

    Numba takes a microsecond to tell the types of a query kernel's arguments. `run_as[variant]`
    skips that: its callers promise that with one `variant` the types are always the same.
    """

    def __init__(
        self, function: Callable[..., Any], steps: Callable[..., float], brief: bool
    ) -> None:
        self._function = function
        self._steps = steps
        self._brief = brief
        self._dispatcher: Any = None
        self.run_as: Memo[str, Callable[..., Any]] = Memo(lambda each: partial(self._pin, each))
        _kernels.append(self)

    def run(self, *args: Any) -> Any:
        return self._compile()(*args) if self._worth_compiling(args) else self._interpret(args)

    def _pin(self, variant: str, *args: Any) -> Any:
        if not self._worth_compiling(args):
            return self._interpret(args)
        from indexer.kernels import compiler

        self.run_as[variant] = entry_point = compiler.entry_point(self._compile(), args)
        return entry_point(*args)

    def _worth_compiling(self, args: tuple[Any, ...]) -> bool:
        global _compiling
        if _compiling is None:
            seconds = _interpreted_seconds + self._steps(*args) * SECONDS_PER_STEP
            if seconds > PATIENCE_IF_CACHED and (seconds > PATIENCE_IF_NOT or self.is_cached()):
                _compiling = True
        return bool(_compiling)

    def _interpret(self, args: tuple[Any, ...]) -> Any:
        global _interpreted_seconds
        start = time.perf_counter()
        result = self._function(*map(_as_views, args))
        _interpreted_seconds += time.perf_counter() - start
        return result

    def is_cached(self) -> bool:
        return any(_cache_folder().glob(f"*/*.{self._function.__name__}-*.nbi"))

    def _compile(self) -> Any:
        from indexer.kernels import compiler

        with _lock:
            while _unregistered:
                compiler.register(*_unregistered.pop())
            if self._dispatcher is None:
                self._dispatcher = compiler.jit(self._function, _cache_folder(), not self._brief)
        return self._dispatcher


def _as_views(argument: Any) -> Any:
    if isinstance(argument, tuple):
        return tuple.__new__(type(argument), map(_as_views, argument))
    return memoryview(cast(Any, argument)) if isinstance(argument, np.ndarray | array) else argument


def kernel(
    steps: Callable[..., float], brief: bool = False
) -> Callable[[Callable[..., Any]], Kernel]:
    """Other threads run meanwhile, unless it is too `brief` to be worth handing over the GIL."""
    return lambda function: Kernel(function, steps, brief)


def helper(function: F) -> F:
    """Let kernels call this function, which stays an ordinary one for everyone else."""
    _unregistered.append((function, False))
    return function


def slicer(function: F) -> F:
    """A helper that returns part of an array."""
    _unregistered.append((function, True))
    return function


def use_compiled(compiled: bool | None) -> None:
    """Run every kernel compiled (True), interpreted (False), or as the work demands (None)."""
    global _compiling
    _compiling = compiled
    for each in _kernels:
        each.run_as.clear()


@cache
def _cache_folder() -> Path:
    """Named after all the kernels' source: Numba itself misses an edit to a helper's file."""
    import platformdirs

    source = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    return (
        platformdirs.user_cache_path("bookcrawler") / "kernels" / xxhash.xxh3_64_hexdigest(source)
    )
