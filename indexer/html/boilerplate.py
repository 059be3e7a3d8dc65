"""Tells page boilerplate (menus, banners, footers and their kin) by the names that authors give it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from enum import IntEnum
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode, create_tag


class Kind(IntEnum):
    CONTENT = 0
    MENU = 1  # boilerplate only if it is made of links: a restaurant has a menu too
    FRAME = 2  # beside the content, unless it turns out to be a wrapper around the page's prose
    ASIDE = 3  # not the page's subject, however much prose it has


_NAMES = {
    Kind.ASIDE: r"""
        comments?|commentlist|disqus|footer|contentinfo|dialog|alertdialog|consent|gdpr|onetrust|cookiebot
        |cookies?\ ?(?:banner|bar|notice|notification|law|policy|popup|message|msg|warning|alert|info|consent)
        |related|relatedposts|recommended|recommendations?|outbrain|taboola|trending
        |most\ ?(?:popular|read)""",
    Kind.FRAME: r"""
        sidebar|side\ bar|complementary|rail|ads?|advert\w*|sponsored|promo|popup|modal|newsletter|subscribe
        |subscription|signup|sign\ up|login|share|sharing|sharedaddy|social|breadcrumbs?|pagination|pager
        |byline|bio|author\ (?:box|info)|tags|meta|caption|credits?|copyright|sr\ only|screen\ reader
        |visually\ ?hidden|skip|noprint|^cookies?$""",
    Kind.MENU: r"\w*nav|nav\w*|\w*menu\w*|header|masthead|banner|toolbar|topbar|links",
}
_TAGS = {Kind.ASIDE: "footer dialog nav", Kind.FRAME: "aside figcaption", Kind.MENU: "header menu"}

_SIGNS = {kind: re.compile(rf"\b(?:{names})\b", re.X) for kind, names in _NAMES.items()}
_TAG_KINDS = {create_tag(tag).tag_id: kind for kind, tags in _TAGS.items() for tag in tags.split()}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_STATE = re.compile(r"\b(?:has|with|without|no|not|is|tag|category|enabled|open|closed)\b")
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_LINK_LENGTH = 50


def boilerplate_test(tree: LexborHTMLParser, *, trusting: bool) -> Callable[[LexborNode], bool]:
    """The test for the elements of one page. Names mislead, so whatever wraps its content is spared."""
    around_main = _ancestors(tree.tags("main")[:1])
    around_prose = _ancestors(_richest_in_prose(tree))

    def is_boilerplate(node: LexborNode) -> bool:
        kind = _TAG_KINDS.get(node.tag_id, 0)
        for name, value in node.attributes.items():
            if name in _TELLING and (told := _kind_of(name, value)) > kind:
                kind = told
        if not kind or node.mem_id in around_main:
            return False
        if node.mem_id in around_prose and not (trusting and kind == Kind.ASIDE):
            return False
        if kind == Kind.ASIDE or (trusting and kind == Kind.FRAME):
            return True
        return len(node.text(strip=True)) < _LINK_LENGTH * len(node.css("a"))

    return is_boilerplate


_TELLING = frozenset(["class", "id", "role", "style", "hidden", "aria-hidden"])


@lru_cache(maxsize=1 << 15)
def _kind_of(attribute: str, value: str | None) -> Kind:
    if attribute == "hidden" or (attribute == "aria-hidden" and value == "true"):
        return Kind.FRAME
    if attribute == "style":
        return Kind.FRAME if _HIDDEN.search(value or "") else Kind.CONTENT
    return max(map(_kind_named, (value or "").split()), default=Kind.CONTENT)


@lru_cache(maxsize=1 << 15)
def _kind_named(name: str) -> Kind:
    """What a class, id or role says that its element is. `has-sidebar` and `tag-social` say nothing."""
    phrase = " ".join(_WORD.findall(name)).lower()
    if _STATE.search(phrase):
        return Kind.CONTENT
    return next((kind for kind, sign in _SIGNS.items() if sign.search(phrase)), Kind.CONTENT)


def _richest_in_prose(tree: LexborHTMLParser) -> list[LexborNode]:
    prose: defaultdict[LexborNode | None, int] = defaultdict(int)
    for paragraph in tree.tags("p"):
        prose[paragraph.parent] += len(paragraph.text_lexbor())
    richest = max(prose, key=prose.__getitem__, default=None)
    return [richest] if richest and prose[richest] > 400 else []


def _ancestors(nodes: Iterable[LexborNode | None]) -> set[int]:
    found = set()
    for node in nodes:
        while node and node.mem_id not in found:
            found.add(node.mem_id)
            node = node.parent
    return found
