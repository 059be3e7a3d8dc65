from pathlib import Path
from typing import Any

import click

import classify
import odpkit
from classify import CorpusSettings, EvaluationSettings, FeatureSettings

from .exhibits import command_line, print_exhibits, report_option
from .options import json_option, knowledge_option, options_from
from .output import print_json, print_line, print_table


@click.command("experiment")
@click.argument("name", required=False)
@click.argument("corpora", nargs=-1, metavar="[CORPUS]...")
@knowledge_option
@click.option("--variant", "variants", multiple=True, metavar="NAME", help="Run only these columns.")
@click.option("--fresh", is_flag=True, help="Measure again what earlier runs have kept.")
@options_from(EvaluationSettings, "folds", "per_class", "repeats", "test_share", "seed", "titles_only")
@options_from(FeatureSettings)
@options_from(CorpusSettings)
@json_option
@report_option
def command(
    name: str | None, corpora: tuple[str, ...], as_json: bool, report: Path | None, **options: Any
) -> None:
    """Rerun a table or figure of either paper, or your own NAME.py.

    With no NAME, list the experiments.
    """
    if name is None:
        print_table((name, each.title) for name, each in classify.EXPERIMENTS.items())
        return
    findings = classify.run_experiment(name, *corpora, **options)
    if as_json:
        print_json([findings.to_json()])
    else:
        print_exhibits(findings.exhibits)
        for note in findings.notes:
            print_line(note)
    if report:
        odpkit.write_report(findings, report, command=command_line())
