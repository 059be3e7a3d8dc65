import click

import odpkit

from ..datasets import DATASETS


@click.command(
    "download",
    short_help="Fetch Curlie, Wikipedia or a public corpus.",
    epilog=f"NAME: {', '.join(DATASETS)}.",
)
@click.argument("name")
@click.argument("folder", metavar="[DIR]", default=".")
@click.option("--url", metavar="URL", help="Fetch it from this mirror.")
@click.option("--language", metavar="CODE", help="Which Wikipedia, such as en or de.  [default: simple]")
def command(name: str, folder: str, url: str | None, language: str | None) -> None:
    """Fetch Curlie's archive, a Wikipedia's dump or a public corpus into DIR, and print its path.

    Stop it whenever you like; the same command goes on from there.
    """
    click.echo(odpkit.download(name, folder, url=url, language=language))
