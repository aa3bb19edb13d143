"""Hand out a crawl's pages host by host, in round robin, and record what became of them."""

from collections.abc import Collection, Sequence

from bookcrawler.frontier.database import atomic, placeholders
from bookcrawler.frontier.fates import READ, SKIPPED, Fate
from bookcrawler.frontier.hosts import Hosts, Lease
from bookcrawler.frontier.pages import Entry, PageTable, hash64
from bookcrawler.urls import host_of
from bookcrawler.wording import moment

_SCHEDULED = "crawl = ? AND turn IS NOT NULL AND stopped IS NULL"


class Frontier:
    """One worker's handle on one crawl. Each step costs a few index look-ups, at any size."""

    def __init__(self, hosts: Hosts, name: str) -> None:
        self.db = hosts.db
        self.hosts = hosts
        self.name = name
        self.crawl = hash64(name)
        self.pages = PageTable(self.db, self.crawl)

    @atomic
    def register(self, rules: str, reading: str) -> tuple[str, str]:
        """Create the crawl with these options if it is new. Return the options that it has."""
        self.db.rows(
            "INSERT INTO crawls VALUES (?, ?, ?, ?, NULL) ON CONFLICT DO NOTHING",
            *(self.crawl, self.name, rules, reading),
        )
        [stored] = self.db.rows("SELECT rules, reading FROM crawls WHERE id = ?", self.crawl)
        return stored[0], stored[1]

    def save_options(self, rules: str, reading: str) -> None:
        sql = "UPDATE crawls SET rules = ?, reading = ? WHERE id = ?"
        self.db.rows(sql, rules, reading, self.crawl)

    # Taking turns

    @atomic
    def add(self, entries: Sequence[Entry]) -> None:
        self._insert(entries, self.db.now())
        self._schedule_hosts({host_of(entry.url) for entry in entries if entry.queued})

    def _insert(self, entries: Sequence[Entry], now: float) -> None:
        for position, entry in enumerate(entries):
            if entry.queued:
                entry.due_at = now + position * 1e-6  # keeps the order of the links on a page
        self.pages.insert(entries)

    def _schedule_hosts(self, hosts: Collection[str]) -> None:
        """Give the hosts a turn. This also locks their queues until the transaction ends."""
        self.hosts.add_rows(hosts)
        now = self.db.now()
        self.db.many(
            """INSERT INTO queues (crawl, host, turn)
               SELECT ?, host, CASE WHEN ready_at > ? THEN ready_at ELSE ? END
               FROM hosts WHERE host = ?
               ON CONFLICT (crawl, host)
               DO UPDATE SET turn = coalesce(queues.turn, excluded.turn)""",
            ((self.crawl, now, now, host) for host in sorted(hosts)),
        )

    @atomic
    def claim(self, max_pause: float) -> tuple[Lease, Entry] | float:
        """Lease a host that is ready, with its next page; or say how many seconds to wait."""
        now = self.db.now()
        wait = float("inf")
        for host, ready_at, paused_until in self.db.rows(
            f"""SELECT host, ready_at, paused_until FROM queues JOIN hosts USING (host)
                WHERE {_SCHEDULED} AND worker IS NULL ORDER BY turn LIMIT 16""",
            self.crawl,
        ):
            if paused_until - now > max_pause:
                self._stop(host, f"it asked to be left alone until {moment(paused_until)}", now)
                wait = 0
            elif ready_at > now:
                wait = min(wait, ready_at - now)
            elif lease := self.hosts.acquire(host, now):
                # Another worker may have had a whole turn since the query above.
                sql = f"SELECT strikes, refusals FROM queues WHERE {_SCHEDULED} AND host = ?"
                standing = self.db.rows(sql, self.crawl, host)
                if standing and (entry := self.pages.first_queued(host)):
                    [(lease.strikes, lease.refusals)] = standing
                    return lease, entry
                self.hosts.release(lease)
                self._schedule_hosts([host])
                self._set_turn(host, now)
                return 0
        return wait

    @atomic
    def settle(self, lease: Lease, entry: Entry, found: Sequence[Entry], changed: bool) -> None:
        """Record a visit and its new links, and free the host: all of that, or none.

        `changed` says that the page no longer holds the content that it did, or was expected to.
        """
        ready_at = self.hosts.release(lease)
        if ready_at is None:
            return  # another worker has the page by now
        now = self.db.now()
        self._insert(found, now)
        self.pages.update(entry)
        hosts = {lease.host} | {host_of(link.url) for link in found if link.queued}
        if changed:
            page = self.pages.id_of(entry.url)
            hosts |= self._requeue("same_as = ? AND fate = ?", page, Fate.DUPLICATE)
        self._schedule_hosts(hosts)
        self.db.rows(
            "UPDATE queues SET strikes = ?, refusals = ? WHERE crawl = ? AND host = ?",
            *(lease.strikes, lease.refusals, self.crawl, lease.host),
        )
        self._set_turn(lease.host, ready_at)
        if lease.stop:
            self._stop(lease.host, lease.stop, now)

    def _set_turn(self, host: str, turn: float) -> None:
        """Set a host's next turn, or none if it has no page queued. Its queue must be locked."""
        self.db.rows(
            "UPDATE queues SET turn = ? WHERE crawl = ? AND host = ?",
            *(turn if self.pages.first_queued(host) else None, self.crawl, host),
        )

    def _stop(self, host: str, reason: str, now: float) -> None:
        sql = "UPDATE queues SET stopped = ?, stopped_at = ? WHERE crawl = ? AND host = ?"
        self.db.rows(sql, reason, now, self.crawl, host)

    def has_work(self) -> bool:
        """Whether any page is queued for, or in the hands of, any worker."""
        return bool(self.db.rows(f"SELECT 1 FROM queues WHERE {_SCHEDULED} LIMIT 1", self.crawl))

    # Falling due again

    def _requeue(self, condition: str, *parameters: object, also: str = "") -> set[str]:
        """Queue the matching pages, least recently visited first, and return their hosts.

        `also` is further SQL assignments, each after a comma.
        """
        where = f"WHERE crawl = ? AND {condition}"
        rows = self.db.rows(f"SELECT DISTINCT host FROM pages {where}", self.crawl, *parameters)
        if rows:
            changes = f"queued = 1, due_at = coalesce(visited_at, due_at, 0) {also}"
            self.db.rows(f"UPDATE pages SET {changes} {where}", self.crawl, *parameters)
        return {host for (host,) in rows}

    @atomic
    def queue_due(self, stopped_for: float) -> None:
        """Queue the pages that are due, and resume the hosts stopped at least so long ago."""
        now = self.db.now()
        self._schedule_hosts(self._requeue("queued = 0 AND due_at <= ?", now))
        self.db.rows(
            """UPDATE queues SET stopped = NULL, strikes = 0, refusals = 0
               WHERE crawl = ? AND stopped IS NOT NULL AND stopped_at <= ?""",
            *(self.crawl, now - stopped_for),
        )

    @atomic
    def retry_starts(self) -> None:
        """Queue the start pages that failed, so that running a crawl again retries them at once."""
        fine = READ | SKIPPED | {Fate.MOVED, Fate.NOINDEX, Fate.DUPLICATE}
        condition = f"depth = 0 AND queued = 0 AND fate NOT IN ({placeholders(fine)})"
        # A temporary redirect is looked at again only if the crawl has nothing to show for it.
        if self.pages.has_documents():
            condition += f" AND fate <> '{Fate.REDIRECTED}'"
        self._schedule_hosts(self._requeue(condition, *fine, also=", failures = 0"))

    @atomic
    def retry_missing(self) -> None:
        """Queue the pages whose removal is held back, and any placeholder that they lead to."""
        held = "missing_since IS NOT NULL AND successors IS NOT NULL"
        stand_ins = f"id IN (SELECT same_as FROM pages WHERE crawl = ? AND {held})"
        hosts = self._requeue(f"due_at IS NOT NULL AND {stand_ins}", self.crawl)
        self._schedule_hosts(hosts | self._requeue(held))

    @atomic
    def refresh(self) -> None:
        """Make every page due; or, if a refresh was cut short, those that it did not reach."""
        since = self.db.value(
            """UPDATE crawls SET refreshing_since = coalesce(refreshing_since, ?)
               WHERE id = ? RETURNING refreshing_since""",
            *(self.db.now(), self.crawl),
        )
        condition = "due_at IS NOT NULL AND visited_at < ?"
        self._schedule_hosts(self._requeue(condition, since, also=", failures = 0"))

    def end_refresh(self) -> None:
        self.db.rows("UPDATE crawls SET refreshing_since = NULL WHERE id = ?", self.crawl)

    @atomic
    def reread(self) -> None:
        """Make every page due, without the validators that would get it a 304."""
        forget = """, etag = NULL, last_modified = NULL,
                    fingerprint = NULL, digests = '', size = NULL"""
        self._schedule_hosts(self._requeue("due_at IS NOT NULL", also=forget))

    @atomic
    def readmit(self, url: str) -> None:
        """Queue a URL again, so that the crawl's present rules decide its fate."""
        also = f", fate = '{Fate.QUEUED}', detail = ''"
        self._schedule_hosts(self._requeue("id = ?", self.pages.id_of(url), also=also))
