"""One pass over a page's bytes, which gives its blocks of text and builds no tree.

This is plain Python, of the kind that numba can compile. `indexer.kernels.html_scan` does so for large jobs.
"""
