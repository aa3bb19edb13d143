"""Read files from outside in worker processes, so that a crash or an overrun costs only that file.

    page = submit(extract_pdf, data, url).result()
    page = await asyncio.wrap_future(submit(extract_pdf, data, url))
    for future in starmap(extract_pdf, files): ...

The function must be importable by its name, and its arguments and result must pickle. A future
raises what the function raised, or ExtractionError if the call crashed or ran past its limits.
Workers start as they are needed, at most one for each core, and leave when they have been idle.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import closing, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from bookcrawler.extraction.worker import Call, Worker

T = TypeVar("T")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
IDLE_SECONDS = 30
_CALLS_AHEAD = 16 * CORES  # enough that one slow file does not leave the other cores idle
_BYTES_AHEAD = 256 * 2**20


def submit(function: Callable[..., T], *arguments: object) -> Future[T]:
    """Call a function in a worker. The limits grow with its bytes, str and Path arguments."""
    return _pool.submit(Call(function, arguments, sum(map(_size, arguments))))


def starmap(function: Callable[..., T], calls: Iterable[tuple[Any, ...]]) -> Iterator[Future[T]]:
    """A future for each tuple of arguments, in order. Later calls run meanwhile, a few ahead."""
    ahead: deque[tuple[Future[T], int]] = deque()
    try:
        for arguments in calls:
            call = Call(function, arguments, sum(map(_size, arguments)))
            ahead.append((_pool.submit(call), call.size))
            while len(ahead) > _CALLS_AHEAD or sum(size for _, size in ahead) > _BYTES_AHEAD:
                ahead[0][0].exception()  # waits
                yield ahead.popleft()[0]
        while ahead:
            yield ahead.popleft()[0]
    finally:
        for future, _ in ahead:
            future.cancel()


def _size(argument: object) -> int:
    if isinstance(argument, Path):
        with suppress(OSError):  # the function will meet it too
            return argument.stat().st_size
    return len(argument) if isinstance(argument, bytes | str) else 0


class _Pool:
    """A thread for each worker. They are daemons, so that Ctrl-C need not wait for a slow file."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._queue: SimpleQueue[tuple[Call, Future[Any]]] = SimpleQueue()
        self._lock = threading.Lock()
        self._threads = self._unfinished = 0

    def submit(self, call: Call) -> Future[Any]:
        future: Future[Any] = Future()
        with self._lock:
            if self._threads <= self._unfinished and self._threads < CORES:
                threading.Thread(target=self._serve, name="extraction", daemon=True).start()
                self._threads += 1
            self._unfinished += 1
            self._queue.put((call, future))
        return future

    def _serve(self) -> None:
        with closing(Worker()) as worker:
            while True:
                try:
                    self._run(worker, *self._queue.get(timeout=IDLE_SECONDS))
                except Empty:
                    with self._lock:
                        if self._queue.empty():
                            self._threads -= 1
                            return

    def _run(self, worker: Worker, call: Call, future: Future[Any]) -> None:
        wanted = future.set_running_or_notify_cancel()
        result = failure = None
        try:
            result = worker.run(call) if wanted else None
        except Exception as error:
            failure = error
        with self._lock:  # first, so that a caller's next call finds this worker free
            self._unfinished -= 1
        if failure is not None:
            future.set_exception(failure)
        elif wanted:
            future.set_result(result)


_pool = _Pool()
os.register_at_fork(after_in_child=_pool.reset)  # a forked child has none of the threads
