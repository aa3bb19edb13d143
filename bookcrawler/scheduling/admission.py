"""Turn links into frontier entries: queued, or skipped for a recorded reason."""

from collections.abc import Iterable

from bookcrawler.component import Component
from bookcrawler.frontier import Entry, Fate
from bookcrawler.scheduling.links import Link
from bookcrawler.scheduling.visit import Verdict, Visit
from bookcrawler.urls import as_written, has_secret, normalize, without_secrets


class Admission(Component):
    def skip_reason(self, entry: Entry) -> tuple[Fate, str] | None:
        """Why a URL is not to be fetched, by the spider's rules or a limit; None if it is to be."""
        if reason := self.spider.skip_reason(entry):
            return reason
        if 0 < (limit := self.settings.getint("URLLENGTH_LIMIT")) < len(entry.url):
            return Fate.TOO_LONG, f"URLLENGTH_LIMIT is {limit} characters"
        if 0 < (limit := self.settings.getint("DEPTH_LIMIT")) < entry.depth:
            return Fate.TOO_DEEP, f"DEPTH_LIMIT is {limit} links from the start"
        return None

    def check(self, entry: Entry) -> None:
        if reason := self.skip_reason(entry):
            raise Verdict(*reason)

    def starts(self, links: Iterable[Link]) -> list[Entry]:
        return self._new(self._by_id(links), referrer=None, depth=0)

    def found_by(self, visit: Visit) -> list[Entry]:
        """The entries that a visit adds to the frontier. Notes the page's outlinks too."""
        page = visit.entry
        source = self.frontier.pages.id_of(page.url)
        if visit.redirect:
            links = self._by_id([Link(visit.redirect, page.request, page.priority + 1)])
            found = self._new(links, source, page.depth, hops=page.hops + 1)
        else:
            links = self._by_id(visit.links)
            found = self._new(links, source, page.depth + 1, trap=visit.trap)
        if visit.redirect or visit.was_read:
            page.set_links(list(links))
        return found + self._new(self._by_id(visit.sitemaps), referrer=None, depth=1)

    def _by_id(self, links: Iterable[Link]) -> dict[int, tuple[str, Link]]:
        """The first link to each page, with its normalized URL. Notes secrets in them too."""
        distinct: dict[int, tuple[str, Link]] = {}
        for link in links:
            if url := normalize(link.url):
                distinct.setdefault(self.frontier.pages.id_of(url), (url, link))
                if has_secret(link.url):
                    self.run.secret_urls[url] = as_written(link.url) or url
        return distinct

    def _new(
        self,
        links: dict[int, tuple[str, Link]],
        referrer: int | None,
        depth: int,
        hops: int = 0,
        trap: str | None = None,
    ) -> list[Entry]:
        """Entries for the links that the frontier lacks. With a `trap`, all of them are skipped."""
        known = self.frontier.pages.known(list(links))
        entries = [
            Entry(url, link.request, link.priority, referrer, depth, hops, spelling=_spelling(link))
            for page, (url, link) in links.items()
            if page not in known
        ]
        for entry in entries:
            if reason := self.skip_reason(entry) or (trap and (Fate.TRAP, trap)):
                entry.skip(*reason)
                self.stats.inc_value(f"skipped/{entry.fate}")
            elif entry.depth or entry.hops:  # a start is given again by every run
                entry.location = self.run.secret_urls.get(entry.url)
        return entries


def _spelling(link: Link) -> str | None:
    written = without_secrets(as_written(link.url) or "")
    return None if written == normalize(link.url) else written
