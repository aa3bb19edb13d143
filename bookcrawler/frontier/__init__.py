"""The durable memory of a crawl: which URLs it knows, what became of them, whose turn it is."""

from bookcrawler.frontier.database import Database, open_database
from bookcrawler.frontier.fates import Fate
from bookcrawler.frontier.hosts import Hosts, Lease
from bookcrawler.frontier.pages import Entry, PageTable
from bookcrawler.frontier.queue import Frontier

__all__ = ["Database", "Entry", "Fate", "Frontier", "Hosts", "Lease", "PageTable", "open_database"]
