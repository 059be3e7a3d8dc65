"""The hierarchical classifier behind `categorize`, which learns from a directory's own listings."""
