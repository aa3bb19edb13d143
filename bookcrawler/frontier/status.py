"""Read-only queries on the frontier, for reports and the progress line."""

from bookcrawler.frontier.database import Database
from bookcrawler.frontier.pages import PageTable


def crawls(db: Database) -> dict[str, PageTable]:
    """Every crawl in a database, by name."""
    rows = db.rows("SELECT name, id FROM crawls ORDER BY name")
    return {name: PageTable(db, crawl) for name, crawl in rows}


def stopped_hosts(pages: PageTable) -> dict[str, str]:
    """The hosts that are being left alone, with the reason."""
    sql = "SELECT host, stopped FROM queues WHERE crawl = ? AND stopped IS NOT NULL ORDER BY host"
    return dict(pages.db.rows(sql, pages.crawl))


def queued_count(pages: PageTable, at_most: int) -> int:
    sql = "SELECT count(*) FROM (SELECT 1 FROM pages WHERE crawl = ? AND queued = 1 LIMIT ?) AS q"
    return int(pages.db.value(sql, pages.crawl, at_most))


def next_due(pages: PageTable) -> float | None:
    sql = "SELECT min(due_at) FROM pages WHERE crawl = ? AND queued = 0 AND due_at IS NOT NULL"
    due_at: float | None = pages.db.value(sql, pages.crawl)
    return due_at


def start_ids(pages: PageTable, at_most: int) -> list[int]:
    """The start pages, and the pages that they redirect to."""
    sql = "SELECT id FROM pages WHERE crawl = ? AND depth = 0 ORDER BY hops LIMIT ?"
    return [page for (page,) in pages.db.rows(sql, pages.crawl, at_most)]
