"""One worker process, under caps on processor time and memory: both ends of its pipe.

It is a fresh interpreter. `multiprocessing` would run the user's script again, or fork a process
that has threads, and it refuses to start from a Dask worker.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
import weakref
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from typing import Any, NamedTuple

from bookcrawler.extraction.page import ExtractionError

MIB = 2**20
# The limits of a call grow with its input. Time is processor time, so a busy machine fails no file.
SECONDS = 10
SECONDS_PER_MIB = 10
MEMORY = 640 * MIB
MEMORY_PER_BYTE = 60
MAX_MEMORY = 4096 * MIB

_RESTART_MEMORY = 200 * MIB  # what a worker keeps of one file must not count against the next
_POLL_SECONDS = 0.05  # seconds between looks at a busy worker's memory
_START = f"import sys; sys.path[:] = sys.argv[3:]; from {__name__} import serve; serve()"


class Call(NamedTuple):
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    size: int  # of the input, in bytes

    @property
    def seconds(self) -> float:
        return SECONDS + SECONDS_PER_MIB * self.size / MIB

    @property
    def memory(self) -> int:
        return min(MEMORY + MEMORY_PER_BYTE * self.size, MAX_MEMORY)


class Worker:
    """The caller's end. The process starts with the first call, and again after it has died."""

    def __init__(self) -> None:
        self._stop: Callable[[], object] | None = None

    def run(self, call: Call) -> Any:
        message = pickle.dumps((call.function, call.arguments))
        for _ in range(2):  # a worker may also be killed from outside, through no fault of a file
            if self._stop is None:
                self._start()
            try:
                result, error = self._exchange(message, call)
            except (EOFError, ConnectionError):
                self.close()
                if self._process.returncode == -signal.SIGPROF:
                    limit = f"{call.seconds:.0f} seconds"
                    raise ExtractionError(f"reading it takes more than {limit}") from None
            else:
                if error is not None:
                    raise error
                return result
        raise ExtractionError("reading it crashes the parser")

    def _exchange(self, message: bytes, call: Call) -> Any:
        self._pipe.send(call.seconds)
        self._pipe.send_bytes(message)
        # Watched from here, since macOS does not enforce a limit on a process's memory.
        while not self._pipe.poll(_POLL_SECONDS):
            if self._memory() > call.memory:
                self.close()
                raise ExtractionError(f"reading it takes more than {call.memory // MIB:,} MiB")
        answer = self._pipe.recv()
        if self._memory() > _RESTART_MEMORY:
            self.close()
        return answer

    def _memory(self) -> int:
        import psutil

        with suppress(psutil.NoSuchProcess):
            return int(psutil.Process(self._process.pid).memory_info().rss)
        return 0

    def _start(self) -> None:
        self._pipe, theirs = Pipe()
        with theirs:
            words = map(str, [theirs.fileno(), os.getpid(), *sys.path])
            self._process = subprocess.Popen(
                [sys.executable, "-c", _START, *words],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                process_group=0,  # out of reach of Ctrl-C, after which a crawl ends its pages
            )
        self._stop = weakref.finalize(self, _kill, self._process, os.getpid())  # also run at exit
        try:
            self._pipe.recv()
        except EOFError:
            self.close()
            raise RuntimeError(f"Cannot start a worker process with {sys.executable}.") from None

    def close(self) -> None:
        if self._stop is not None:
            self._stop()
            self._stop = None
            self._pipe.close()


def _kill(process: "subprocess.Popen[bytes]", owner: int) -> None:
    if os.getpid() == owner:  # and not a fork of it
        process.kill()
        process.wait()


def serve() -> None:
    """The worker's end: answer calls until the caller has gone."""
    pipe = Connection(int(sys.argv[1]))
    threading.Thread(target=_exit_with, args=[int(sys.argv[2])], daemon=True).start()
    with suppress(EOFError, ConnectionError):
        pipe.send("ready")
        while True:
            # SIGPROF has no handler, so it ends the process even inside a C library.
            signal.setitimer(signal.ITIMER_PROF, pipe.recv())
            pipe.send_bytes(_answer(pipe.recv_bytes()))
            signal.setitimer(signal.ITIMER_PROF, 0)


def _answer(message: bytes) -> bytes:
    try:
        function, arguments = pickle.loads(message)
        return pickle.dumps((function(*arguments), None))
    except (MemoryError, RecursionError):
        return pickle.dumps((None, ExtractionError("it is too large or too deeply nested to read")))
    except Exception as error:
        error.add_note(f"In the worker process:\n{traceback.format_exc()}")
        return pickle.dumps((None, error))


def _exit_with(parent: int) -> None:
    """A caller that is killed cannot stop a busy worker."""
    while os.getppid() == parent:
        time.sleep(0.25)
    os._exit(1)
