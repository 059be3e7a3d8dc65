import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

import classify
import crawler

from .options import json_option, options_from
from .output import print_json, print_rows


@click.command("categorize")
@click.argument("inputs", nargs=-1, metavar="[TEXT_OR_URL]...")
@click.option(
    "--input",
    "files",
    multiple=True,
    metavar="FILE",
    help="Read a table, a list, a page, a folder, a web archive, a crawled knowledge base or `-`.",
)
@click.option("--kb", default=crawler.BUILTIN, show_default=True, metavar="KB", help="The directory.")
@click.option("--encoder", metavar="NAME", help="Also use this sentence encoder, by its name or folder.")
@options_from(classify.CategorySettings)
@json_option
@options_from(crawler.CrawlSettings, *classify.FETCH_OPTIONS)
@options_from(
    classify.CorpusSettings, "text_column", "title_column", "id_column", "columns", "encoding", "sheet"
)
def command(
    inputs: tuple[str, ...],
    files: tuple[str, ...],
    kb: str,
    encoder: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Give the directory's category for each text, URL or domain name.

    Sites are fetched politely. If a long list is stopped, the same command goes on from there.
    """
    if not inputs and not files:
        raise click.UsageError("Give a text or a URL, or --input FILE.")
    given = [Path(each) if _names_a_file(each) else each for each in inputs] + [*map(Path, files)]
    for records in classify.Categorizer(kb, encoder).stream(given, **options):
        if as_json:
            print_json(records)
        else:
            print_rows([*_cells(record)] for record in records)


def _names_a_file(argument: str) -> bool:
    """A word stays a text, and a domain name an address, even if a folder has that name."""
    return argument == "-" or (os.path.isfile(argument) and argument != Path(argument).stem)  # noqa: PTH113


def _cells(record: dict[str, Any]) -> Iterator[str]:
    yield record.get("url", record["id"])
    for each in record["categories"]:
        yield from (each["topic"], f"{each['score']:.2f}")
        if "words" in each:
            yield ", ".join(f"{word} {share:.0%}" for word, share in each["words"].items())
    if not record["categories"]:
        yield "(no category)"
    if record.get("outcome", "done") != "done":
        yield f"outcome: {record['outcome']}"
    if record.get("listed"):
        yield f"listed: {', '.join(record['listed'])}"
