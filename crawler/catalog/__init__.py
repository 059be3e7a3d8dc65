"""Readers of DMOZ, Curlie and users' own catalogs, and their merge into the database."""
