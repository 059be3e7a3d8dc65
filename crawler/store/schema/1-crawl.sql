-- What `crawl` writes. `import` only adds hosts (name) and sites (url, host_id).

CREATE TABLE hosts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE  -- without "www."; empty for URLs that have no valid host
);

CREATE TABLE sites (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    url TEXT NOT NULL UNIQUE,  -- as listed
    host_id INTEGER NOT NULL REFERENCES hosts (id),
    outcome TEXT NOT NULL DEFAULT 'pending',
    pages INTEGER NOT NULL DEFAULT 0,
    content_hash INTEGER,  -- 64 bits, of the pages that the index may use; NULL if there are none
    detail TEXT,  -- what lies behind the outcome, for people
    visited_at INTEGER,  -- Unix time, as are the other times here
    failures INTEGER NOT NULL DEFAULT 0,  -- runs in a row that ended in a passing failure
    retry_at INTEGER  -- from when a run tries again; NULL for never
);
CREATE INDEX sites_by_host ON sites (host_id);

CREATE TABLE bundles (
    site_id INTEGER PRIMARY KEY REFERENCES sites (id),
    data BLOB NOT NULL  -- the site's pages as fetched, in one zstd frame
);

-- One row for each page in a bundle.
CREATE TABLE pages (
    site_id INTEGER NOT NULL REFERENCES sites (id),
    position INTEGER NOT NULL,  -- in the bundle, from 0
    url TEXT NOT NULL,  -- as finally fetched
    size INTEGER NOT NULL,  -- in bytes
    cut INTEGER NOT NULL,  -- 1 if the body is incomplete
    etag TEXT,
    last_modified TEXT,
    PRIMARY KEY (site_id, position)
) WITHOUT ROWID;

-- Hosts that asked for more than the usual gap, which a restart must not forget.
CREATE TABLE waits (
    host TEXT PRIMARY KEY,
    until REAL NOT NULL,
    crawl_delay REAL NOT NULL
) WITHOUT ROWID;
