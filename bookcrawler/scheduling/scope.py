"""Which URLs a crawl wants, judged from the URL alone."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from urllib.parse import unquote, urlsplit

from scrapy.linkextractors import IGNORED_EXTENSIONS

from bookcrawler.extraction import FORMATS
from bookcrawler.frontier import Entry, Fate, PageTable
from bookcrawler.frontier.fates import REDIRECTS
from bookcrawler.urls import host_of, path_of, site_of

# Many pages about JavaScript libraries end in ".js"; a real script is dropped by its type.
_NOT_PAGES = tuple(
    f".{extension}"
    for extension in {*IGNORED_EXTENSIONS, "gz", "tgz", "whl", "woff", "woff2", "avif"}
    if f".{extension}" not in (".pdf", ".js", *FORMATS)
)
_MAX_REPEATS = 3  # of one path segment or parameter, as broken relative links pile them up


class Scope:
    """The start URLs' folders (`reach` "folder"), their hosts ("host"), or everything ("web")."""

    def __init__(self, starts: Iterable[str], reach: str, include: str, exclude: str) -> None:
        self.reach = reach
        self._include = re.compile(include)
        self._exclude = re.compile(exclude) if exclude else None
        self._starts = set(starts)
        self._hostnames = {_hostname(start) for start in self._starts}
        # The folder of each start URL, by site.
        self._folders: dict[str, dict[str, str]] = defaultdict(dict)
        # The start URLs that may turn out to be folders, by host: see `learn_folders`.
        self._undecided: dict[str, set[str]] = defaultdict(set)
        for start in self._starts:
            parent, _, name = path_of(start).rpartition("/")
            self._folders[site_of(start)][start] = f"{parent}/" if reach == "folder" else "/"
            if name and reach == "folder":
                self._undecided[host_of(start)].add(start)

    def is_start_site(self, url: str) -> bool:
        return site_of(url) in self._folders

    def is_start_machine(self, url: str) -> bool:
        return _hostname(url) in self._hostnames

    def learn_folders(self, host: str, pages: PageTable) -> None:
        """A start such as /docs may be a page in / or the folder /docs/: its redirect tells."""
        for start in list(self._undecided.get(host, ())):
            folder = path_of(start) + "/"
            chain = pages.chain(pages.find(start))
            entry = next((entry for entry in chain if entry.fate not in REDIRECTS), None)
            if entry and path_of(entry.url).startswith(folder):
                self._folders[site_of(start)][start] = folder
            elif entry is None or entry.fate in (Fate.QUEUED, Fate.FAILED):
                continue
            self._undecided[host].remove(start)

    def excludes(self, entry: Entry) -> bool:
        if self._exclude is None or entry.depth == 0:
            return False
        return any(map(self._exclude.search, (entry.url, unquote(entry.url))))

    def skip_reason(self, entry: Entry) -> tuple[Fate, str] | None:
        """Why the URL is not to be fetched, if it is not."""
        url = entry.url
        path = path_of(url)
        if url in self._starts:
            return None
        if self.reach != "web":
            folders = self._folders.get(site_of(url))
            if not folders:
                return Fate.OUT_OF_SCOPE, "it is on another host"
            if not path.startswith(tuple(folders.values())):
                return Fate.OUT_OF_SCOPE, "it is outside the start URL's folder"
        if entry.depth == 0:
            return None
        if self.excludes(entry):
            return Fate.EXCLUDED, "it matches the exclude pattern"
        if not any(map(self._include.search, (url, unquote(url)))):
            return Fate.EXCLUDED, "it does not match the include pattern"
        if path.lower().endswith(_NOT_PAGES):
            return Fate.NOT_A_PAGE, "its name is that of a file with no text to read"
        parts = [part for part in re.split("[/?&]", url)[3:] if not part.isdigit()]
        if parts and max(Counter(parts).values()) > _MAX_REPEATS:
            return Fate.TRAP, "a part of its URL repeats over and over"
        return None


def _hostname(url: str) -> str:
    return (urlsplit(url).hostname or "").removeprefix("www.")
