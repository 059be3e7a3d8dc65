from pathlib import Path
from typing import Any

import click

import classify
import odpkit
from classify import CorpusSettings, EvaluationSettings, FeatureSettings

from .exhibits import command_line, print_exhibits, report_option
from .options import encoder_option, json_option, knowledge_option, options_from
from .output import print_json


@click.command("evaluate")
@click.argument("corpus")
@click.option("--test", metavar="CORPUS", help="Test on this corpus, and train on all of the other.")
@click.option("--model", metavar="MODEL", help="Measure this trained model on CORPUS, and train nothing.")
@knowledge_option
@encoder_option
@options_from(EvaluationSettings)
@options_from(FeatureSettings)
@options_from(CorpusSettings)
@json_option
@report_option
def command(corpus: str, kb: str, as_json: bool, report: Path | None, **options: Any) -> None:
    """Compare feature sets and classifiers on a labelled corpus.

    By default these are n-grams alone, `auto` without knowledge, and `auto`.
    """
    evaluation = classify.evaluate(corpus, kb, **options)
    if as_json:
        print_json([evaluation.to_json()])
    else:
        print_exhibits([classify.results_table(evaluation)])
    if report:
        odpkit.write_report(evaluation, report, command=command_line())
