from typing import Any

import click

import classify
from classify import CorpusSettings, FeatureSettings

from .options import encoder_option, features_option, knowledge_option, options_from
from .output import print_line


@click.command("features")
@click.argument("corpus")
@click.option("-o", "--output", required=True, metavar="FILE", help="FILE.npz, or else SVM-light's format.")
@knowledge_option
@encoder_option
@features_option
@click.option("--test", metavar="CORPUS", help="Write these documents too, in the same feature space.")
@click.option("--like", metavar="FILE", help="Use the feature space of this earlier output.")
@options_from(FeatureSettings)
@options_from(CorpusSettings)
def command(corpus: str, output: str, test: str | None, **options: Any) -> None:
    """Write a corpus's feature vectors for other programs."""
    reading = CorpusSettings.take(options)
    if options["like"] and not test:
        documents = classify.Corpus(corpus, list(classify.read_documents(corpus, **reading)))
    else:
        documents = classify.load_corpus(corpus, test, **reading)
    for path in classify.write_features(documents, output, inputs=[corpus, test], **options):
        print_line(path)
