"""Let single pages go, but hold back the removal of a large share of a site.

One 404 does not tell a deleted page from a broken deployment. So a visit only notes that a page is
missing, and its documents go at the next review, when the rest of the site has been seen too.
"""

import time
from collections import defaultdict
from collections.abc import Sequence

import orjson

from bookcrawler.component import Component
from bookcrawler.frontier import Entry, Fate
from bookcrawler.output.revisions import Record, revise
from bookcrawler.urls import host_of

# Up to this many pages, plus this share of a host's, are removed without being held back.
FREE_REMOVALS = 2
FREE_SHARE = 0.25
_PLACEHOLDER_LENGTH = 2000  # characters
_REVIEW_DELAY = 5  # seconds


def is_emptied(entry: Entry, new_size: int) -> bool:
    """Whether a page has shrunk by half, to the length of a placeholder."""
    if entry.size is None:
        return bool(entry.shell)
    return new_size < min(entry.size / 2, _PLACEHOLDER_LENGTH)


class Removals(Component):
    _review_at = float("inf")

    def replace(self, entry: Entry, documents: Sequence[Record]) -> None:
        for outcome, count in revise(self.run.documents, entry, documents).items():
            self.stats.inc_value(f"documents/{outcome}", count)

    def propose(self, entry: Entry, successors: Sequence[Record], since: float | None) -> None:
        """Mark a page as missing. Its `successors` replace its documents if a review agrees."""
        entry.successors = orjson.dumps(successors).decode()
        entry.missing_since = since or self.frontier.db.now()

    def plan_review(self, gap: float, is_news: bool) -> None:
        """A newly missing page delays the review until a few more of its host have been fetched."""
        soon = time.monotonic() + _REVIEW_DELAY + 3 * gap
        self._review_at = soon if is_news else min(soon, self._review_at)

    def is_due(self) -> bool:
        return time.monotonic() > self._review_at

    def review(self) -> None:
        """Carry out the proposed removals, except on hosts that have lost too many pages."""
        self._review_at = float("inf")
        patience = 0 if self.spider.confirm else self.settings.getfloat("REMOVAL_PATIENCE")
        missing: dict[str, list[Entry]] = defaultdict(list)
        for entry in self.frontier.pages.missing():
            lasted = (entry.visited_at or 0) - (entry.missing_since or 0)
            if lasted >= patience and not entry.queued:
                entry.missing_since = None  # settled, so it is no sign of trouble for the others
                self._carry_out(entry)
            else:
                missing[host_of(entry.url)].append(entry)
        lost = {host: self._count_lost(entries) for host, entries in missing.items()}
        totals = (
            self.frontier.pages.counts_by_host()
            if max(lost.values(), default=0) > FREE_REMOVALS
            else {}
        )
        self.run.held_back.clear()
        for host, entries in missing.items():
            waiting = [entry for entry in entries if entry.successors]
            if waiting and lost[host] > FREE_REMOVALS + FREE_SHARE * totals.get(host, 0):
                self.run.held_back[host] = len(waiting), totals[host]
            else:
                for entry in waiting:
                    if not entry.queued:
                        self._carry_out(entry)

    def _count_lost(self, entries: list[Entry]) -> int:
        """A page that has moved is not lost, unless many have moved to the same place."""
        ends = ([*self.frontier.pages.chain(entry)][-1] for entry in entries)
        alive = (end for end in ends if end.documents or end.fate is Fate.QUEUED)
        return len(entries) - len({end.url for end in alive if end.missing_since is None})

    def _carry_out(self, entry: Entry) -> None:
        if entry.successors:
            self.replace(entry, orjson.loads(entry.successors))
        self.frontier.pages.update_documents(entry)
