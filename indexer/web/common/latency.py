"""Remember how long the latest searches took."""

import math
import mmap
from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass

KEPT = 1000
BOUNDS = (0.5, 1, 2, 5, 10, 20, 50, 100)  # of the histogram's bins, in milliseconds


@dataclass(frozen=True, slots=True)
class Latency:
    """In milliseconds, over the latest `searches`; None until there has been one."""

    searches: int
    median: float | None
    p95: float | None
    max: float | None


class Latencies:
    """A ring in memory that forked processes share. Of two that record at once, one may be lost."""

    def __init__(self) -> None:
        self._count = memoryview(mmap.mmap(-1, 8)).cast("q")
        self._milliseconds = memoryview(mmap.mmap(-1, 8 * KEPT)).cast("d")

    def record(self, seconds: float) -> None:
        count = self._count[0]
        self._milliseconds[count % KEPT] = 1000 * seconds
        self._count[0] = count + 1

    def recent(self) -> list[float]:
        count = self._count[0]
        return [self._milliseconds[at % KEPT] for at in range(max(0, count - KEPT), count)]

    def summary(self) -> Latency:
        times = sorted(self.recent())
        # Percentiles by nearest rank: the time at rank ceil(share * n).
        ranks = (math.ceil(share * len(times)) for share in (0.5, 0.95, 1))
        return Latency(len(times), *(round(times[n - 1], 3) if n else None for n in ranks))

    def histogram(self) -> dict[str, int]:
        counts = Counter(bisect_left(BOUNDS, each) for each in self.recent())
        names = [*(f"up to {bound} ms" for bound in BOUNDS), f"over {BOUNDS[-1]} ms"]
        return {name: counts[number] for number, name in enumerate(names)}
