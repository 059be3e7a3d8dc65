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
    content_hash INTEGER  -- 64 bits, of the pages that the index may use; NULL if there are none
);
CREATE INDEX sites_by_host ON sites (host_id);

CREATE TABLE bundles (
    site_id INTEGER PRIMARY KEY REFERENCES sites (id),
    data BLOB NOT NULL  -- the site's pages as fetched, in one zstd frame
);
