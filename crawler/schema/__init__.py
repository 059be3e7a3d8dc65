"""The SQL that creates crawl.db."""
