import sys

import click

import crawler
import indexer

from .output import print_json

_SOURCES = {"listings": crawler, "sites": crawler, "pages": indexer, "concepts": indexer}


@click.command("export")
@click.argument("kb")
@click.argument("what", type=click.Choice([*_SOURCES, "warc"]))
def command(kb: str, what: str) -> None:
    """Print listings, sites, pages or concepts as JSON Lines, or the stored pages as a gzipped WARC."""
    place = indexer.locate_kb(kb)
    if what != "warc":
        print_json(getattr(_SOURCES[what], f"export_{what}")(place))
    elif sys.stdout.isatty():
        raise click.UsageError("A WARC is not text; send it to a file, as with `> pages.warc.gz`.")
    else:
        crawler.export_warc(place, sys.stdout.buffer)
