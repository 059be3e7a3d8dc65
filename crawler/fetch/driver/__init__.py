"""The one process that schedules a crawl and writes its results."""
