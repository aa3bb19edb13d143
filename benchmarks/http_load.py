"""Start `indexer serve` on loopback, and load a server there with many clients."""

import asyncio
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from statistics import quantiles

ANSWER_SECONDS = 10  # after which a request has failed


@dataclass
class Tally:
    failed: int = 0
    seconds: float = 0
    latencies: list[float] = field(default_factory=list)

    @property
    def rate(self) -> float:
        return len(self.latencies) / self.seconds


@contextmanager
def serving(index_folder: Path) -> Iterator[int]:
    """Yield the server's port."""
    command = [sys.executable, "-m", "indexer", "serve", f"--index={index_folder}", "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield int(re.findall(r":(\d+)/", server.stdout.readline())[0])
        finally:
            server.terminate()


def load(port: int, paths: Iterator[str], clients: int, tally: Tally) -> None:
    """Share the paths among clients on kept-alive connections, and add the outcome to `tally`."""

    async def all_clients() -> None:
        await asyncio.gather(*(_client(port, paths, tally) for _ in range(clients)))

    start = time.perf_counter()
    asyncio.run(all_clients())
    tally.seconds += time.perf_counter() - start


async def _client(port: int, paths: Iterator[str], tally: Tally) -> None:
    """Bare HTTP: a client library would be slower than the server, and be what was measured."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    try:
        for path in paths:
            start = time.perf_counter()
            writer.write(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
            async with asyncio.timeout(ANSWER_SECONDS):
                head = (await reader.readuntil(b"\r\n\r\n")).lower()
                await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head)[0]))
            if head.startswith(b"http/1.1 200"):
                tally.latencies.append(time.perf_counter() - start)
            else:
                tally.failed += 1
    except (OSError, asyncio.IncompleteReadError):
        tally.failed += 1
    finally:
        writer.close()


def show(tallies: dict[str, Tally]) -> None:
    print(f"{'':12}{'requests':>10}{'failed':>8}{'per second':>12}{'median ms':>11}{'p99 ms':>9}")
    for name, tally in tallies.items():
        percentiles = [1000 * seconds for seconds in quantiles(tally.latencies, n=100)]
        counts = f"{len(tally.latencies) + tally.failed:10,}{tally.failed:8,}"
        print(f"{name:12}{counts}{tally.rate:12,.0f}{percentiles[49]:11.1f}{percentiles[98]:9.1f}")
