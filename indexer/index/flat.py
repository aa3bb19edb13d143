"""Arrays end to end in one, so that a kernel takes any mix of them as one argument."""

import threading
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

K = TypeVar("K", bound=Hashable)
N = TypeVar("N", bound=np.number)


class FlatArray(dict[K, int], Generic[K, N]):
    """Maps a key to where its array starts, and adds the array when that is first asked for.

    It only grows, so an offset stays valid: read `array` after asking for the offsets.
    """

    def __init__(self, compute: Callable[[K], NDArray[np.number]], dtype: type[N]) -> None:
        self._compute, self._lock = compute, threading.Lock()
        self.array: NDArray[N] = np.zeros(0, dtype)

    def __missing__(self, key: K) -> int:
        with self._lock:
            if key not in self:
                offset = len(self.array)
                self.array = np.concatenate(
                    [self.array, self._compute(key)], dtype=self.array.dtype
                )
                self[key] = offset
        return self[key]
