"""What the names of tags, attributes and classes say about an element: the tables of the HTML tokenizer."""

from collections import defaultdict
from html.entities import html5

from . import traits as t
from .lookup import table_of


def _traits(*groups: tuple[int, str]) -> dict[str, int]:
    """For each name, the traits of all the groups that list it."""
    traits: defaultdict[str, int] = defaultdict(int)
    for trait, names in groups:
        for name in names.split():
            traits[name] |= trait
    return traits


_TAGS = _traits(
    (t.BLOCK | t.RANK * t.PARAGRAPH_RANK, "p"),
    (
        t.BLOCK | t.RANK * t.BLOCK_RANK,
        """address article aside audio blockquote button canvas caption center dd details dialog dir div dl
        dt fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup legend li listing main
        marquee menu nav noframes noscript object ol optgroup option pre search section select summary
        template ul video""",
    ),
    (t.BLOCK | t.RANK * t.CELL_RANK | t.CELL, "td th"),
    (t.BLOCK | t.RANK * t.ROW_RANK, "tr"),
    (t.BLOCK | t.RANK * t.BODY_RANK, "tbody tfoot thead"),
    (t.BLOCK | t.RANK * t.TABLE_RANK, "table"),
    (t.BLOCK | t.EMPTY, "br hr"),
    (t.APART | t.EMPTY, "embed img input"),
    (t.EMPTY, "area base basefont body col frame frameset head html link meta param source track wbr"),
    (t.RAW, "iframe noembed script style textarea title"),
    (
        t.FORMATTING,
        """a abbr acronym b bdi bdo big cite code data del dfn em font i ins kbd mark nobr q ruby s samp
        small strike strong sub time tt u var""",
    ),
    (t.APART, "label sup svg"),
    (t.ENDS_NAMESAKE, "button dd dt li optgroup option p rp rt tbody td tfoot th thead tr"),
    (t.LIST, "dl menu ol table ul"),
    (t.UNSEEN, "annotation datalist desc metadata rp rt"),
    (t.CONTROL, "button option"),
    (t.HEADING, "h1 h2 h3 h4 h5 h6 summary dt"),
    (t.COLUMN_HEAD, "th"),
    (t.HEADLINE, "h1"),
    (t.ANCHOR, "a"),
    (t.MAIN, "article blockquote main"),
    (t.STYLED, "span"),
    (t.META, "meta"),
    (t.SCRIPT, "script"),
    (t.TITLE, "title"),
    (t.MENU, "header menu"),
    (t.ASIDE, "aside audio canvas noframes noscript object select svg template video"),
    (t.WIDGET, "figcaption"),
    (t.CHROME, "dialog footer nav"),
)
# The tags of a group end one another's elements.
_GROUPS = "h1 h2 h3 h4 h5 h6", "td th", "dd dt", "rp rt", "tbody tfoot thead", "span"
for _number, _group in enumerate(_GROUPS, 1):
    for _tag in _group.split():
        _TAGS[_tag] |= _number * t.EXTRA

_ATTRIBUTES = _traits(
    (t.CLASS * t.EXTRA, "class"),
    (t.ID * t.EXTRA, "id"),
    (t.STYLE * t.EXTRA, "style"),
    (t.CONTENT * t.EXTRA, "content"),
    (t.KEYWORD * t.EXTRA, "aria-hidden name property role"),
    (t.FLAG * t.EXTRA | t.CONTROL, "href"),
    (t.FLAG * t.EXTRA | t.HEADING, "aria-expanded"),  # the button that opens an answer
    (t.KEYWORD * t.EXTRA, "hidden"),
    (
        t.HIDDEN,
        "hidden= hidden=hidden hidden=true aria-hidden=true style=display:none style=visibility:hidden",
    ),
    (t.SHOWN, "role=tabpanel"),
    (
        t.DESCRIPTION,
        "name=description name=twitter:description property=og:description name=og:description",
    ),
    (t.BLOCK, "style=display:block style=display:flex style=display:grid style=display:list-item"),
    (t.APART, "style=display:inline-block style=display:table-cell style=float:right"),
    (t.MAIN, "role=main"),
    (t.MENU, "role=banner role=menu role=menubar role=navigation role=toolbar"),
    (t.ASIDE, "role=complementary"),
    (t.CHROME, "role=alertdialog role=contentinfo role=dialog"),
)

# The words of class names and ids. Two words in a row are listed as one: "mostread" is also "most-read".
_WORDS = _traits(
    (t.ASIDE, "rail sidebar"),
    (t.HIDDEN, "hidden"),
    (t.SHOWN, "sm md lg xl"),
    (t.COMMENTS, "comment comments commentlist disqus"),
    (
        t.CHROME,
        """footer consent gdpr onetrust cookiebot cookiebanner cookiebar cookienotice cookienotification
        cookielaw cookiepolicy cookiepopup cookiemessage cookiewarning cookiealert cookieinfo cookieconsent
        cookiesbanner cookiesnotice related relatedposts recommended recommendation recommendations outbrain
        taboola trending mostpopular mostread""",
    ),
    (
        t.WIDGET,
        """ad ads advert adverts advertisement advertising sponsored promo popup modal newsletter subscribe
        subscription signup login share sharing sharedaddy social breadcrumb breadcrumbs pagination pager
        byline bio authorbox authorinfo tags meta caption credit credits copyright sronly screenreader
        visuallyhidden skip noprint cookie cookies ticker print""",
    ),
    (
        t.MENU,
        """nav navbar navigation subnav topnav mainnav sidenav menu menubar submenu mainmenu topmenu
        megamenu header masthead banner toolbar topbar""",
    ),
    (
        t.LAYOUT,
        """area article articles author bar body bottom box btn button buttons col column container content
        desktop form heading holder icon icons image info inner item items label left link links list main
        media mobile module news outer overlay panel post posts primary respond right row sdk secondary
        section slot stories story text thread full excerpt description title tools top unit widget widgets
        wrap wrapper cardfooter overflowhidden""",
    ),
    (t.LAYOUT | t.BLOCK, "block"),
    (t.STATE, "category closed enabled has is no not open tag with without"),
)

TAGS, ATTRIBUTES, WORDS = map(table_of, (_TAGS, _ATTRIBUTES, _WORDS))
ENTITIES = table_of({name: ord(text[0]) for name, text in html5.items()})
