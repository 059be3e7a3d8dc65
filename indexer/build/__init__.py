"""From a catalog and its pages to one weighted vector for each concept."""
