"""Close a visit: decide the page's fate, make its documents safe, and only then record it."""

import logging

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler

from bookcrawler.component import Component
from bookcrawler.extraction import doc_id_of
from bookcrawler.frontier import Entry, Fate
from bookcrawler.frontier.fates import READ, SKIPPED, WITHDRAWN
from bookcrawler.output.documents import timestamp
from bookcrawler.pipelines import empty_fields
from bookcrawler.scheduling.admission import Admission
from bookcrawler.scheduling.visit import Unchanged, Verdict, Visit
from bookcrawler.urls import normalize

logger = logging.getLogger(__name__)

TRIES_AT_ONCE = 3
HOURLY_RETRIES = 5


class Settlement(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._admission = Admission(crawler)

    def settle(self, visit: Visit, ending: BaseException | None) -> None:
        entry, old_fingerprint = visit.entry, visit.entry.fingerprint
        fate, detail = self._outcome(visit, ending)
        if fate is Fate.QUEUED:
            self.frontier.settle(visit.lease, entry, [], changed=False)
            return
        logger.info("%s: %s", f"{fate} ({detail})" if detail else fate, entry.url)
        if isinstance(ending, Unchanged):
            self.stats.inc_value("documents/unchanged", len(entry.documents.split()))
        else:
            self._replace_documents(visit, fate)
        entry.fate, entry.detail = fate, detail.replace("\0", "")[:2500]
        stand_in = visit.same_as or normalize(visit.redirect or "")
        entry.same_as = self.frontier.pages.id_of(stand_in) if stand_in else None
        self._schedule(entry)
        self.stats.inc_value("retries" if entry.queued else f"pages/{fate}")
        found = self._admission.found_by(visit)
        changed = not entry.queued and (not entry.documents or entry.fingerprint != old_fingerprint)
        self.frontier.settle(visit.lease, entry, found, changed)

    def _outcome(self, visit: Visit, ending: BaseException | None) -> tuple[Fate, str]:
        if isinstance(ending, Unchanged):
            return Fate.STORED if visit.entry.documents else Fate.FOLLOWED, ""
        if isinstance(ending, Verdict):
            return ending.fate, ending.detail
        if ending:
            logger.error("Could not read %s", visit.entry.url, exc_info=ending)
            self.stats.inc_value("spider/errors")
            # Asking the site again straight away would not mend the spider.
            visit.entry.failures = max(visit.entry.failures, TRIES_AT_ONCE - 1)
            return Fate.FAILED, f"the spider raised {ending!r}"
        if visit.documents:
            return Fate.STORED, ""
        if visit.withheld:
            return visit.withheld.fate, visit.withheld.detail
        return Fate.FOLLOWED, ""

    def _replace_documents(self, visit: Visit, fate: Fate) -> None:
        entry = visit.entry
        items = [ItemAdapter(document) for document in visit.documents]
        urls = [item["url"] for item in items]
        if fate is Fate.STORED or fate in WITHDRAWN:
            withdrawn = sorted(set(entry.documents.split()) - set(urls))
            for url in withdrawn:
                self.run.documents.append(
                    {
                        "doc_id": doc_id_of(url),
                        "url": url,
                        "deleted": True,
                        "fetched_at": timestamp(),
                    }
                )
                self.stats.inc_value("documents/deleted")
            if urls or withdrawn:
                self.run.documents.sync()
            entry.documents = " ".join(urls)
            entry.empty_fields = " ".join(name for item in items for name in empty_fields(item))
            entry.fingerprint = visit.fingerprint if urls else None
        if fate in READ:
            entry.etag, entry.last_modified = visit.validators
        elif visit.was_read or fate in WITHDRAWN:
            entry.etag = entry.last_modified = None  # a 304 could not stand for this fate

    def _schedule(self, entry: Entry) -> None:
        now = entry.visited_at = self.frontier.db.now()
        failed = entry.fate in (Fate.FAILED, Fate.CHALLENGED)
        entry.failures = entry.failures + 1 if failed else 0
        entry.queued = int(entry.fate is Fate.FAILED and entry.failures < TRIES_AT_ONCE)
        if entry.fate in SKIPPED:
            entry.due_at = None
        elif entry.queued:
            entry.due_at = now
        elif failed and entry.failures < TRIES_AT_ONCE + HOURLY_RETRIES:
            entry.due_at = now + self.settings.getfloat("RETRY_FAILED_AFTER")
        elif entry.fate is Fate.DISALLOWED:
            entry.due_at = now + self.settings.getfloat("ROBOTSTXT_MAX_AGE")
        else:
            entry.due_at = now + self.settings.getfloat("REVISIT_AFTER")
