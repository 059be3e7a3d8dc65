"""The pages of a MediaWiki XML dump (https://www.mediawiki.org/wiki/Help:Export), one at a time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import quote

from lxml import etree

from ...common.errors import InputError
from ...readers.archives import Member
from ..formats.xml_records import xml_records
from .wikitext import ARTICLE, CATEGORY, FILE, PROJECT, page_title

# Every wiki understands these names as well as its own.
_ENGLISH = {"user": 2, "project": PROJECT, "wikipedia": PROJECT, "file": FILE, "image": FILE, "template": 10}
_ENGLISH |= {"help": 12, "category": CATEGORY}
_REDIRECT = re.compile(r"\s*#redirect\s*:?\s*\[\[([^\[\]|]*)", re.IGNORECASE)
_FIRST_LINK = re.compile(r"\[\[([^\[\]|]*)")


@dataclass
class Wiki:
    """What the head of a dump says about its wiki."""

    language: str = ""
    main_page: str = ""  # its URL
    namespaces: dict[str, int] = field(default_factory=_ENGLISH.copy)  # by lower-case name

    def url_of(self, title: str) -> str:
        """The address of a page, or its title if the dump gives no address."""
        above, found, _ = self.main_page.partition("?title=")
        above = above + found if found else self.main_page.rpartition("/")[0] + "/"
        return above + quote(title.replace(" ", "_"), safe=";@$!*(),/~:") if self.main_page else title


class WikiPage(NamedTuple):
    namespace: int
    title: str  # without the namespace
    source: str  # the wikitext of its last revision
    redirect: str | None  # the title that it leads to


def wiki_pages(file: Member, wiki: Wiki) -> Iterator[WikiPage]:
    """The pages that are wikitext. `wiki` is filled in before the first of them."""
    for record in xml_records(file, ("{*}siteinfo", "{*}page"), only_last="{*}revision"):
        if etree.QName(record).localname == "siteinfo":
            _read_siteinfo(record, wiki)
            continue
        if not (title := record.findtext("{*}title")):
            raise InputError(f"{file.where}, line {record.sourceline}: a page has no title.")
        if record.findtext("{*}revision/{*}model", "wikitext") != "wikitext":
            continue
        prefix, colon, rest = title.partition(":")
        number = record.findtext("{*}ns", "").strip()  # dumps from before 2012 have none
        named = wiki.namespaces.get(prefix.lower(), ARTICLE) if colon else ARTICLE
        namespace = int(number) if number.isdecimal() else named
        source = record.findtext("{*}revision/{*}text") or ""
        name = page_title(rest if namespace != ARTICLE and colon else title)
        yield WikiPage(namespace, name, source, _redirect(record.find("{*}redirect"), source))


def _read_siteinfo(record: etree._Element, wiki: Wiki) -> None:
    language = next(record.iterancestors()).get("{http://www.w3.org/XML/1998/namespace}lang", "")
    wiki.language = language.lower().partition("-")[0]
    wiki.main_page = record.findtext("{*}base", "").strip()
    for each in record.iterfind("{*}namespaces/{*}namespace"):
        if each.text and each.get("key", "").isdecimal():
            wiki.namespaces[each.text.lower()] = int(each.get("key", ""))


def _redirect(mark: etree._Element | None, source: str) -> str | None:
    """Older dumps mark a redirect without its target, and the oldest do not mark it."""
    if mark is not None and mark.get("title"):
        return page_title(mark.get("title", ""))
    link = _REDIRECT.match(source) if mark is None else _FIRST_LINK.search(source)
    return page_title(link[1]) if link else None
