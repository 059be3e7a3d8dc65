from typing import Any

import click

import indexer

from .executors import executor_for, executor_options
from .options import options_from


@click.command("index")
@click.argument("kb")
@click.option("--full", is_flag=True, help="Analyze all text again, and not only what has changed.")
@click.option("--reset", is_flag=True, help="Forget the options of earlier builds.")
@options_from(indexer.IndexSettings)
@executor_options
def command(kb: str, workers: int | None, scheduler: str | None, **options: Any) -> None:
    """Build a vector for each concept, or bring them up to date.

    The knowledge base remembers the options that shape the index.
    """
    with executor_for(workers, scheduler) as executor:
        click.echo(indexer.build_index(kb, executor=executor, **options))
