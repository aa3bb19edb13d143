"""Keep a site's repeated furniture out of its documents, the first ones included.

It is learnt from the first pages of each site and folder. Those are stored before it is known, so
a sweep at the end of the run appends a clean version of each.
"""

from datetime import timedelta
from typing import Any

from scrapy.crawler import Crawler

from bookcrawler.component import Component
from bookcrawler.extraction import Page, doc_id_of
from bookcrawler.extraction.furniture import families, signature, strip
from bookcrawler.frontier import Entry
from bookcrawler.frontier.samples import SampleTable
from bookcrawler.output.documents import live_documents, timestamp
from bookcrawler.output.revisions import revise
from bookcrawler.versions import instant

_JUST_AFTER = timedelta(milliseconds=1)  # supersedes that version, but none that was fetched since


class Furniture(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._samples = SampleTable(self.frontier.pages)

    def strip(self, document: dict[str, Any]) -> dict[str, Any]:
        """The document without the furniture that is known so far, and without empty fields."""
        if self.spider.strips_furniture and (known := self._samples.furniture(families(document))):
            document = document | strip(document, known)
        return {name: value for name, value in document.items() if value is not None}

    def learn(self, entry: Entry, content: Page | None) -> None:
        """Note a page that has just been stored, or removed."""
        if not self.spider.strips_furniture:
            return
        page = self.frontier.pages.id_of(entry.url)
        if content and entry.documents:
            document = {"url": entry.url, **content.fields()}
            self._samples.offer(page, families(document), signature(document))
        else:
            self._samples.withdraw(page)

    def sweep(self) -> None:
        """Append a clean version of each sample that was stored before its furniture was known."""
        pages = self.frontier.pages
        unswept = self._samples.unswept()
        entries = filter(None, map(pages.get, set().union(*unswept.values())))
        by_id = {doc_id_of(entry.documents): entry for entry in entries if not entry.successors}
        documents = live_documents(self.run.documents.path.parent, by_id) if by_id else ()
        for document in documents:
            entry = by_id[document["doc_id"]]
            fetched_at = timestamp(instant(document["fetched_at"]) + _JUST_AFTER)
            revise(self.run.documents, entry, [self.strip(document) | {"fetched_at": fetched_at}])
            pages.update_documents(entry)
        self._samples.mark_swept(unswept)
