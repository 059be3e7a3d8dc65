"""Reuters Corpus Volume 1, on the days that Gabrilovich and Markovitch used."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain

from lxml import etree

from crawler import InputError, Member, members

from .corpus import Corpus, Document
from .label_sets import RCV1_SETS, choose_set
from .settings import CorpusSettings

NAME = "RCV1"
FIRST_DAY, FIRST_TEST_DAY, LAST_DAY = "1996-08-20", "1996-08-28", "1996-08-31"
_FAMILIES = ("topics", "industries", "countries")
_DATE = re.compile(rb'<newsitem\b[^<>]*\bdate="([\d-]+)"')

Qrels = dict[str, list[str]]  # document id to labels


def is_rcv1(file: Member) -> bool:
    return file.suffix == ".qrels" or (file.head.lstrip().startswith(b"<") and bool(_date(file)))


def _date(file: Member) -> str:
    found = _DATE.search(file.head, 0, 1000)
    return found[1].decode() if found else ""


def read_rcv1(files: Iterable[Member], settings: CorpusSettings) -> Corpus:
    """Corrected (v2) labels, from --qrels or among the files, take the place of a story's own codes."""
    label_set = choose_set(settings.label_set, [*RCV1_SETS, *_FAMILIES], NAME)
    family = _family(label_set)
    stories, qrels = [], []
    for file in files:
        if file.suffix == ".qrels":
            qrels.append((_family(file.path.name), _read_qrels(file)))
        elif FIRST_DAY <= (date := _date(file)) <= LAST_DAY:
            stories.append((date >= FIRST_TEST_DAY, _story(file, family)))
    if not stories:
        raise InputError(
            f"This part of RCV1 has no story from {FIRST_DAY} to {LAST_DAY}; include those days."
        )
    given = chain.from_iterable(map(members, settings.qrels))
    corrected = dict([*qrels, *((_family(file.path.name), _read_qrels(file)) for file in given)])
    chosen = set(RCV1_SETS.get(label_set, "").upper().split())
    sides: dict[bool, list[Document]] = {False: [], True: []}
    for is_test, story in sorted(stories, key=lambda each: each[1].id.zfill(9)):
        if "topics" in corrected and story.id not in corrected["topics"]:
            continue  # v2 drops it
        labels = corrected[family].get(story.id, []) if family in corrected else story.labels
        kept = sorted({label for label in labels if not chosen or label in chosen})
        sides[is_test].append(replace(story, labels=tuple(kept)))
    return Corpus(NAME, sides[False], sides[True])


def _family(name: str) -> str:
    return (
        "industries" if "industr" in name else "countries" if re.search("countr|region", name) else "topics"
    )


def _story(file: Member, family: str) -> Document:
    try:
        item = etree.fromstring(file.read(), etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise InputError(
            f"{file.where} is not well-formed NewsML ({error.msg}); get a whole copy."
        ) from error
    paragraphs = (" ".join((each.text or "").split()) for each in item.iterfind("text/p"))
    codes = item.iterfind(f".//codes[@class='bip:{family}:1.0']/code")
    labels = tuple(code.get("code", "").upper() for code in codes)
    title = (item.findtext("headline") or "").strip()
    return Document("\n\n".join(filter(None, paragraphs)), title, labels, item.get("itemid", ""))


def _read_qrels(file: Member) -> Qrels:
    labels = defaultdict(list)
    for number, line in enumerate(file.lines(), 1):
        match line.split():
            case [label, story, "1"]:
                labels[story].append(label.upper())
            case [] | [_, _, "0"]:
                pass
            case _:
                raise InputError(
                    f"{file.where}, line {number}: not `label id 1`; give a qrels file of RCV1-v2."
                )
    return labels
