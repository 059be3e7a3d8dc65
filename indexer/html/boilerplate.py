"""Which blocks of a page are its content, and which are boilerplate: menus, banners, footers and their kin.

Losing a page's subject is far worse than keeping a menu, so every rule gives way to prose. The rules are
loops over the rows that `scan.layout` fills, so that they can be compiled with it.
"""

from .scan import traits as t
from .scan.layout import END, FIRST, LINKED, LINKS, SIZE, TRAITS, WITHIN, Rows

MOSTLY_LINKS = 0.6  # of the text of a block or an element
PHRASE = 25  # bytes; the labels of a menu are shorter
PARAGRAPH = 60
ARTICLE = 600  # bytes of prose
NEARLY_ALL = 0.85

# The columns of `notes`, which has a row for each block and one more. A sum is over all earlier blocks.
NOTES = MARKS, PROSE, SIZE_SUM, PLAIN_SUM, PROSE_SUM, COLUMN_HEAD_SUM, WORTH_SUM = range(7)

# The bits of MARKS:
KEPT = 1
TEXT = 2  # is not mostly links
IN_MENU = 4
DROPPED = 8  # is in an element that is boilerplate
BESIDE = 16  # is in one that stays, but does not show where an article is
MINOR = 32  # is in one that an article loses, such as a caption
DATA = 64  # is in a table that has headings


def mark_content(blocks: Rows, elements: Rows, notes: Rows) -> None:
    """Mark as KEPT an article with its headline; or, on any other page, all but the menus."""
    for at in range(len(blocks)):
        size, linked = blocks[at, SIZE], blocks[at, LINKED]
        if linked < MOSTLY_LINKS * size or size - linked >= 2 * PHRASE:
            notes[at, MARKS], notes[at, PROSE] = TEXT, size - linked if size - linked >= PARAGRAPH else 0
        notes[at + 1, SIZE_SUM] = notes[at, SIZE_SUM] + size
        notes[at + 1, PLAIN_SUM] = notes[at, PLAIN_SUM] + size - linked
        notes[at + 1, PROSE_SUM] = notes[at, PROSE_SUM] + notes[at, PROSE]
        notes[at + 1, COLUMN_HEAD_SUM] = notes[at, COLUMN_HEAD_SUM] + (blocks[at, WITHIN] & t.COLUMN_HEAD)
    for row in range(len(elements) - 1, -1, -1):  # outer ones first, so that a block gets each mark once
        first, end = elements[row, FIRST], elements[row, END]
        marks = _element_marks(elements[row, TRAITS], blocks[first, WITHIN], notes, first, end)
        for at in range(first, end if marks & ~notes[first, MARKS] else first):
            notes[at, MARKS] |= marks
    _mark_menus(blocks, notes)
    if not _keep_article(blocks, elements, notes):
        _keep_all_but_menus(blocks, notes)


def _element_marks(traits: int, within: int, notes: Rows, first: int, end: int) -> int:
    """What an element's tag, class or style says of its blocks, weighed against the prose that it has."""
    if traits // t.RANK == t.TABLE_RANK and notes[end, COLUMN_HEAD_SUM] > notes[first, COLUMN_HEAD_SUM]:
        marks = DATA
    else:
        marks = 0
    prose, plain = (
        notes[end, PROSE_SUM] - notes[first, PROSE_SUM],
        notes[end, PLAIN_SUM] - notes[first, PLAIN_SUM],
    )
    other_prose = notes[-1, PROSE_SUM] - prose
    # A wrapper holds the page's content, whatever its name. So do a forum's comments.
    is_wrapper = prose > 2 * PARAGRAPH + 2 * other_prose and not (
        traits & t.COMMENTS and other_prose > ARTICLE
    )
    if is_wrapper or not traits & t.BOILERPLATE:
        return marks

    size = notes[end, SIZE_SUM] - notes[first, SIZE_SUM]
    is_links, has_links = plain < (1 - MOSTLY_LINKS) * size, plain < size
    has_content = (
        (prose > 0 and not is_links) or plain >= 2 * PARAGRAPH or (end - first > 1 and not has_links)
    )
    # A section of the content may be named after its heading, such as "Consent". A widget has controls.
    is_named = not has_links or (traits & t.BY_ID != 0 and within & t.MAIN != 0)
    if within & t.HEADING and has_content and is_named and not traits & (t.ASIDE | t.HIDDEN):
        return marks

    is_inside = within & t.MAIN != 0 and not has_links
    is_hidden = traits & (t.HIDDEN | t.SHOWN) == t.HIDDEN
    if traits & t.COMMENTS or (traits & t.CHROME and not is_inside):
        return marks | DROPPED
    if not has_content and (is_hidden or traits & (t.WIDGET | t.MENU * is_links | t.ASIDE * (not is_inside))):
        return marks | DROPPED
    is_small = 3 * prose < other_prose
    if (is_hidden or traits & t.ASIDE) and (is_small or not within & t.MAIN):
        marks |= BESIDE
    return marks | MINOR if traits & (t.WIDGET | t.CHROME) and is_small else marks


def _mark_menus(blocks: Rows, notes: Rows) -> None:
    """Links are a menu where three come in a row, or six in a table. Fewer name what the page is about."""
    first = links = 0
    for end in range(len(notes)):
        if end < len(blocks) and not notes[end, MARKS] & TEXT:
            links += blocks[end, LINKS]
            continue
        for at in range(first, end):
            is_menu = (
                links >= 6 and not notes[at, MARKS] & DATA if blocks[at, WITHIN] & t.CELL else links >= 3
            )
            if is_menu and not blocks[at, WITHIN] & t.HEADING:
                notes[at, MARKS] |= IN_MENU
        first, links = end + 1, 0


def _keep_article(blocks: Rows, elements: Rows, notes: Rows) -> bool:
    """An article is the innermost element worth nearly as much as the best. Text adds; menus take away."""
    prose = minor = text = 0
    for at in range(len(blocks)):
        marks, is_cell = notes[at, MARKS], blocks[at, WITHIN] & t.CELL
        plain, worth = blocks[at, SIZE] - blocks[at, LINKED], 0
        if not marks & (DROPPED | IN_MENU | MINOR):
            prose += notes[at, PROSE]
            if not marks & BESIDE:
                worth = blocks[at, SIZE] if is_cell else max(plain - 20, plain // 3)
        elif not marks & DROPPED:
            minor += notes[at, PROSE]
        text += worth
        if not marks & TEXT and (marks & (DROPPED | IN_MENU) or not is_cell):
            worth -= min(2 * blocks[at, LINKED], 100)
        notes[at + 1, WORTH_SUM] = notes[at, WORTH_SUM] + worth - (20 if marks & DROPPED else 0)

    best = notes[-1, WORTH_SUM]
    for row in range(len(elements)):
        best = max(best, notes[elements[row, END], WORTH_SUM] - notes[elements[row, FIRST], WORTH_SUM])
    if min(prose, best) < ARTICLE or 2 * best < text or minor > prose:  # as in a gallery, with its captions
        return False
    first, end = 0, len(blocks)
    for row in range(len(elements)):
        if notes[elements[row, END], WORTH_SUM] - notes[elements[row, FIRST], WORTH_SUM] >= NEARLY_ALL * best:
            first, end = elements[row, FIRST], elements[row, END]
            break

    for at in range(end - 1, -1, -1):
        marks, within = notes[at, MARKS], blocks[at, WITHIN]
        if at < first and not within & t.HEADLINE:
            continue
        introduces = within & t.HEADING and notes[at + 1, MARKS] & TEXT
        if not marks & (DROPPED | IN_MENU | MINOR) and (marks & TEXT or within & t.CELL or introduces):
            notes[at, MARKS] |= KEPT
        if at < first:
            break
    return True


def _keep_all_but_menus(blocks: Rows, notes: Rows) -> None:
    """Links are content too if they are long, or follow a heading, or each have a note such as a price."""
    prose, lost, has_heading = 0, 0, False
    for at in range(len(blocks)):
        marks, size, linked, links = notes[at, MARKS], blocks[at, SIZE], blocks[at, LINKED], blocks[at, LINKS]
        if not marks & IN_MENU:
            has_heading = blocks[at, WITHIN] & t.HEADING != 0 and not marks & DROPPED
        has_note = links == 1 and size - linked > 3
        is_content = blocks[at, WITHIN] & t.MAIN != 0 or linked >= PHRASE * links or has_heading or has_note
        if not marks & DROPPED and (is_content or not marks & IN_MENU):
            notes[at, MARKS] |= KEPT
            prose += notes[at, PROSE]
        elif size >= PARAGRAPH:
            lost += size
    if prose < ARTICLE / 2 and lost > 4 * PARAGRAPH:  # then the page's names have misled us
        for at in range(len(blocks)):
            notes[at, MARKS] |= KEPT * (blocks[at, SIZE] >= PARAGRAPH)
