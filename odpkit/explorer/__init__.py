"""The explorer: a local page over a knowledge base, and the JSON API behind it."""
