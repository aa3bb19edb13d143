"""Work a value out when it is first asked for, and keep it."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")

LONGEST_KEY = 100  # A longer text is unlikely to come again, and would break the bound on memory.


class Memo(dict[K, V]):
    """Like `functools.lru_cache`, but a hit costs one dictionary lookup and no call."""

    __slots__ = ("_compute", "_limit")

    def __init__(self, compute: Callable[[K], V], limit: int = 100_000) -> None:
        self._compute = compute
        self._limit = limit

    def __missing__(self, key: K) -> V:
        value = self._compute(key)
        if isinstance(key, str) and len(key) > LONGEST_KEY:
            return value
        if len(self) >= self._limit:
            self.clear()
        self[key] = value
        return value


class lazy(Generic[V]):
    """`functools.cached_property` without the lock that Python 3.11 shares among all instances."""

    def __init__(self, compute: Callable[[Any], V]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> V:
        if instance is None:
            return self  # type: ignore[return-value]
        value = instance.__dict__[self._compute.__name__] = self._compute(instance)
        return value
