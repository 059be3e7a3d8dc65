from typing import Any

import click

import crawler

from .executors import executor_for, executor_options
from .options import options_from


@click.command("crawl")
@click.argument("kb")
@options_from(crawler.CrawlSettings)
@executor_options
def command(kb: str, workers: int | None, scheduler: str | None, **options: Any) -> None:
    """Fetch the first pages of each listed site, politely.

    Stop it whenever you like; the same command goes on from there.
    """
    with executor_for(workers, scheduler) as executor:
        click.echo(crawler.crawl(kb, executor=executor, **options))
