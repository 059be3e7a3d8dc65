-- The URI or id that a thesaurus, a table of ids or a wiki gives to each of its topics.
CREATE TABLE identifiers (
    source_id INTEGER NOT NULL REFERENCES sources (id),
    identifier TEXT NOT NULL,
    topic_id INTEGER NOT NULL REFERENCES topics (id),
    PRIMARY KEY (source_id, identifier)
) WITHOUT ROWID;
