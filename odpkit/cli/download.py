import click

import odpkit

from ..datasets import DATASETS


@click.command(
    "download", short_help="Fetch Curlie or a public corpus.", epilog=f"NAME: {', '.join(DATASETS)}."
)
@click.argument("name")
@click.argument("folder", metavar="[DIR]", default=".")
@click.option("--url", metavar="URL", help="Fetch it from this mirror.")
def command(name: str, folder: str, url: str | None) -> None:
    """Fetch Curlie's archive or a public corpus into DIR, and print its path.

    Stop it whenever you like; the same command goes on from there.
    """
    click.echo(odpkit.download(name, folder, url=url))
