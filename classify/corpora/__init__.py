"""Readers of the public corpora, and of users' tables and folders."""
