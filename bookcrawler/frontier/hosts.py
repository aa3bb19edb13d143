"""What all workers and crawls share about a host: its one slot, its pace, its robots.txt."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from bookcrawler.frontier.database import Database, atomic

MIN_GAP = 0.5  # seconds between requests to a host that is not one's own


@dataclass(slots=True, eq=False)
class Lease:
    """The right to talk to a host, and what its holder has learnt meanwhile.

    Only the holder takes pages from the host's queue, and a page stays queued until it is
    settled. So this is a lease on the page too: when it lapses, another worker gets the page.
    """

    host: str
    crawl_delay: float
    min_gap: float = MIN_GAP
    answered_at: float | None = None  # when the last request ended, on the monotonic clock
    pause: float = 0  # seconds of quiet that the host is owed
    strikes: int = 0  # outages and "slow down" answers in a row
    refusals: int = 0  # 401s and 403s in a row
    stop: str | None = None  # why the host is to be left alone for this run

    @property
    def gap(self) -> float:
        """Seconds from the end of one request to the start of the next."""
        return max(self.min_gap, self.crawl_delay)


class Hosts:
    """One worker's view of the `hosts` and `robots` tables."""

    def __init__(self, db: Database, worker: str, lease_seconds: float) -> None:
        self.db = db
        self.worker = worker
        self.lease_seconds = lease_seconds

    def add_rows(self, hosts: Collection[str]) -> None:
        # Looking first saves waiting on a row that another worker is updating.
        sql = """INSERT INTO hosts (host) SELECT ?
                 WHERE NOT EXISTS (SELECT 1 FROM hosts WHERE host = ?) ON CONFLICT DO NOTHING"""
        self.db.many(sql, ((host, host) for host in sorted(hosts)))

    def acquire(self, host: str, now: float) -> Lease | None:
        """Take the slot if it is free and ready. One UPDATE decides between rivals."""
        delay = self.db.value(
            """UPDATE hosts SET worker = ?, lease_until = ?
               WHERE host = ? AND worker IS NULL AND ready_at <= ? RETURNING crawl_delay""",
            *(self.worker, now + self.lease_seconds, host, now),
        )
        return None if delay is None else Lease(host, delay)

    @atomic
    def borrow(self, host: str) -> Lease | None:
        """`acquire` for a host that may have no queue."""
        self.add_rows([host])
        return self.acquire(host, self.db.now())

    @atomic
    def release(self, lease: Lease) -> float | None:
        """Free the slot, and return when the host is next ready; None if the lease had lapsed."""
        now = self.db.now()
        gap = 0 if lease.answered_at is None else lease.gap
        ready_at: float | None = self.db.value(
            """UPDATE hosts SET worker = NULL, crawl_delay = ?, ready_at = ?, paused_until = ?
               WHERE host = ? AND worker = ? RETURNING ready_at""",
            lease.crawl_delay,
            now + max(gap, lease.pause),
            now + lease.pause,
            lease.host,
            self.worker,
        )
        return ready_at

    @atomic
    def renew(self, held: Collection[str]) -> None:
        until = self.db.now() + self.lease_seconds
        sql = "UPDATE hosts SET lease_until = ? WHERE host = ? AND worker = ?"
        self.db.many(sql, ((until, host, self.worker) for host in sorted(held)))

    @atomic
    def reclaim(self, is_abandoned: Callable[[str, str, bool], bool], min_gap: float) -> None:
        """Free the slots for which `is_abandoned(host, worker, lease has expired)` holds."""
        now = self.db.now()
        for host, worker, until, delay in self.db.rows(
            "SELECT host, worker, lease_until, crawl_delay FROM hosts WHERE worker IS NOT NULL"
        ):
            if is_abandoned(host, worker, until < now):
                # Its last request may have gone out a moment ago.
                self.db.rows(
                    """UPDATE hosts SET worker = NULL, ready_at = ?
                       WHERE host = ? AND worker = ? AND lease_until = ?""",
                    *(now + max(min_gap, delay), host, worker, until),
                )

    @atomic
    def robots(self, origin: str, not_before: float, max_age: float) -> tuple[str, float] | None:
        """An origin's stored robots.txt and the seconds until it expires; None if it is too old."""
        now = self.db.now()
        rows = self.db.rows(
            "SELECT body, fetched_at + ? FROM robots WHERE origin = ? AND fetched_at >= ?",
            *(max_age - now, origin, max(not_before, now - max_age)),
        )
        return rows[0] if rows else None

    @atomic
    def save_robots(self, origin: str, body: str) -> None:
        self.db.rows(
            """INSERT INTO robots VALUES (?, ?, ?) ON CONFLICT (origin)
               DO UPDATE SET body = excluded.body, fetched_at = excluded.fetched_at""",
            *(origin, body, self.db.now()),
        )
