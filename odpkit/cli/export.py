import click

import crawler
import indexer

from .output import print_json

_SOURCES = {"listings": crawler, "sites": crawler, "pages": indexer, "concepts": indexer}


@click.command("export")
@click.argument("kb")
@click.argument("what", type=click.Choice(list(_SOURCES)))
def command(kb: str, what: str) -> None:
    """Print listings, sites, pages or concepts as JSON Lines."""
    print_json(getattr(_SOURCES[what], f"export_{what}")(indexer.locate_kb(kb)))
