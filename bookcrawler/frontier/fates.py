"""What can become of a URL."""

from enum import StrEnum


class Fate(StrEnum):
    """The values are stored in the frontier, and shown in reports."""

    QUEUED = "waiting"
    STORED = "stored"
    FOLLOWED = "links only"
    DUPLICATE = "duplicate"
    NOINDEX = "noindex"
    MOVED = "moved"
    REDIRECTED = "redirected"
    GONE = "not found"
    NO_SITEMAP = "no sitemap"
    REFUSED = "refused"
    CHALLENGED = "bot challenge"
    FAILED = "failed"
    REJECTED = "rejected"
    UNREADABLE = "no text"
    TOO_LARGE = "too large"
    DISALLOWED = "robots.txt"
    PRIVATE = "private address"
    OUT_OF_SCOPE = "out of scope"
    EXCLUDED = "excluded"
    NOT_A_PAGE = "not a page"
    PAST_LIMIT = "past max_pages"
    TOO_DEEP = "too deep"
    TOO_LONG = "URL too long"
    TRAP = "trap"


# The page was read, and is in order.
READ = frozenset({Fate.STORED, Fate.FOLLOWED})

# The page's documents get tombstones (see scheduling/removals.py for when).
# After any other fate, an outage above all, they stay.
WITHDRAWN = frozenset({Fate.GONE, Fate.MOVED, Fate.NOINDEX, Fate.DUPLICATE})

REDIRECTS = frozenset({Fate.MOVED, Fate.REDIRECTED})

# Decided by the links that led to the URL, so another link to it can overturn them.
DETOURS = frozenset({Fate.TOO_DEEP, Fate.TRAP})

# Decided by the crawl's own rules, with no request. These never fall due.
SKIPPED = DETOURS | {
    Fate.OUT_OF_SCOPE,
    Fate.EXCLUDED,
    Fate.NOT_A_PAGE,
    Fate.PAST_LIMIT,
    Fate.TOO_LONG,
}
