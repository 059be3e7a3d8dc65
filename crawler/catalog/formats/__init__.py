"""One reader for each format of catalog; `registry` lists them."""
