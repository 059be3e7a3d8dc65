-- What `import` writes. AUTOINCREMENT keeps ids from ever being reused.

CREATE TABLE meta (
    key TEXT PRIMARY KEY,
    value TEXT NOT NULL  -- JSON
);

CREATE TABLE sources (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,  -- 'odp' for DMOZ and Curlie, which are pruned by default; 'documents', 'wiki' or 'own'
    location TEXT NOT NULL,  -- the absolute path that it was last read from; empty for a pipe
    digest TEXT NOT NULL,  -- 64 bits, of its listings and topics in any order
    listings INTEGER NOT NULL,
    imported_at TEXT NOT NULL
);

CREATE TABLE topics (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path TEXT NOT NULL UNIQUE,
    parent_id INTEGER REFERENCES topics (id)
);

-- The topics that a dump names, which stay even when they have no listings.
CREATE TABLE declared_topics (
    source_id INTEGER NOT NULL REFERENCES sources (id),
    topic_id INTEGER NOT NULL REFERENCES topics (id),
    PRIMARY KEY (source_id, topic_id)
) WITHOUT ROWID;

CREATE TABLE listings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source_id INTEGER NOT NULL REFERENCES sources (id),
    topic_id INTEGER NOT NULL REFERENCES topics (id),
    site_id INTEGER REFERENCES sites (id),  -- NULL for a listing with no URL
    title TEXT NOT NULL,
    description TEXT NOT NULL,
    priority INTEGER NOT NULL,  -- above 0 for an editor's pick
    content_hash INTEGER NOT NULL  -- 64 bits, of title, description and own text
);
CREATE INDEX listings_by_topic ON listings (topic_id);
CREATE INDEX listings_by_site ON listings (site_id) WHERE site_id IS NOT NULL;

-- A listing's own text stands apart, so that a scan of the listings stays quick.
CREATE TABLE texts (
    listing_id INTEGER PRIMARY KEY REFERENCES listings (id) ON DELETE CASCADE,
    text TEXT NOT NULL,
    is_html INTEGER NOT NULL
);

-- For people who browse the database.
CREATE VIEW catalog AS
SELECT listings.id, sources.name AS source, path AS topic, url, title, description, priority, outcome
FROM listings
JOIN sources ON sources.id = source_id
JOIN topics ON topics.id = topic_id
LEFT JOIN sites ON sites.id = site_id;
