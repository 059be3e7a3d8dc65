-- The dead sites of which a web archive's server has no good copy, so that it is not asked again.
CREATE TABLE archive_misses (
    site_id INTEGER NOT NULL REFERENCES sites (id),
    question TEXT NOT NULL,  -- the server's address, and the date asked for
    PRIMARY KEY (site_id, question)
) WITHOUT ROWID;
