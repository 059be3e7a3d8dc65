"""The table of kinds of feature, and extractors as JSON: each one's kind, with all of its parameters.

What a stored kind computes never changes. To change it, add a parameter whose default is the old way.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from crawler import StorageError
from indexer import Analyzer, Index

from ..corpora.corpus import Document
from .encoders import Encoder
from .extractors import Concepts, Encoded, Latent, Words
from .knowledge import Knowledge
from .linguistic.sets import LINGUISTIC_KINDS, LINGUISTIC_SETS, linguistic_set
from .ngrams import CharacterNgrams, Openings, Sequences, Shapes, WordNgrams
from .settings import PAPER_CONTEXTS, FeatureSettings
from .space import Block, Extractor, by_document, fields_of


@dataclass(frozen=True)
class FourLetters:
    """The runs of four letters in every word ("<hep", "hepa", ... "tis>"), as in models of format 1."""

    title_weight: float = 2.0

    def __call__(self, documents: Sequence[Document]) -> Block:
        counts, words = Analyzer(codes=True, stops=frozenset(), version=1).by_word(fields_of(documents))
        runs = Sequences.of([f"<{word}>"[at : at + 4] for at in range(len(word) - 1)] for word in words)
        return Block(runs.names, by_document(counts, self.title_weight) @ runs.matrix())


KINDS: dict[str, Any] = {
    "word-ngrams": WordNgrams,
    "character-ngrams": CharacterNgrams,
    "openings": Openings,
    "shapes": Shapes,
    "stems": Words,
    "concepts": Concepts,
    "latent": Latent,
    "encoder": Encoded,
    "four-letters": FourLetters,
    **LINGUISTIC_KINDS,
}
_KIND_OF = {each: kind for kind, each in KINDS.items()}

Resource = Knowledge | Encoder  # too large for JSON, so that a record only refers to it
Resolver = Callable[[Mapping[str, Any]], Any]  # finds the resource that a reference stands for


def to_record(value: Any, refer: Callable[[Any], dict[str, Any]]) -> Any:
    """An extractor, or one of its parameters, as JSON. `refer` gives the reference to a resource."""
    if type(value) in _KIND_OF:
        parameters = {each.name: to_record(getattr(value, each.name), refer) for each in fields(value)}
        return {"kind": _KIND_OF[type(value)], **parameters}
    if isinstance(value, Analyzer):
        return {"analyzer": value.to_json()}
    return value if isinstance(value, str | float | int | tuple) else {"resource": refer(value)}


def from_record(record: Any, resolve: Resolver) -> Any:
    if not isinstance(record, dict):
        return tuple(record) if isinstance(record, list) else record
    if "kind" not in record:
        return resolve(record["resource"]) if "resource" in record else Analyzer.from_json(record["analyzer"])
    parameters = {name: from_record(value, resolve) for name, value in record.items()}
    if (kind := KINDS.get(parameters.pop("kind"))) is None:
        raise StorageError(f"The features {record['kind']!r} are from a newer odpkit; upgrade odpkit.")
    return kind(**parameters)


def format_1_extractors(record: Mapping[str, Any], index: Index | None) -> dict[str, Extractor]:
    """Format 1 recorded only a feature set's name. These are the extractors that the name then stood for."""
    name, settings = record["name"], FeatureSettings.of(**record["settings"])
    title = settings.title_weight
    offered: dict[str, Extractor] = {"piece": FourLetters(title)}
    if name in LINGUISTIC_SETS:
        offered |= linguistic_set(name, index, settings).extractors
    elif index:
        knowledge = Knowledge.of(index, settings.under)
        contexts = settings.contexts or (("document",) if name == "auto" else PAPER_CONTEXTS)
        offered["latent"] = Latent(knowledge, title)
        offered["concept"] = Concepts(
            knowledge, contexts, settings.window, settings.top_concepts, settings.ancestors, title
        )
    if record["analyzer"]:
        offered["word"] = Words(Analyzer.from_json(record["analyzer"]), title)
    return {each["kind"]: offered[each["kind"]] for bag in record["space"] for each in bag["vocabularies"]}
