from dataclasses import asdict
from typing import Any

import click

import crawler

from .options import json_option, options_from
from .output import print_json, print_line


@click.command("import", short_help="Import a catalog: Curlie, Wikipedia, a thesaurus or your own.")
@click.argument("kb")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@options_from(crawler.ImportSettings)
@json_option
def command(kb: str, sources: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Import catalogs into the knowledge base KB, which is made if need be.

    A SOURCE is recognised by its content. It is Curlie's archive or a DMOZ dump; a MediaWiki XML dump;
    a thesaurus (SKOS or MeSH), or documents labelled with its URIs in Annif's TSV; a table (CSV, TSV, JSON,
    Parquet or a spreadsheet) with a topic column, or with ids, parents and names; a browser's bookmarks;
    a list of URLs; or a folder of documents whose subfolders are the topics.
    """
    report = crawler.import_catalog(kb, *sources, **options)
    if as_json:
        print_json([report])
        return
    for source in report.sources:
        counts = ", ".join(f"{count:,} {change}" for change, count in asdict(source.changes).items())
        outcome = counts if source.outcome == "replaced" else source.outcome
        print_line(f"{source.name}: {source.listings:,} listings ({outcome})")
    print_line(
        f"{kb} holds {report.topics:,} topics, {report.listings:,} listings and {report.sites:,} sites."
    )
