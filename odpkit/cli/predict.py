from typing import Any

import click

import classify
from classify import CorpusSettings

from .options import json_option, options_from
from .output import print_json, print_rows


@click.command("predict", short_help="Label documents with a trained model.")
@click.argument("model")
@click.argument("file")
@click.option(
    "--min-score",
    type=float,
    metavar="X",
    help="Leave out labels that score under X (0 to 1), in place of the model's own cut.",
)
@click.option("-k", type=click.IntRange(1), metavar="N", help="Give the N best labels.")
@click.option("--explain", is_flag=True, help="Show the words and concepts behind each label.")
@json_option
@options_from(CorpusSettings)
def command(
    model: str,
    file: str,
    min_score: float | None,
    k: int | None,
    explain: bool,
    as_json: bool,
    **reading: Any,
) -> None:
    """Label each document of a table, a folder, a file of lines or `-`."""
    loaded = classify.Model.load(model)
    for documents in classify.read_batches(file, **reading):
        predictions = loaded.classify(documents, min_score, explain, k)
        if as_json:
            print_json(
                {key: value for key, value in vars(each).items() if value is not None} for each in predictions
            )
        else:
            print_rows(map(_cells, predictions))


def _cells(prediction: classify.Prediction) -> list[str]:
    labels = prediction.labels
    cells = [prediction.id, "|".join(labels), "|".join(f"{prediction.scores[label]:.2f}" for label in labels)]
    for label, reasons in (prediction.reasons or {}).items():
        cells.append(f"{label}: " + ", ".join(f"{each.name} {each.weight:+.2f}" for each in reasons))
    return cells
