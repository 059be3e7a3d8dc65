import sys

import click

import crawler
import indexer

from .options import json_option
from .output import print_json, print_line


@click.command("relate", short_help="Show how related two texts are.")
@click.argument("kb")
@click.argument("texts", nargs=2, metavar="TEXT TEXT")
@click.option("-k", type=int, default=10, show_default=True, help="The most shared concepts to show.")
@json_option
def command(kb: str, texts: tuple[str, str], k: int, as_json: bool) -> None:
    """Show how related two texts are, from 0 to 1, and the concepts that they share.

    One of the texts may be `-`, for standard input.
    """
    piped = crawler.decode_text(sys.stdin.buffer.read()) if "-" in texts else ""
    a, b = (piped if text == "-" else text for text in texts)
    found = indexer.relate(kb, a, b, k)
    if as_json:
        print_json([found])
        return
    print_line(f"{found.score:.3f}")
    for shared in found.shared:
        print_line(f"  {shared.score:.4f}  {shared.concept}")
