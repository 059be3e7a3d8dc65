from collections.abc import Iterable
from typing import Any

import click

import classify
import indexer

from .options import json_option, options_from
from .output import print_json, print_line


@click.command("concepts")
@click.argument("kb")
@click.argument("text", required=False)
@click.option("--input", "file", metavar="FILE", help="Read texts from a table, a folder, lines or `-`.")
@click.option("-k", type=int, default=10, show_default=True, help="The most concepts for a text.")
@click.option("--under", multiple=True, metavar="TOPIC", help="Look in this branch only.")
@click.option("--explain", is_flag=True, help="Show the words behind each concept.")
@json_option
@options_from(
    classify.CorpusSettings, "text_column", "title_column", "id_column", "columns", "encoding", "sheet"
)
def command(
    kb: str,
    text: str | None,
    file: str | None,
    k: int,
    under: tuple[str, ...],
    explain: bool,
    as_json: bool,
    **columns: Any,
) -> None:
    """Show the concepts that best match a text, with their cosines."""
    if (text is None) == (file is None):
        raise click.UsageError("Give either a TEXT or --input FILE.")
    index = indexer.Index.open(kb)
    batches: Iterable[Iterable[classify.Document]]
    one_text = text not in (None, "-")
    if one_text:
        batches = [[classify.Document(text or "", id="1")]]
    else:
        batches = classify.read_batches(file or "-", **columns)
    for documents in batches:
        texts = ((each.id, f"{each.title}\n{each.text}") for each in documents)
        records = indexer.find_concepts(index, texts, k, under, explain)
        if as_json:
            print_json(records)
            continue
        for record in records:
            lines = [_line(**found) for found in record["concepts"]] or ["(no concepts)"]
            print_line(
                "\n".join(lines) if one_text else "\n  ".join([" ".join(record["id"].split()), *lines])
            )


def _line(concept: str, score: float, identifier: str = "", words: dict[str, float] | None = None) -> str:
    shares = ", ".join(f"{word} {share:.0%}" for word, share in (words or {}).items())
    return "  ".join(filter(None, [f"{score:.3f}", concept, identifier and f"<{identifier}>", shares]))
