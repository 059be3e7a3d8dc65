from typing import Any

import click

import odpkit

from ..explorer.settings import ServeSettings
from .options import options_from


@click.command("serve")
@click.argument("kb")
@options_from(ServeSettings)
def command(kb: str, **options: Any) -> None:
    """Explore a knowledge base in a browser, or through a JSON API."""
    odpkit.serve(kb, **options)
