"""Users' files as text and rows: compressed streams, archives, folders and tables."""
