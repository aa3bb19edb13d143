"""Tell at once that a worker on this machine has died, rather than wait for its leases."""

import fcntl
import glob
import socket
from pathlib import Path


class Presence:
    """A worker locks a file of its name for as long as it lives; a killed one leaves it behind.

    Not every network file system shares locks, so in a folder that may be `shared` only the lock
    files of this machine's workers are tested.
    """

    def __init__(self, folder: Path, run_id: str, shared: bool) -> None:
        machine = "@" + socket.gethostname()
        self.worker = run_id + machine
        self._pattern = "*" + (glob.escape(machine) if shared else "@*")
        folder.mkdir(exist_ok=True)
        self._path = folder / self.worker
        unlocked = folder / run_id  # others must not see the file before it is locked
        self._file = unlocked.open("wb")
        fcntl.flock(self._file, fcntl.LOCK_EX)
        unlocked.rename(self._path)

    def dead_workers(self) -> set[str]:
        others = set(self._path.parent.glob(self._pattern)) - {self._path}
        return {path.name for path in others if _is_free(path)}

    def forget(self, worker: str) -> None:
        self._path.with_name(worker).unlink(missing_ok=True)

    def close(self) -> None:
        self.forget(self.worker)
        self._file.close()


def _is_free(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError:
        return False
    return True
