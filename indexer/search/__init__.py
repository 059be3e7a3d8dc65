"""A built index: its files, and matching texts against its concepts."""
