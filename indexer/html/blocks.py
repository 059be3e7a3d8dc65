"""One walk over a parsed page: its visible text in blocks, and the runs of blocks that share an element."""

from collections.abc import Callable, Iterator
from math import inf
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode, create_tag

_TEXT, _UNSEEN, _INLINE, _LINK, _SPAN, _BREAK, _HEADLINE, _CODE, _BLOCK = range(9)
_TAGS = {
    _UNSEEN: "script style template svg iframe embed canvas video audio img input button select textarea "
    "datalist label link meta title source picture annotation rt rp wbr noscript noembed noframes",
    _INLINE: "b i u s em strong font small big tt code kbd samp var sub sup abbr acronym cite q dfn mark ins "
    "del strike bdi bdo nobr time ruby data",
    _LINK: "a",
    _SPAN: "span",
    _BREAK: "br hr",
    _HEADLINE: "h1",
    _CODE: "pre",
}
_ROLES = {create_tag(tag).tag_id: role for role, tags in _TAGS.items() for tag in tags.split()}
_text, _comment = LexborHTMLParser("<p>a<!---->").tags("p")[0].iter(include_text=True)
_ROLES |= {_text.tag_id: _TEXT, _comment.tag_id: _UNSEEN}


class Outline(NamedTuple):
    """A page as a reader sees it."""

    blocks: list[tuple[str, int, int]]  # the text, how many of its characters are in links, and in how many
    sections: list[tuple[int, int]]  # each element's range of blocks, if it has several; inner ones first
    headlines: list[int]  # the blocks that are an <h1>


def outline_of(
    tree: LexborHTMLParser, is_boilerplate: Callable[[LexborNode], bool], enough: float = inf
) -> Outline:
    """Walk without recursion, and never into boilerplate, where most of a page's elements are.

    After `enough` characters outside links, it enters no more blocks.
    """
    blocks, sections, headlines = outline = Outline([], [], [])
    parts: list[str] = []  # of the block being read
    linked = links = open_links = 0
    stack: list[tuple[Iterator[LexborNode], int, int]] = []

    def end_block() -> None:
        nonlocal linked, links, enough
        if text := squeezed("".join(parts)):
            blocks.append((text, linked, links))
            enough -= len(text) - linked
        parts.clear()
        linked = links = 0

    role_of = _ROLES.get
    children = tree.body.iter(True, True) if tree.body else iter(())
    while True:
        for node in children:
            role = role_of(node.tag_id, _BLOCK)
            if role >= _BREAK:
                if parts:
                    end_block()
                if role == _BREAK or enough < 0 or is_boilerplate(node):
                    continue
                if role == _CODE and not node.css_first("br, div, p, li, tr, script"):
                    parts.append(node.text_lexbor())  # highlighted code has an element for each word
                    end_block()
                    continue
                stack.append((children, role, len(blocks)))
                children = node.iter(True, True)  # without its blank children, which are half of all nodes
                break
            if role != _TEXT:
                if parts and parts[-1][-1:] != " " and (before := node.prev) and before.is_empty_text_node:
                    parts.append(" ")
                if role == _UNSEEN or (role == _SPAN and not parts and is_boilerplate(node)):
                    continue  # but a span in mid-sentence is text
                is_link = role == _LINK and "href" in node.attrs
                if (child := node.first_child) is None:
                    continue
                if child.next is not None or role_of(child.tag_id) != _TEXT:
                    open_links += is_link
                    stack.append((children, _LINK if is_link else _INLINE, 0))
                    children = node.iter(True, False)
                    break
                node = child
            parts.append(text := node.text_content or "")
            if open_links or (role == _LINK and is_link):
                linked += len(text.strip())
                links += 1
        else:
            if not stack:
                end_block()
                return outline
            children, role, first = stack.pop()
            if role == _LINK:
                open_links -= 1
            elif role > _BREAK:
                if parts:
                    end_block()
                if role == _HEADLINE:
                    headlines.extend(range(first, len(blocks)))
                elif len(blocks) > first + 1:
                    sections.append((first, len(blocks)))


def squeezed(text: str) -> str:
    """With one space between words, and none at the ends. Most prose is so already."""
    text = text.strip()
    untidy = "\n" in text or "  " in text or "\t" in text or "\xa0" in text
    return " ".join(text.split()) if untidy else text
