from typing import Any

import click

import odpkit

from ..explorer.settings import ServeSettings
from .options import options_from


@click.command("serve")
@click.argument("kb", required=False)
@options_from(ServeSettings)
def command(kb: str | None, **options: Any) -> None:
    """Explore a knowledge base in a browser, or through a JSON API.

    With no KB it serves the built-in directory or, with --model, that model alone.
    """
    odpkit.serve(kb, **options)
