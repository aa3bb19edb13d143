"""End a visit: decide the page's fate, sync its documents to disk, and only then record it."""

import logging
from collections.abc import Iterator
from math import inf

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler

from bookcrawler.component import Component
from bookcrawler.frontier import Entry, Fate
from bookcrawler.frontier.fates import READ, REDIRECTS, SKIPPED, WITHDRAWN
from bookcrawler.output.furniture import Furniture
from bookcrawler.output.revisions import size_of
from bookcrawler.pipelines import is_empty
from bookcrawler.scheduling.admission import Admission
from bookcrawler.scheduling.removals import Removals, is_emptied
from bookcrawler.scheduling.visit import Unchanged, Verdict, Visit
from bookcrawler.urls import has_secret, normalize, without_secrets

logger = logging.getLogger(__name__)

TRIES_AT_ONCE = 3
HOURLY_RETRIES = 5
_MAX_DETAIL = 2500  # characters


class Settlement(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._admission = Admission(crawler)
        self.removals = Removals(crawler)
        self.furniture = Furniture(crawler)

    def settle(self, visit: Visit, ending: BaseException | None) -> None:
        entry = visit.entry
        old_fingerprint = entry.fingerprint
        fate, detail = self._outcome(visit, ending)
        detail = without_secrets(detail)
        if fate is Fate.QUEUED:
            self.frontier.settle(visit.lease, entry, [], changed=False)
            return
        logger.info("%s: %s", f"{fate} ({detail})" if detail else fate, entry.url)
        if isinstance(ending, Unchanged):
            self.stats.inc_value("documents/unchanged", len(entry.documents.split()))
        else:
            self._replace_documents(visit, fate)
            self._keep_validators(visit, fate)
        entry.fate = fate
        entry.detail = detail.replace("\0", "")[:_MAX_DETAIL]
        stand_in = visit.same_as or normalize(visit.redirect or "")
        entry.same_as = self.frontier.pages.id_of(stand_in) if stand_in else None
        self._schedule(entry, visit.expires_at)
        self.stats.inc_value("retries" if entry.queued else f"pages/{fate}")
        found = self._admission.found_by(visit)
        changed = not entry.queued and (not entry.documents or entry.fingerprint != old_fingerprint)
        self.frontier.settle(visit.lease, entry, found, changed)
        if visit.redirect:
            self._retry_redirect_loop(entry)

    def _retry_redirect_loop(self, entry: Entry) -> None:
        """If A redirected to this page, which redirects back to A, then A gets a second request."""
        chain = list(self.frontier.pages.chain(entry))
        if len(chain) > 1 and chain[-1].same_as == self.frontier.pages.id_of(entry.url):
            target = chain[1]
            if target.fate in REDIRECTS and target.hops < entry.hops:
                self.frontier.readmit(target.url)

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
        since = entry.missing_since if entry.successors else None
        entry.missing_since = entry.successors = None
        # Where the owner or the page itself asks for it, a page goes now.
        excluded = fate in SKIPPED and self.spider.scope.excludes(entry)
        unwanted = excluded or (fate is Fate.NOINDEX and not _is_placeholder(visit))
        if fate is Fate.STORED or fate in WITHDRAWN or excluded:
            items = [ItemAdapter(item) for item in visit.documents if fate is Fate.STORED]
            documents = [{k: v for k, v in item.items() if v is not None} for item in items]
            entry.fingerprint = visit.fingerprint if items else None
            missing = not items or is_emptied(entry, size_of(documents))
            if entry.documents and missing and not unwanted:
                self.removals.propose(entry, documents, since)
            elif entry.documents or items:
                self.removals.replace(entry, documents)
                self.furniture.learn(entry, visit.content)
                entry.empty_fields = " ".join(self._empty_fields(items))
        if since or entry.successors:
            self.removals.plan_review(visit.lease.gap, is_news=since is None)

    def _empty_fields(self, items: list[ItemAdapter]) -> Iterator[str]:
        """The names of the items' empty fields, which are counted in the stats as well."""
        for item in items:
            self.stats.inc_value("documents/read")
            for name, value in item.items():
                if is_empty(value) and name != "noarchive":
                    kind = "optional" if item.get_field_meta(name).get("optional") else "expected"
                    self.stats.inc_value(f"documents/empty/{kind}/{name}")
                    yield name

    def _keep_validators(self, visit: Visit, fate: Fate) -> None:
        """Keep ETag and Last-Modified for a conditional GET, if a 304 would tell us enough."""
        entry = visit.entry
        # A 304 would not bring the tokens in its links, nor say that it is still empty or expiring.
        reread = entry.successors or visit.expires_at or any(has_secret(x.url) for x in visit.links)
        if fate in READ and not reread:
            entry.etag, entry.last_modified = visit.validators
        elif visit.was_read or fate in WITHDRAWN or fate is Fate.EXCLUDED:
            entry.etag = entry.last_modified = None  # a 304 could not stand for this fate

    def _schedule(self, entry: Entry, expires_at: float | None) -> None:
        """Set when the page is next due."""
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
        elif entry.missing_since:  # soon at first, and then less and less often
            half_as_long = (now - entry.missing_since) / 2
            wait = max(self.settings.getfloat("RETRY_FAILED_AFTER"), half_as_long)
            entry.due_at = now + min(wait, self.settings.getfloat("REVISIT_AFTER"))
        elif entry.fate is Fate.DISALLOWED:
            entry.due_at = now + self.settings.getfloat("ROBOTSTXT_MAX_AGE")
        else:
            entry.due_at = min(now + self.settings.getfloat("REVISIT_AFTER"), expires_at or inf)


def _is_placeholder(visit: Visit) -> bool:
    """A "coming soon" page often carries noindex, which says nothing of the page it stands for."""
    return visit.content is not None and is_emptied(visit.entry, len(visit.content.text))
