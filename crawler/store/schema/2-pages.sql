-- Where and when each row of `pages` came from. Pages of format 1 have no row here.
CREATE TABLE page_sources (
    site_id INTEGER NOT NULL REFERENCES sites (id),
    position INTEGER NOT NULL,
    source TEXT,  -- a web archive's file or address; NULL for the live site
    fetched_at INTEGER,  -- when the site sent the page
    PRIMARY KEY (site_id, position)
) WITHOUT ROWID;

-- How many pages each site's last visit was allowed, so that a larger --pages knows which sites to deepen.
CREATE TABLE page_limits (
    site_id INTEGER PRIMARY KEY REFERENCES sites (id),
    page_limit INTEGER NOT NULL
);
