"""What to fetch from one site, and what each answer means. Nothing here does I/O."""
