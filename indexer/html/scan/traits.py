"""What the scan knows about a tag or an element, as the bits of one number."""

# From the tag's name:
BLOCK = 1 << 0  # starts and ends a block of text
APART = 1 << 1  # has a space on either side
EMPTY = 1 << 2  # has no end tag
RAW = 1 << 3  # holds characters that are neither markup nor shown, like <script>
FORMATTING = 1 << 4  # need not nest properly, like <b> and <a>
ENDS_NAMESAKE = 1 << 5  # ends an open element of its own name, like <li>
UNSEEN = 1 << 6
CONTROL = 1 << 7  # a link, button or option
ANCHOR, CELL, COLUMN_HEAD, HEADING, HEADLINE, LIST, MAIN, META, SCRIPT, TITLE = (1 << n for n in range(8, 18))

# From its name or attributes, the kind of boilerplate that it is:
MENU = 1 << 18  # if it is made of links
ASIDE = 1 << 19  # unless it has content
WIDGET = 1 << 20  # the same, and also if it is a small part of an article
CHROME = 1 << 21  # even with prose, like a footer or a cookie banner
COMMENTS = 1 << 22  # the same, unless the page is a forum
HIDDEN = 1 << 23  # like an aside, unless it is SHOWN
BOILERPLATE = MENU | ASIDE | WIDGET | CHROME | COMMENTS | HIDDEN

# From how it is written:
TEXT = 1 << 24  # the token is no tag
END = 1 << 25
STYLED = 1 << 26  # has a class or a style
DESCRIPTION = 1 << 27
BY_ID = 1 << 28  # only its id calls it boilerplate
SHOWN = 1 << 29  # on some screens or at a click, like a tab

# Above the bits is a number. A tag cannot end an element of a higher rank than its own.
RANK = 1 << 32
PARAGRAPH_RANK, BLOCK_RANK, CELL_RANK, ROW_RANK, BODY_RANK, TABLE_RANK = range(1, 7)

# In the tables of `vocabulary`, a value is traits plus EXTRA times a tag's group or an attribute's kind.
EXTRA = 1 << 40
CLASS, ID, STYLE, KEYWORD, FLAG, CONTENT = range(1, 7)
LAYOUT, STATE = 1 << 30, 1 << 31  # what a word of a class name can be, beside BOILERPLATE
