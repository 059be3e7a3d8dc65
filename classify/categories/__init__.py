"""`categorize`: the topics of a directory that a text or a site belongs under."""
