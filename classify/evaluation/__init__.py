"""The one path by which feature sets and classifiers are measured and compared."""
