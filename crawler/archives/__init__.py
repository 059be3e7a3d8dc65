"""Web archives: pages from WARC files and Memento servers, and a crawl written out as a WARC."""
