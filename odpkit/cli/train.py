from typing import Any

import click

import classify
from classify import CorpusSettings, FeatureSettings

from .options import encoder_option, features_option, knowledge_option, options_from
from .output import print_line


@click.command("train", short_help="Train a classifier on examples, or on label names alone.")
@click.argument("corpus", required=False)
@click.option("-o", "--output", required=True, metavar="MODEL", help="The folder to save the model in.")
@knowledge_option
@encoder_option
@features_option
@click.option(
    "--labels", metavar="FILE", help="Learn from label names or descriptions; CORPUS is then unlabelled."
)
@click.option(
    "--precision", type=float, metavar="P", help="Give only labels so sure that this share of them is right."
)
@options_from(FeatureSettings)
@options_from(CorpusSettings)
def command(
    corpus: str | None,
    output: str,
    features: str | None,
    labels: str | None,
    precision: float | None,
    **options: Any,
) -> None:
    """Train a classifier on labelled documents, or on the labels' names alone."""
    classify.Model.check_destination(output)
    if labels and features in (None, "auto") and precision is None:
        reading = CorpusSettings.take(options)
        unlabelled = classify.read_documents(corpus, **reading) if corpus else ()
        model = classify.train_from_labels(classify.read_labels(labels), unlabelled=unlabelled, **options)
    elif corpus and not labels:
        model = classify.Model.train(corpus, features=features or "auto", precision=precision, **options)
    else:
        raise click.UsageError(
            "Give a labelled CORPUS, or else --labels FILE without --features or --precision."
        )
    model.save(output)
    if model.coverage is not None:
        print_line(
            f"A precision of {precision:g} takes a score of {model.min_score:.3f} or more; "
            f"coverage is then {model.coverage:.0%} of the held-out documents."
        )
    print_line(f"Saved a model of {len(model.labels):,} labels in {output}.", err=True)
