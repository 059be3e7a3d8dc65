"""Parts of speech from a spaCy model. Each text is tagged once, and kept on disk."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any

from crawler import InputError, MissingExtraError, progress_bar

from ...cache import open_cache

ENGLISH_MODEL = "en_core_web_sm"
PIECE = 2000  # tokens tagged together, which bounds the memory that a long text takes

# A token's class is one letter: Noun, Proper noun, Verb, adJective, preposItion, or "-" for the rest.
# English models give Penn Treebank tags; most others give Universal Dependencies' parts of speech.
_CLASSES = {
    tag: letter
    for letter, tags in {
        "N": "NOUN NN NNS",
        "P": "PROPN NNP NNPS",
        "V": "VERB VB VBD VBG VBN VBP VBZ",
        "J": "ADJ JJ JJR JJS",
        "I": "ADP IN",
    }.items()
    for tag in tags.split()
}
_NOT_NEEDED = ["parser", "senter", "ner", "lemmatizer", "trainable_lemmatizer", "attribute_ruler"]


@dataclass(frozen=True)
class Tagger:
    """`model` is an installed spaCy model or its folder."""

    model: str = ENGLISH_MODEL

    def check(self, language: str) -> None:
        if (found := _pipeline(self.model).lang) != language:
            raise InputError(
                f"The tagger {self.model} is for {found!r}, not {language!r}; change --spacy-model."
            )

    def tag(self, texts: Sequence[Sequence[str]]) -> list[str]:
        """For each list of tokens, a string with the class of each token."""
        pipeline = _pipeline(self.model)
        name = [self.model, pipeline.meta["version"]]
        with open_cache("tags") as kept:
            classes = [kept.get([name, tokens]) if tokens else "" for tokens in texts]
            missing = [row for row, found in enumerate(classes) if found is None]
            tagged = _classes(pipeline, (texts[row] for row in missing))
            for row in progress_bar(missing, "Tagging", unit=" texts", delay=1):
                classes[row] = "".join(islice(tagged, len(texts[row])))
                kept.put([name, texts[row]], classes[row])
        return classes


def _classes(pipeline: Any, texts: Iterable[Sequence[str]]) -> Iterator[str]:
    """The class of every token of every text, in one stream."""
    from spacy.tokens import Doc

    pieces = (tokens[start : start + PIECE] for tokens in texts for start in range(0, len(tokens), PIECE))
    for piece in pipeline.pipe((Doc(pipeline.vocab, list(each)) for each in pieces), batch_size=8):
        for token in piece:
            yield _CLASSES.get(token.pos_ or token.tag_, "-")


@cache
def _pipeline(model: str) -> Any:
    try:
        import spacy

        pipeline = spacy.load(model, exclude=_NOT_NEEDED)
    except (ImportError, OSError) as error:
        raise MissingExtraError(
            f"This feature set needs spaCy and its model {model}: "
            f"pip install 'odpkit[linguistic]' && python -m spacy download {model}"
        ) from error
    if not {"tagger", "morphologizer"} & set(pipeline.pipe_names):
        raise InputError(f"The spaCy model {model} has no tagger; name another with --spacy-model.")
    return pipeline
