"""crawl.db, the SQLite file that holds a knowledge base's catalog and pages."""
