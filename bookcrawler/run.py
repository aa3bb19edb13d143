"""What one process holds open while it crawls: the frontier, its files, its leases."""

import secrets
import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from scrapy.settings import BaseSettings

from bookcrawler.errors import CrawlError
from bookcrawler.frontier import Frontier, Hosts, Lease, open_database
from bookcrawler.frontier.presence import Presence
from bookcrawler.output.documents import LineWriter, drop_partial_line

_GRACE_SECONDS = 1.5  # for a server to finish the last request of a worker that has died


def data_dir(settings: BaseSettings) -> Path:
    return Path(settings["DATA_DIR"]).expanduser()


class CrawlRun:
    """One run of one worker. Its files share a name that sorts by the time it started."""

    def __init__(self, settings: BaseSettings, crawl_name: str) -> None:
        self.id = f"{datetime.now(UTC):%Y%m%dT%H%M%S%fZ}-{secrets.token_hex(3)}"
        self.data_dir = data_dir(settings)
        self.log = self.data_dir / "logs" / f"{self.id}.log"
        self.documents = LineWriter(self._documents_of(self.id))
        self.rejects = LineWriter(self.data_dir / "rejects" / f"{self.id}.jsonl")
        self.leases: set[Lease] = set()
        self.error: CrawlError | None = None  # what cut the run short
        self.warnings: list[str] = []  # for the summary
        # Removals that are held back, by host: how many pages are missing, and of how many.
        self.held_back: dict[str, tuple[int, int]] = {}
        self.secret_urls: dict[str, str] = {}  # by normalized URL: as last seen, with its token
        self._gap = settings.getfloat("DOWNLOAD_DELAY")
        lease_seconds = settings.getfloat("FRONTIER_LEASE")
        if not 1 <= lease_seconds <= 600:
            raise CrawlError("FRONTIER_LEASE should be between 1 and 600 seconds.")
        try:
            self.log.parent.mkdir(parents=True, exist_ok=True)
            patience = settings.getfloat("FRONTIER_PATIENCE")
            db = open_database(settings["FRONTIER_URL"], self.data_dir, patience)
            shared = bool(settings["FRONTIER_URL"])
            self._presence = Presence(self.data_dir / "workers", self.id, shared)
        except OSError as error:
            raise CrawlError(
                f"Cannot write to {self.data_dir}: {error.strerror}. "
                "Choose another folder with -s DATA_DIR=FOLDER."
            ) from None
        self.frontier = Frontier(Hosts(db, self._presence.worker, lease_seconds), crawl_name)
        self.started_at = db.now()

    def _documents_of(self, worker: str) -> Path:
        return self.data_dir / "documents" / f"{worker.partition('@')[0]}.jsonl"

    def heartbeat(self) -> None:
        """Renew this worker's leases, and tidy up after workers that have died."""
        hosts = self.frontier.hosts
        held = {lease.host for lease in self.leases}
        orphaned = self._presence.dead_workers()

        def is_abandoned(host: str, worker: str, expired: bool) -> bool:
            if worker == hosts.worker:
                return host not in held  # claimed by a commit whose answer was lost
            # Nobody could renew during an outage, so allow time for that.
            if expired and time.monotonic() - hosts.db.outage_ended_at > hosts.lease_seconds / 2:
                orphaned.add(worker)
            return worker in orphaned

        hosts.renew(held)
        hosts.reclaim(is_abandoned, self._gap + _GRACE_SECONDS)
        for worker in orphaned:
            drop_partial_line(self._documents_of(worker))
            self._presence.forget(worker)

    def close(self) -> None:
        self.documents.close()
        self.rejects.close()
        with closing(self.frontier.db):
            self.leases.clear()
            self.heartbeat()
            self._presence.close()
