import shlex
from pathlib import Path

import click

import classify
import odpkit

from .exhibits import print_exhibits
from .output import print_table


@click.command("demo", short_help="Try everything on a small bundled directory, offline.")
@click.argument("folder", metavar="[DIR]", default="odpkit-demo")
def command(folder: str) -> None:
    """Import, crawl, index and evaluate a small bundled directory, with no network.

    It leaves a knowledge base and a corpus in DIR (./odpkit-demo) for you to try.
    """
    demo = odpkit.run_demo(folder)
    imported = f"{demo.imported.listings} listings in {demo.imported.topics} topics"
    click.echo()
    print_table([("import", imported), ("crawl", demo.crawled), ("index", demo.built)])
    click.echo(f"\nThe concepts of: {demo.sentence}\n")
    print_table((f"{each['score']:.3f}", each["concept"], ", ".join(each["words"])) for each in demo.concepts)
    click.echo("\nTF-IDF (ngrams), against features with concepts (paper, auto), on")
    print_exhibits([classify.results_table(demo.evaluation)])
    kb, train, test, model = (
        shlex.quote(str(Path(folder, name))) for name in ("kb", "train.csv", "test.csv", "model")
    )
    click.echo(
        "\nThe sites and headlines are model-written: an illustration, not evidence. Try next:\n\n"
        f'  odpkit concepts {kb} "A birdie won her the trophy" --explain\n'
        f"  odpkit train {train} --kb {kb} -o {model}\n"
        f"  odpkit predict {model} {test} --explain\n"
        f"  odpkit serve {kb}"
    )
