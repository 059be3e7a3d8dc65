"""Reuters Corpus Volume 1, on the days that Gabrilovich and Markovitch used."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain

from lxml import etree

from crawler import InputError, Member, members

from .corpus import Corpus, Document
from .settings import CorpusSettings, choose_set

NAME = "RCV1"
FIRST_DAY, FIRST_TEST_DAY, LAST_DAY = "1996-08-20", "1996-08-28", "1996-08-31"
_FAMILIES = ("topics", "industries", "countries")
_DATE = re.compile(rb'<newsitem\b[^<>]*\bdate="([\d-]+)"')

# The label sets of Gabrilovich and Markovitch, Table 8.
RCV1_SETS = {
    "topic-16": "e142 gobit e132 c313 e121 godd ghea e13 c183 m143 gspo c13 e21 gpol m14 c15",
    "topic-10A": "e31 c41 c151 c313 c31 m13 ecat c14 c331 c33",
    "topic-10B": "m132 c173 g157 gwea grel c152 e311 c21 e211 c16",
    "topic-10C": "c34 c13 gtour c311 g155 gdef e21 genv e131 c17",
    "topic-10D": "c23 c411 e13 gdis c12 c181 gpro c15 g15 c22",
    "topic-10E": "c172 e513 e12 ghea c183 gdip m143 gcrim e11 gvio",
    "industry-16": "i81402 i79020 i75000 i25700 i83100 i16100 i1300003 i14000 i3302021 i8150206 i0100132 "
    "i65600 i3302003 i8150103 i3640010 i9741102",
    "industry-10A": "i47500 i5010022 i3302021 i46000 i42400 i45100 i32000 i81401 i24200 i77002",
    "industry-10B": "i25670 i61000 i81403 i34350 i1610109 i65600 i3302020 i25700 i47510 i9741110",
    "industry-10C": "i25800 i41100 i42800 i16000 i24800 i02000 i34430 i36101 i24300 i83100",
    "industry-10D": "i1610107 i97400 i64800 i0100223 i48300 i81502 i34400 i82000 i42700 i81402",
    "industry-10E": "i33020 i82003 i34100 i66500 i1300014 i34531 i16100 i22450 i22100 i42900",
}

Qrels = dict[str, list[str]]  # document id to labels


def is_rcv1(file: Member) -> bool:
    has_labels = file.suffix == ".qrels" and file.path.name.lower().startswith("rcv1")
    return has_labels or (file.head.lstrip().startswith(b"<") and bool(_date(file)))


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
