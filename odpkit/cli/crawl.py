from typing import Any

import click

import crawler

from .executors import executor_for, executor_options
from .options import options_from


@click.command("crawl")
@click.argument("kb")
@click.argument("more", nargs=-1, metavar="")
@click.option(
    "--from",
    "archives",
    multiple=True,
    metavar="ARCHIVE...",
    help="Take pages from WARC, WET, ARC or WACZ files, or folders of them, and use no network.",
)
@click.option("--wayback", metavar="URL", help="Take dead and parked sites from this Memento or CDX server.")
@click.option(
    "--date", help="Prefer archived pages from near this year, month or day.  [default: the latest]"
)
@options_from(crawler.CrawlSettings)
@executor_options
def command(
    kb: str,
    more: tuple[str, ...],
    archives: tuple[str, ...],
    workers: int | None,
    scheduler: str | None,
    **options: Any,
) -> None:
    """Fetch the first pages of each listed site, politely.

    Stop it whenever you like; the same command goes on from there.
    """
    if archives:
        if scheduler:
            raise click.UsageError("Archives are read by one process, so --from takes no --scheduler.")
        click.echo(crawler.crawl(kb, archives=archives + more, **options))
    elif more:
        raise click.UsageError(f"Got an extra argument ({more[0]}); archives go after --from.")
    else:
        with executor_for(workers, scheduler) as executor:
            click.echo(crawler.crawl(kb, executor=executor, **options))
