"""Which blocks of a page are its content, and which are boilerplate: menus, banners, footers and their kin.

Losing a page's subject is far worse than keeping a menu, so every rule gives way to prose.
"""

import numpy as np
from numpy.typing import NDArray

from .outline import Column, Outline
from .scan import traits as t

Mask = NDArray[np.bool_]

MOSTLY_LINKS = 0.6  # of the text of a block or an element
PHRASE = 25  # bytes; the labels of a menu are shorter
PARAGRAPH = 60
ARTICLE = 600  # bytes of prose
NEARLY_ALL = 0.85


def content_blocks(page: Outline) -> Mask:
    """An article with its headline; or, on any other page, all but the menus."""
    plain = page.size - page.linked
    is_text = (page.linked < MOSTLY_LINKS * page.size) | (plain >= 2 * PHRASE)
    prose = plain * (is_text & (plain >= PARAGRAPH))
    dropped, aside, minor = map(page.inside, _marked_elements(page, plain, prose))
    wanted = ~dropped & ~_in_menu(page, is_text)

    is_cell, essential = page.has(t.CELL), wanted & ~minor
    text = np.where(is_cell, page.size, np.maximum(plain - 20, plain // 3)) * (essential & ~aside)
    menus = np.minimum(2 * page.linked, 100) * (~is_text & ~(is_cell & wanted)) + 20 * dropped
    if prose @ essential >= ARTICLE and (article := _article(page, text, menus)) is not None:
        introduces = page.has(t.HEADING) & np.append(prose[1:] > 0, False)
        kept: Mask = essential & article & (is_text | is_cell | introduces)
        return kept

    wanted |= ~dropped & (page.has(t.MAIN) | (page.linked >= PHRASE * page.links))
    long = page.size * (page.size >= PARAGRAPH)
    if prose @ wanted < ARTICLE / 2 and long @ ~wanted > 4 * PARAGRAPH:  # then the marks have misled us
        wanted |= long > 0
    return wanted


def _marked_elements(page: Outline, plain: Column, prose: Column) -> tuple[Mask, Mask, Mask]:
    """Sort the elements whose tag, class or style marks them as boilerplate.

    Returns those that go, those that stay but do not show where an article is, and those that articles lose.
    """
    traits, own_prose, own_plain = page.traits, page.totals(prose), page.totals(plain)
    other_prose = prose.sum() - own_prose
    is_links = own_plain < (1 - MOSTLY_LINKS) * page.totals(page.size)
    has_content = ((own_prose > 0) & ~is_links) | (own_plain >= 2 * PARAGRAPH)
    is_comments, is_aside, is_widget = (traits & kind != 0 for kind in (t.COMMENTS, t.ASIDE, t.WIDGET))

    # A wrapper holds the page's content, whatever its name. So do a forum's comments.
    is_wrapper = (own_prose > 2 * PARAGRAPH + 2 * other_prose) & ~(is_comments & (other_prose > ARTICLE))
    # A section of the content may have an id made from its heading, such as "comments" or "consent".
    is_section = (traits & t.BY_ID != 0) & (
        page.within[page.first] & (t.MAIN | t.HEADING) == t.MAIN | t.HEADING
    )
    certain = (traits & (t.CHROME | t.COMMENTS) != 0) & ~(is_section & has_content)
    doubtful = ~has_content & (is_aside | is_widget | (is_links & (traits & t.MENU != 0)))
    is_small = (3 * own_prose < other_prose) & ~is_section
    is_beside = is_aside & ~is_wrapper & (is_small | (page.within[page.first] & t.MAIN == 0))
    return (certain | doubtful) & ~is_wrapper, is_beside, is_widget & is_small


def _in_menu(page: Outline, is_text: Mask) -> Mask:
    """Links are a menu where three come in a row, or six in a table. Fewer name what the page is about."""
    run, is_cell = is_text.cumsum(), page.has(t.CELL)
    in_menu: Mask = (
        ~is_text & (np.bincount(run, page.links * ~is_text)[run] >= 3 + 3 * is_cell) & ~page.has(t.HEADING)
    )
    if (in_menu & is_cell).any():  # a table with headings is one of data
        has_headings = page.totals(page.has(t.COLUMN_HEAD)) > 0
        in_menu &= ~(is_cell & page.inside((page.traits // t.RANK == t.TABLE_RANK) & has_headings))
    return in_menu


def _article(page: Outline, text: Column, menus: Column) -> Mask | None:
    """The innermost element that is worth nearly as much as the best: text adds, and menus take away."""
    worth = text - menus
    values = page.totals(worth)
    best = max(values.max(initial=0), worth.sum())
    if best < max(ARTICLE, text.sum() / 2):
        return None
    article = np.ones(len(worth), bool)
    if len(found := np.flatnonzero(values >= NEARLY_ALL * best)):
        first, end = page.first[found[0]], page.end[found[0]]
        article[:first] = article[end:] = False
        article[np.flatnonzero(page.within[:first] & t.HEADLINE)[-1:]] = True
    return article
