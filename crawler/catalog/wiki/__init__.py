"""What reading a MediaWiki dump takes: its markup, its pages, and the tree of its categories."""
