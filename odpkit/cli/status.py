from collections.abc import Iterator
from datetime import timedelta
from typing import Any

import click

from ..status import kb_status
from .options import json_option
from .output import print_json, print_table


@click.command("status")
@click.argument("kb")
@json_option
def command(kb: str, as_json: bool) -> None:
    """Show what a knowledge base holds, and what is left to do."""
    status = kb_status(kb)
    if as_json:
        print_json([status])
    else:
        print_table([*(_catalog_rows(status) if "topics" in status else ()), *_index_rows(status["index"])])


def _catalog_rows(status: dict[str, Any]) -> Iterator[tuple[str, str]]:
    yield "Language", status["language"]
    yield "Topics", f"{status['topics']:,}"
    yield "Listings", f"{status['listings']:,}"
    yield "Sites", ", ".join(f"{count:,} {outcome}" for outcome, count in status["sites"].items())
    yield "Pages", f"{status['pages']:,}"
    yield "Database", f"{status['bytes'] / 1e6:,.1f} MB"
    yield from _crawl_rows(status)
    if (rest := status["forecast"]) and status["sites"]["pending"]:
        yield "To go", f"about {timedelta(seconds=rest['seconds'])} and {rest['bytes'] / 1e6:,.1f} MB"


def _index_rows(index: dict[str, Any] | None) -> Iterator[tuple[str, str]]:
    if not index:
        yield "Index", "none; build one with `odpkit index`"
        return
    state = "stale; update it with `odpkit index`" if index["stale"] else "current"
    yield "Index", f"{index['concepts']:,} concepts, {index['terms']:,} terms, {state}"
    chosen = {name: value for name, value in index.get("options", {}).items() if value not in (None, [], ())}
    yield "Index options", ", ".join(f"{name} {value}" for name, value in chosen.items())


def _crawl_rows(status: dict[str, Any]) -> Iterator[tuple[str, str]]:
    run = status["crawl"]
    if status["incomplete"]:
        yield "Incomplete", f"{status['incomplete']:,} of the done sites lack pages that failed"
    if run["state"] != "none":
        pace = f", {run['sites_per_minute']:,.0f} a minute" if run["sites_per_minute"] else ""
        yield "Crawl", f"{run['state']}: {run['visited']:,} of {run['planned']:,} sites{pace}"
    options = ", ".join(f"{name} {value}" for name, value in status["crawl_options"].items())
    notes = {
        "Crawl options": options,
        "Problem": run["problem"],
        "Warning": run["warning"],
        "Next": run["next"],
    }
    yield from ((name, text) for name, text in notes.items() if text)
