import click

import indexer


@click.command("pack")
@click.argument("kb")
@click.option("-o", "--output", required=True, metavar="FILE", help="The file to write.")
def command(kb: str, output: str) -> None:
    """Write an index as one small read-only file.

    Every command that reads a knowledge base takes the file in its place. It holds no listing and no page.
    """
    size = indexer.pack_index(kb, output).stat().st_size
    click.echo(f"Wrote {output}: {size / 1e6:,.1f} MB.")
