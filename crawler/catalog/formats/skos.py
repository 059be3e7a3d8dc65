"""SKOS thesauri (https://www.w3.org/TR/skos-reference/) in Turtle, N-Triples, RDF/XML or JSON-LD."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from copy import deepcopy
from itertools import chain
from typing import Any

from lxml import etree

from ...common.errors import InputError, MissingExtraError
from ...readers.archives import Member
from ...readers.compression import as_stream
from ...readers.encoding import tidy
from ..entries import Entry, Language, Reading
from ..hierarchy import Descriptor, choose_language, thesaurus_entries
from .xml_records import root_tag, xml_records

log = logging.getLogger(__name__)

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"

# The properties that are read, and what each stands for here.
_PROPERTIES = {
    f"{RDF}type": "type",
    f"{SKOS}broader": "broader",
    f"{SKOS}narrower": "narrower",
    "http://www.w3.org/2002/07/owl#deprecated": "deprecated",
    **{f"{prefix}prefLabel": "name" for prefix in (SKOS, SKOS_XL)},
    **{f"{prefix}{kind}Label": "other name" for prefix in (SKOS, SKOS_XL) for kind in ("alt", "hidden")},
    **dict.fromkeys([f"{SKOS}definition", f"{SKOS}scopeNote", f"{SKOS}example"], "note"),
    **dict.fromkeys([f"{SKOS_XL}literalForm", f"{RDF}value"], "text"),  # of a label or note that is a node
    "http://www.w3.org/2000/01/rdf-schema#label": "label",
}
_TURTLE = re.compile(
    rb"""(?:\xef\xbb\xbf)? (?:\s|\#[^\n]*+)*+
    (?: @?(?i:prefix)\s+[\w.-]*:\s*< | @?(?i:base)\s*<
      | (?:<\w+:[^\s<>]*>|_:\w+) \s+ (?:<\w+:[^\s<>]*>|a) \s+ [<"_\[] )""",
    re.VERBOSE,
)
_JSON_LD = re.compile(rb'\s*(\[\s*)?\{\s*"@(context|graph|id)"')

# For each property, each subject's values: a text and its language ("" if none), or a node and None.
Graph = dict[str, dict[str, list[tuple[str, str | None]]]]


def recognises(file: Member) -> bool:
    if _JSON_LD.match(file.head):
        return SKOS.encode() in file.head
    return bool(_TURTLE.match(file.head)) or root_tag(file) == f"{{{RDF}}}RDF"


def read(files: Iterable[Member], reading: Reading) -> Iterator[Entry]:
    graph: Graph = {name: defaultdict(list) for name in _PROPERTIES.values()}
    for file in files:
        for triple in _triples(file):
            if name := _PROPERTIES.get(triple.predicate.value):
                graph[name][triple.subject.value].append(_value(triple.object))
    for parent, children in graph["narrower"].items():
        for child, _ in children:
            graph["broader"][child].append((parent, None))
    names = {
        each: _texts(graph, "name", each) or _texts(graph, "label", each) for each in sorted(_concepts(graph))
    }
    if not any(names.values()):
        raise InputError(f"{reading.path} is RDF with no labelled skos:Concept; give a SKOS thesaurus.")
    language = choose_language(names.values(), reading)
    descriptors = {}
    for each, labels in names.items():
        if labels:
            shown = min(labels, key=lambda tag: (tag != language, tag != "", tag != "en", tag))
            others, notes = _texts(graph, "other name", each), _texts(graph, "note", each)
            descriptors[each] = Descriptor(
                min(labels[shown]),
                [parent for parent, _ in graph["broader"].get(each, ())],
                labels[shown] + others.get(language, []) + others.get("", []),
                notes.get(language, []) + notes.get("", []),
            )
    if unnamed := len(names) - len(descriptors):
        log.warning("%s: left out %d concept(s) that have no label.", reading.path, unnamed)
    yield Language(language)
    yield from thesaurus_entries(descriptors)


def _triples(file: Member) -> Iterator[Any]:
    try:
        from pyoxigraph import RdfFormat, parse
    except ImportError:
        raise MissingExtraError(
            f"Reading {file.where} needs more packages; run `pip install 'odpkit[formats]'`."
        ) from None
    try:
        if root_tag(file).endswith("}RDF"):
            for document in _small_documents(file):
                yield from parse(document, RdfFormat.RDF_XML, lenient=True)
        else:
            syntax = RdfFormat.JSON_LD if _JSON_LD.match(file.head) else RdfFormat.TURTLE
            content = as_stream(chain([file.head.removeprefix(b"\xef\xbb\xbf")], file.rest))
            yield from parse(content, syntax, lenient=True)
    except SyntaxError as error:
        raise InputError(f"{file.where} is truncated or damaged ({error.msg}); get a whole copy.") from error


def _small_documents(file: Member) -> Iterator[bytes]:
    """Each record of RDF/XML as a document in UTF-8.

    pyoxigraph by itself reads no other encoding, does not notice a missing end, and expands entities without
    a limit.
    """
    for record in xml_records(file):
        root: Any = record.getparent()
        document = etree.Element(root.tag, root.attrib)
        document.append(deepcopy(record))
        yield etree.tostring(document, encoding="utf-8")


def _value(term: Any) -> tuple[str, str | None]:
    if hasattr(term, "language"):
        return " ".join(tidy(term.value).split()), (term.language or "").partition("-")[0]
    return getattr(term, "value", ""), None


def _concepts(graph: Graph) -> set[str]:
    """What is typed as a concept, or is named and has a broader or narrower one.

    A deprecated concept is kept only if a current one is filed under it.
    """

    def having(name: str, *values: str) -> set[str]:
        return {each for each, found in graph[name].items() if any(value in values for value, _ in found)}

    def above(concepts: Iterable[str]) -> set[str]:
        return {parent for each in concepts for parent, _ in graph["broader"].get(each, ())}

    linked = graph["broader"].keys() | above(graph["broader"])
    implied = (linked & graph["name"].keys()) - having("type", f"{SKOS}ConceptScheme", f"{SKOS}Collection")
    concepts = having("type", f"{SKOS}Concept") | implied
    current = concepts - having("deprecated", "true", "1")
    return current | (concepts & above(current))


def _texts(graph: Graph, name: str, subject: str) -> dict[str, list[str]]:
    """The texts of one property, by language."""
    texts = defaultdict(list)
    for value in graph[name].get(subject, ()):
        for text, language in graph["text"].get(value[0], ()) if value[1] is None else [value]:
            if text and language is not None:
                texts[language].append(text)
    return texts
