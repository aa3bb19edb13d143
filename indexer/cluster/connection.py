"""Run calls on a Dask scheduler's workers, and take their results in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from typing import Any, TypeVar

from indexer.errors import IndexerError, require_extra

CONNECT_SECONDS = 10
WORKER_SECONDS = 60  # to wait for the first worker
AHEAD = 2  # calls in flight per worker thread: one running, and one whose result is waiting

T = TypeVar("T")


class Cluster:
    """An open connection to a scheduler."""

    def __init__(self, client: Any) -> None:
        self._client = client
        threads: dict[str, int] = client.nthreads()
        self.workers = sorted(threads)
        self.threads = max(1, sum(threads.values()))

    def run(self, calls: Iterable[tuple[Callable[[], T], list[str] | None]]) -> Iterator[T]:
        """The result of each (call, preferred workers), in order.

        Dask repeats a call whose worker dies, so a call must change nothing.
        """
        pending: deque[Any] = deque()
        for number, (call, workers) in enumerate(calls):
            placing = {"workers": workers, "allow_other_workers": True} if workers else {}
            pending.append(
                self._client.submit(
                    _attempt, call, _versions(), pure=False, priority=-number, **placing
                )
            )
            if len(pending) >= AHEAD * self.threads:
                yield _result(pending.popleft())
        while pending:
            yield _result(pending.popleft())


@contextmanager
def connect(address: str) -> Iterator[Cluster]:
    require_extra("cluster", "distributed")
    import distributed

    dask: Any = distributed  # Few of its functions have types.

    class Client(dask.Client):  # type: ignore[misc]
        def start(self, **options: Any) -> None:
            try:
                super().start(**options)
            except BaseException:
                # Left to the garbage collector, it may be closed just as the next client starts.
                # Both take one lock, and that start would hang.
                self.close()
                raise

    try:
        client = Client(str(address), timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise IndexerError(
            f"No Dask scheduler answers at {address!r} ({error}). Start one with "
            "`dask scheduler`, and give its address, such as tcp://127.0.0.1:8786."
        ) from None
    try:
        client.wait_for_workers(1, timeout=WORKER_SECONDS)
    except TimeoutError:
        client.close()
        raise IndexerError(
            f"The scheduler at {address} has no workers. Start some: `dask worker {address}`."
        ) from None
    try:
        yield Cluster(client)
    except dask.KilledWorker:
        raise IndexerError(
            "One task has killed several workers, most likely by using up their memory. Give "
            "each more, or split the largest file that is not plain JSON Lines."
        ) from None
    except (CancelledError, dask.comm.CommClosedError):
        raise IndexerError(
            f"The scheduler at {address} has gone away. Nothing was changed. "
            "Start it, and run the command again."
        ) from None
    finally:
        client.close()


@cache
def _versions() -> str:
    """The versions of the packages that decide what a text's terms are."""
    return ", ".join(f"{name} {version(name)}" for name in ("bookcrawler", "pystemmer"))


def _attempt(call: Callable[[], T], versions: str) -> T | IndexerError:
    """Make a call on a worker. An IndexerError is returned, or Dask would log it as a crash."""
    if versions != _versions():
        return IndexerError(f"A worker has {_versions()}. Install {versions} there, as here.")
    try:
        return call()
    except IndexerError as error:
        return error


def _result(future: Any) -> Any:
    if isinstance(result := future.result(), IndexerError):
        raise result
    return result
