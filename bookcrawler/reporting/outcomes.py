"""Summarize a crawl: its outcomes, its broken links and its empty fields."""

from collections import Counter
from collections.abc import Iterator, Sequence

from bookcrawler.frontier import Entry, Fate, PageTable, status
from bookcrawler.wording import plural, tally

_MAX_REFERRERS = 5  # listed for one broken link


def report(pages: PageTable, limit: int) -> Iterator[str]:
    """Counts by outcome, then what needs attention, with up to `limit` examples of each."""
    counts = Counter[Fate]()
    empty = Counter[str]()
    documents = 0
    shells: list[str] = []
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
    yield from _section("Broken links", _with_referrers(pages, broken), limit)
    yield from _section("Pages that look like empty shells (try -a render=1)", shells, limit)
    yield ""
    yield f"Empty fields: {tally(empty) or 'none'}"


def _with_referrers(pages: PageTable, broken: dict[int, Entry]) -> list[str]:
    """Each broken URL that is still linked to, with its referrers; the most linked first."""
    if not broken:
        return []
    referrers: dict[int, list[str]] = {page: [] for page in broken}
    counts = Counter[int]()
    for entry in pages.scan():
        for page in referrers.keys() & entry.links():
            counts[page] += 1
            if counts[page] <= _MAX_REFERRERS:
                referrers[page].append(entry.url)
    items = []
    for page, entry in sorted(broken.items(), key=lambda pair: (-counts[pair[0]], pair[1].url)):
        if counts[page] or entry.depth == 0:
            lines = [f"{entry.url} ({entry.detail})"]
            lines += (f"    on {url}" for url in sorted(referrers[page]))
            if more := counts[page] - len(referrers[page]):
                lines.append(f"    and on {plural(more, 'more page')}")
            items.append("\n".join(lines))
    return items


def _section(title: str, items: Sequence[str], limit: int) -> Iterator[str]:
    if items:
        yield ""
        yield f"{title}: {len(items):,}"
        yield from (f"  {item}" for item in items[:limit])
        if len(items) > limit:
            yield f"  and {len(items) - limit:,} more; --limit {len(items)} shows them all"
