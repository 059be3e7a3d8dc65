"""The processes that make a crawl's requests."""
