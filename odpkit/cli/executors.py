"""The --workers and --scheduler options, which `crawl` and `index` share."""

from typing import TYPE_CHECKING

import click

import crawler
import odpkit

from .options import Command

if TYPE_CHECKING:
    from crawler import Executor


def executor_options(command: Command) -> Command:
    """Give a command the arguments `workers` and `scheduler`."""
    workers = click.option("--workers", type=int, metavar="N", help="Processes.  [default: one a core]")
    scheduler = click.option("--scheduler", metavar="ADDRESS", help="Work on this Dask cluster instead.")
    return workers(scheduler(command))


def executor_for(workers: int | None, scheduler: str | None) -> Executor:
    """The executor that the options ask for, to be used in a `with` block."""
    if scheduler is None:
        return crawler.local_executor(workers)
    if workers is not None:
        raise crawler.InputError("A cluster brings its own workers; give --workers or --scheduler, not both.")
    return odpkit.dask_executor(scheduler)
