"""Explain why a URL is or is not among a crawl's documents."""

from collections.abc import Iterator

from bookcrawler.extraction import doc_id_of
from bookcrawler.frontier import Entry, Fate, PageTable, status
from bookcrawler.urls import host_of
from bookcrawler.wording import moment

MEANINGS = {
    Fate.QUEUED: "it is known, but has not had its turn yet",
    Fate.STORED: "it is among the documents",
    Fate.FOLLOWED: "it was read for its links, and is no document itself",
    Fate.DUPLICATE: "another page stands in for it",
    Fate.NOINDEX: "the site does not want it indexed",
    Fate.MOVED: "it has moved for good",
    Fate.REDIRECTED: "it redirects for now",
    Fate.GONE: "the site says that there is no such page",
    Fate.NO_SITEMAP: "the crawler looked for a sitemap there, and there is none",
    Fate.REFUSED: "the site refused it",
    Fate.CHALLENGED: "the site answered with a bot challenge",
    Fate.FAILED: "it could not be fetched or read",
    Fate.REJECTED: "its item was not valid, and is in the rejects file",
    Fate.UNREADABLE: "no text could be read from it",
    Fate.TOO_LARGE: "it is past the size limit",
    Fate.DISALLOWED: "the crawler is not allowed to fetch it",
    Fate.PRIVATE: "it leads into a private network",
    Fate.OUT_OF_SCOPE: "the crawl does not reach that far",
    Fate.EXCLUDED: "the crawl's patterns leave it out",
    Fate.NOT_A_PAGE: "it was not fetched",
    Fate.PAST_LIMIT: "the crawl was told to stop before it",
    Fate.TOO_DEEP: "it is too many links from the start",
    Fate.TOO_LONG: "its URL is past the length limit",
    Fate.TRAP: "it seems to be part of an endless run of pages",
}


def why(pages: PageTable, url: str) -> Iterator[str]:
    """What became of a URL, and of those that it leads to. Nothing if the crawl has not met it."""
    chain = {pages.id_of(entry.url): entry for entry in pages.chain(pages.find(url))}
    for entry in chain.values():
        yield from _history(pages, entry)
    if chain and entry.same_as in chain:
        yield f"That leads back to {chain[entry.same_as].url}, in a loop."


def _history(pages: PageTable, entry: Entry) -> Iterator[str]:
    yield entry.url
    yield f"  {entry.fate}: {MEANINGS[entry.fate]}" + (f" ({entry.detail})" if entry.detail else "")
    if entry.documents:
        ids = ", ".join(map(doc_id_of, entry.documents.split()))
        remark = "" if entry.fate is Fate.STORED else ", kept from an earlier visit"
        yield f"  doc_id {ids}{remark}"
    if entry.successors:
        yield "  its removal is held back, as much of the site is missing; -a confirm=1 allows it"
    if entry.shell:
        yield "  it looks like an empty shell that JavaScript fills: try -a render=1"
    if referrer := pages.get(entry.referrer):
        yield f"  found on {referrer.url}"
    if entry.visited_at:
        yield f"  last tried {moment(entry.visited_at)}"
    if entry.due_at and not entry.queued:
        yield f"  due again {moment(entry.due_at)}"
    if entry.queued and (reason := status.stopped_hosts(pages).get(host_of(entry.url))):
        yield f"  its host was stopped: {reason}"
