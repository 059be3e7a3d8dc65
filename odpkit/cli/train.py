from typing import Any

import click

import classify
from classify import CorpusSettings, FeatureSettings

from .options import features_option, kb_option, options_from


@click.command("train", short_help="Train a classifier on examples, or on label names alone.")
@click.argument("corpus", required=False)
@click.option("-o", "--output", required=True, metavar="MODEL", help="The folder to save the model in.")
@kb_option
@features_option
@click.option(
    "--labels", metavar="FILE", help="Learn from label names or descriptions; CORPUS is then unlabelled."
)
@options_from(FeatureSettings)
@options_from(CorpusSettings)
def command(
    corpus: str | None, output: str, kb: str | None, features: str | None, labels: str | None, **options: Any
) -> None:
    """Train a classifier on labelled documents, or on the labels' names alone."""
    reading = CorpusSettings.take(options)
    classify.Model.check_destination(output)
    if labels and features in (None, "auto"):
        unlabelled = classify.read_documents(corpus, **reading) if corpus else ()
        model = classify.train_from_labels(classify.read_labels(labels), kb, unlabelled, **options)
    elif corpus and not labels:
        model = classify.Model.train(
            classify.load_corpus(corpus, **reading), kb, features or "auto", **options
        )
    else:
        raise click.UsageError("Give a labelled CORPUS, or else --labels FILE without --features.")
    model.save(output)
    click.echo(f"Saved a model of {len(model.labels):,} labels in {output}.", err=True)
