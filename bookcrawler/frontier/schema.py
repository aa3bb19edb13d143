"""The frontier's tables, in the SQL that SQLite and PostgreSQL have in common.

Times are seconds since the epoch on the database's clock.
"""

_FORMAT_1 = """
CREATE TABLE crawls (
    id BIGINT PRIMARY KEY,
    name TEXT NOT NULL,
    rules TEXT NOT NULL,            -- the options that choose URLs, to notice a change
    reading TEXT NOT NULL,          -- the options that shape documents, likewise
    refreshing_since FLOAT          -- set until a refresh has run to its end
);

-- Shared by all crawls, so that a site sees one crawler.
CREATE TABLE hosts (
    host TEXT PRIMARY KEY,
    worker TEXT,                    -- who holds the host's one slot
    lease_until FLOAT,
    crawl_delay FLOAT NOT NULL DEFAULT 0,
    ready_at FLOAT NOT NULL DEFAULT 0,
    paused_until FLOAT NOT NULL DEFAULT 0
);
CREATE INDEX hosts_held ON hosts (worker) WHERE worker IS NOT NULL;

CREATE TABLE robots (
    origin TEXT PRIMARY KEY,
    body TEXT NOT NULL,
    fetched_at FLOAT NOT NULL
);

-- A crawl's standing with a host.
CREATE TABLE queues (
    crawl BIGINT NOT NULL,
    host TEXT NOT NULL,
    turn FLOAT,                     -- its place in the round, NULL with no page queued
    strikes INTEGER NOT NULL DEFAULT 0,
    refusals INTEGER NOT NULL DEFAULT 0,
    stopped TEXT,                   -- why it is left alone for now
    stopped_at FLOAT,
    PRIMARY KEY (crawl, host)
);
CREATE INDEX queues_round ON queues (crawl, turn) WHERE turn IS NOT NULL AND stopped IS NULL;
CREATE INDEX queues_stopped ON queues (crawl) WHERE stopped IS NOT NULL;

-- pages.Entry describes the columns.
CREATE TABLE pages (
    id BIGINT PRIMARY KEY,
    crawl BIGINT NOT NULL,
    host TEXT NOT NULL,
    url TEXT NOT NULL,
    request TEXT NOT NULL,
    priority INTEGER NOT NULL,
    referrer BIGINT,
    depth INTEGER NOT NULL,
    hops INTEGER NOT NULL,
    location TEXT,
    queued INTEGER NOT NULL,
    due_at FLOAT,
    fate TEXT NOT NULL,
    detail TEXT NOT NULL,
    visited_at FLOAT,
    failures INTEGER NOT NULL,
    etag TEXT,
    last_modified TEXT,
    documents TEXT NOT NULL,
    empty_fields TEXT NOT NULL,
    shell INTEGER NOT NULL,
    fingerprint BIGINT,
    gist BIGINT,
    same_as BIGINT,
    outlinks BYTEA NOT NULL
);
CREATE INDEX pages_queued ON pages (crawl, host, priority DESC, due_at) WHERE queued = 1;
CREATE INDEX pages_resting ON pages (crawl, due_at) WHERE queued = 0 AND due_at IS NOT NULL;
CREATE INDEX pages_starts ON pages (crawl) WHERE depth = 0;
CREATE INDEX pages_fingerprint ON pages (fingerprint) WHERE fingerprint IS NOT NULL;
CREATE INDEX pages_gist ON pages (gist) WHERE gist IS NOT NULL;
CREATE INDEX pages_same_as ON pages (same_as) WHERE same_as IS NOT NULL
"""

_FORMAT_2 = """
ALTER TABLE pages ADD spelling TEXT;
ALTER TABLE pages ADD digests TEXT NOT NULL DEFAULT '';
ALTER TABLE pages ADD size BIGINT;
ALTER TABLE pages ADD missing_since FLOAT;
ALTER TABLE pages ADD successors TEXT;
CREATE INDEX pages_missing ON pages (crawl, id) WHERE missing_since IS NOT NULL;

-- A site or a folder, whose pages may share furniture. Sets of lines are packed 32-bit hashes.
CREATE TABLE families (
    id BIGINT PRIMARY KEY,
    crawl BIGINT NOT NULL,
    furniture BYTEA NOT NULL,
    swept BYTEA NOT NULL,           -- the furniture that its samples' documents are clear of
    stale INTEGER NOT NULL          -- 1 if a sample has changed since then
);
CREATE INDEX families_stale ON families (crawl) WHERE stale = 1;

CREATE TABLE samples (
    page BIGINT NOT NULL,
    family BIGINT NOT NULL,
    lines BYTEA NOT NULL,
    PRIMARY KEY (page, family)
);
CREATE INDEX samples_family ON samples (family);

UPDATE crawls SET rules = ''        -- has the next run judge the known URLs again
"""

# Each leads from one format to the next. A new frontier goes through them all.
MIGRATIONS = (_FORMAT_1, _FORMAT_2)
FORMAT_VERSION = len(MIGRATIONS)
