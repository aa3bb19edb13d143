"""Say what a crawl did, and why a given URL is or is not among its documents."""

from collections import Counter
from collections.abc import Iterator, Sequence

from bookcrawler.extraction import doc_id_of
from bookcrawler.frontier import Entry, Fate, Pages, status
from bookcrawler.urls import host_of
from bookcrawler.wording import moment, plural, tally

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


def report(pages: Pages, limit: int) -> Iterator[str]:
    """Counts by outcome, then what needs attention, with up to `limit` examples of each."""
    counts, empty = Counter[Fate](), Counter[str]()
    documents, shells = 0, list[str]()
    broken: dict[int, Entry] = {}
    for entry in pages.scan():
        counts[entry.fate] += 1
        documents += len(entry.documents.split())
        empty.update(entry.empty_fields.split())
        if entry.shell:
            shells.append(entry.url)
        if entry.fate in (Fate.GONE, Fate.FAILED):
            broken[pages.id_of(entry.url)] = entry
    yield f"{plural(documents, 'document')} from {plural(counts.total(), 'known URL')}"
    yield from (f"{count:>10,}  {fate}" for fate, count in counts.most_common())
    stopped = [f"{host}: {reason}" for host, reason in status.stopped_hosts(pages).items()]
    yield from _section("Hosts stopped", stopped, limit)
    yield from _section("Broken links", _with_holders(pages, broken), limit)
    yield from _section("Pages that look like empty shells (try -a render=1)", shells, limit)
    yield ""
    yield f"Empty fields: {tally(empty) or 'none'}"


def _with_holders(pages: Pages, broken: dict[int, Entry]) -> list[str]:
    """Each broken link that a page still holds, with those pages; the most linked first."""
    holders: dict[int, list[str]] = {page: [] for page in broken}
    counts = Counter[int]()
    for entry in pages.scan() if broken else ():
        for page in holders.keys() & entry.links():
            counts[page] += 1
            if counts[page] <= 5:
                holders[page].append(f"    on {entry.url}")
    lines = []
    for page, entry in sorted(broken.items(), key=lambda pair: (-counts[pair[0]], pair[1].url)):
        more = counts[page] - len(holders[page])
        if counts[page] or not entry.depth:
            rest = [f"    and on {plural(more, 'more page')}"] if more else []
            lines.append(
                "\n".join([f"{entry.url} ({entry.detail})", *sorted(holders[page]), *rest])
            )
    return lines


def _section(title: str, items: Sequence[str], limit: int) -> Iterator[str]:
    if items:
        yield ""
        yield f"{title}: {len(items):,}"
        yield from (f"  {item}" for item in items[:limit])
        if len(items) > limit:
            yield f"  and {len(items) - limit:,} more; --limit {len(items)} shows them all"


def why(pages: Pages, url: str) -> Iterator[str]:
    """The story of a URL, and of those that it leads to. Nothing if the crawl has not met it."""
    way = {pages.id_of(entry.url): entry for entry in pages.chain(pages.find(url))}
    for entry in way.values():
        yield from _story(pages, entry)
    if way and entry.same_as in way:
        yield f"That leads back to {way[entry.same_as].url}, in a loop."


def _story(pages: Pages, entry: Entry) -> Iterator[str]:
    yield entry.url
    yield f"  {entry.fate}: {MEANINGS[entry.fate]}" + (f" ({entry.detail})" if entry.detail else "")
    if entry.documents:
        ids = ", ".join(map(doc_id_of, entry.documents.split()))
        yield f"  doc_id {ids}" + (
            "" if entry.fate is Fate.STORED else ", kept from an earlier visit"
        )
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
