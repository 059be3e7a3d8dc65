"""The plain text, links and categories of a page of wikitext.

This is a few regular expressions, each linear in the page's length, because mwparserfromhell is about ten
times slower (see benchmarks/wikipedia.py). Templates are dropped, not expanded.
"""

import html
import re
from collections.abc import Mapping
from typing import NamedTuple

from ...readers.encoding import tidy

ARTICLE, PROJECT, FILE, CATEGORY = 0, 4, 6, 14  # the numbers of namespaces

_NOT_PROSE = (
    "ref|references|math|chem|ce|gallery|imagemap|timeline|score|graph|mapframe|maplink|hiero|source"
    "|syntaxhighlight|templatedata|includeonly|inputbox|style|script"
)
_COMMENT_OR_ELEMENT = re.compile(
    rf"""<(?: !--.*?(?:-->|\Z) | (?:{_NOT_PROSE})\b[^<>]*+(?<=/)>
            | ({_NOT_PROSE})\b[^<>]*+> (?:[^<]++|<(?!/?\1\b))*+ </\1\s*> )""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_NOWIKI = re.compile(r"<nowiki>((?:[^<]++|<(?!/?nowiki>))*+)</nowiki>")
_MARKUP_AS_ENTITIES = str.maketrans({each: f"&#{ord(each)};" for each in "<>[]{}|'"})
# Templates that only format the words that they are given, which are part of a sentence.
_INLINE_TEMPLATE = re.compile(
    r"""\{\{ (?: (?:[Nn]owrap|[Nn]obr|[Ss]mall|[Ll]ang-\w++|(?:[Ll]angx?|[Tt]ransl)\|[\w-]++)
                 \| ((?:[^{}\[=|]++|\[\[[^{}\[\]]*+\]\])*+)
               | (?:[Cc]onvert|cvt) \| ([^{}=|]*+\|[^{}=|]*+) ) (?:\|[^{}\[]*+)? \}\}""",
    re.VERBOSE,
)
_BRACES = re.compile(r"(\{\{|\}\})")
_LABEL = r"(?:\|((?:[^\[\]]++|\[[^\[\]]*+\])*+))?"
_ARTICLE_LINK = re.compile(rf"\[\[([^\[\]|:]*+){_LABEL}\]\]")
_OTHER_LINK = re.compile(rf"\[\[([^\[\]|]*+){_LABEL}\]\]")
_EXTERNAL_LINK = re.compile(r"\[(?:https?:|ftp:|mailto:)?//[^\s\[\]]*+ ?([^\[\]\n]*+)\]")
_LANGUAGE_PREFIX = re.compile(r"[a-z]{2,3}(-[a-z]+)*|simple")
_MEDIA_NAME = re.compile(r"\.(jpe?g|png|gif|svg|tiff?|webp|og[agv]|webm)$", re.IGNORECASE)
_IMAGE_OPTION = re.compile(r"\s*(\S*|[\w ]*=.*|\w+ [\d.]+|[\dx]+ px)\s*", re.DOTALL)
_TABLE_RULE = re.compile(r"\n[ :]*+(?:\{\||\|-|\|\})[^\n]*+")
_TABLE_ROW = re.compile(r"\n *+[|!]\+?([^\n]*+)")
_CELL_BREAK = re.compile(r"\|\||!!")
_INLINE_TAG = re.compile(r"</?(?:su[bp]|span|[biu]|small|big|em|strong|abbr|font|nowiki)\b[^<>]*+>")
_TAG = re.compile(r"</?[A-Za-z]\w*+(?:\s[^<>]*+|/)?>")
_SMALL_MARKUP = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"''+", ""),
        (r"__[A-Z_]{3,30}__", ""),
        (r"https?://\S++", ""),
        (r"==+", ""),
        (r"\n[\s*#:;=-]++", "\n"),
    ]
]
_ENTITY = re.compile(r"&#?\w{1,32};")


class Wikitext(NamedTuple):
    text: str
    links: list[str]  # the titles that it links to, as they were typed
    categories: list[str]


def page_title(typed: str) -> str:
    """A title as MediaWiki stores it: with spaces, a capital first letter, and no #section."""
    bare = _unescaped(typed).partition("#")[0].replace("\u200e", "").replace("\u200f", "")  # direction marks
    title = " ".join(tidy(bare).replace("_", " ").split())
    return title[:1].upper() + title[1:]


def parse_wikitext(source: str, namespaces: Mapping[str, int]) -> Wikitext:
    """`namespaces` has the number for each lower-case prefix, such as "category"."""
    links: list[str] = []
    categories: list[str] = []

    def other_link(link: re.Match[str]) -> str:
        target, label = link[1].strip(), link[2]
        prefix, colon, name = target.partition(":")
        namespace = namespaces.get(prefix.strip().lower()) if colon else None
        if namespace == CATEGORY:
            categories.append(page_title(name))
            return ""
        if namespace == FILE or (prefix and _MEDIA_NAME.search(name)):
            return _caption(label or "")
        if colon and not label and _LANGUAGE_PREFIX.fullmatch(prefix):
            return ""
        links.append(target)
        return label or target.lstrip(":")

    text = _NOWIKI.sub(lambda literal: literal[1].translate(_MARKUP_AS_ENTITIES), f"\n{source}\n")
    text = _COMMENT_OR_ELEMENT.sub("", text)
    text = _INLINE_TEMPLATE.sub(lambda found: found[1] or (found[2] or "").replace("|", " "), text)
    text = _without_templates(text)
    parts = _ARTICLE_LINK.split(text)  # text, target, label, text, and so on
    links += parts[1::3]
    parts[1::3] = [label or target for target, label in zip(links, parts[2::3], strict=True)]
    del parts[2::3]
    text = "".join(_EXTERNAL_LINK.split("".join(parts)))
    text = _OTHER_LINK.sub(other_link, _OTHER_LINK.sub(other_link, text))  # a caption may hold links
    text = _TABLE_ROW.sub(_cells, _TABLE_RULE.sub("", text))
    text = _TAG.sub(" ", _INLINE_TAG.sub("", text))
    for pattern, replacement in _SMALL_MARKUP:
        text = pattern.sub(replacement, text)
    return Wikitext(_unescaped(text).strip(), links, list(filter(None, categories)))


def _without_templates(text: str) -> str:
    """Templates nest. Braces that never close are dropped, and what follows them stays."""
    kept: list[str] = []
    starts = []
    for part in _BRACES.split(text):
        if part == "{{":
            starts.append(len(kept))
        elif part != "}}":
            kept.append(part)
        elif starts:
            del kept[starts.pop() :]
    return "".join(kept)


def _caption(options: str) -> str:
    captions = [each for each in options.split("|") if not _IMAGE_OPTION.fullmatch(each)]
    return f"\n{captions[-1]}\n" if captions else ""


def _cells(row: re.Match[str]) -> str:
    """The text of a table's cells, each of which may begin with attributes and a bar."""
    return "\n" + " ".join(cell.rpartition("|")[2].strip() for cell in _CELL_BREAK.split(row[1]))


def _unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text
