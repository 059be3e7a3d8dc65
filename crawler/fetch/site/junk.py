"""Pages that stand in for a site's content: parked domains, soft 404s and bot challenges.

Such a page says what it is, and little else. So a sign counts only where it is a whole heading or opens a
sentence, and each sign outweighs only a few words on any other subject: a short real page stays.
"""

import re
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from ...common.html_scan import find_elements, rough_text, text_lines

MAX_JUNK_PROSE = 2400  # characters outside links, menus and footers; a page with more is never junk
_WORDS_PER_SIGN = 14  # distinct words on another subject
_WORDS_PER_AMBIGUOUS_SIGN = 4


class _Signs(NamedTuple):
    heading: re.Pattern[str]
    sentence: re.Pattern[str]
    markup: tuple[str, ...]


def _signs(heading: str, sentence: str, markup: tuple[str, ...] = ()) -> _Signs:
    """In these patterns a space is a space, and a line break is nothing."""
    heading, sentence = (re.sub(r"\n *", "", each) for each in (heading, sentence))
    apology = r"(?:(?:we(?:'re| are) )?sorry|w?h?oops|uh.oh|unfortunately|good news)\W+(?:but )?"
    opening = f"(?:{apology})?"
    return _Signs(re.compile(f"{opening}(?:{heading})"), re.compile(f"{opening}(?:{sentence})"), markup)


_HOST = r"[\w-]{1,63}+(?:\.[\w-]{1,63}+){1,4}+"
_DOMAIN = rf"(?:(?:this|the) (?:premium )?domain(?: name)?(?: {_HOST})?|this (?:web ?)?(?:site|page)|{_HOST})"
_FOR_SALE = rf"""{_DOMAIN},? (?:is|may be|might be) (?:now |currently |still )?
    (?:(?:available |up |listed )?for (?:sale|purchase)|parked)
    |(?:buy|get|purchase|own|(?:in|en)quire about|make an offer (?:on|for)) this domain
    |(?:this|the) domain(?: name| registration)?(?: {_HOST})? (?:has |is )?expired
    |this (?:account|domain|(?:web ?)?site) (?:has been|is) suspended
    |(?:diese domain|die domain {_HOST}) (?:steht zum verkauf|kann gekauft|ist zu verkaufen)
    |(?:questo|este) dom[ií]nio (?:è in vendita|está (?:en venta|a la venta|à venda))
    |ce (?:nom de )?domaine est (?:à vendre|en vente)"""
_NOT_FOUND = r"""(?:(?:the|this|that|requested) )*(?:page|file|document|article|content|resource|url|object)
    (?: (?:that )?you[\w' ]{1,40}?| /\S*| requested)?
    (?: (?:was|is))? (?:not found|(?:could not|couldn't|cannot|can't|can not) be found
    |(?:does not|doesn't|no longer) exists?|no longer (?:available|here))
    |pagina non trovata|seite (?:wurde )?nicht gefunden|page (?:introuvable|non trouvée)
    |p[áa]gina (?:no|não) encontrada|pagina niet gevonden|страница не найдена"""
_CHECKING = r"""checking (?:your browser|if the site connection is secure)
    |(?:please )?(?:verify(?:ing)?|confirm|prove) (?:that )?you(?: are|'re) (?:a human|human|not a (?:ro)?bot)
    |are you a (?:human|(?:ro)?bot)|(?:sorry, )?you have been blocked|pardon our interruption"""

_SIGNS = {
    "parked": _signs(
        rf"""(?:{_FOR_SALE}).{{0,60}}|domain (?:name )?(?:is )?(?:for sale|parked|expired)
        |(?:parked|expired) domain|account suspended|welcome to nginx|it works
        |apache2? .{{0,30}}(?:default|test) page|default web ?site page
        |iis windows server|future home of .{{1,40}}""",
        rf"""{_FOR_SALE}|related (?:searches|links)$|sponsored listings$|the domain owner .{{0,40}}sale
        |(?:this (?:web ?)?page was generated|the sponsored listings).{{0,80}}(?:parking|third party)
        |(?:this|the) domain(?: name)? (?:has been|is|was) (?:just |recently )?registered (?:at|with|by|via)
        |parked (?:free|by|courtesy)""",
        (
            "sedoparking.com/",
            "parkingcrew.net/",
            "window.park =",
            'location.href="/lander"',
            "/adsense/domains/",
        ),
    ),
    "soft_404": _signs(
        rf"""(?:(?:http )?error )?40[34](?: error)?(?:\W+(?:{_NOT_FOUND}|not found|forbidden))?
        |(?:error\W+)?(?:{_NOT_FOUND}|not found|nothing found)(?:\W+(?:error )?404)?""",
        rf"""{_NOT_FOUND}|(?:error )?404\W+(?:error|(?:page |file )?not found)\W*$
        |(?:the|this) page you (?:are|were|'re) looking for (?:might|may|has|is|was|isn't)
        |we (?:could not|couldn't|cannot|can't|were unable to) (?:seem to )?find (?:the|that|this) page
        |(?:it )?(?:looks like|seems) (?:nothing was found|we can't find|(?:this|that) page doesn't exist)""",
    ),
    "challenge": _signs(
        rf"""(?:{_CHECKING}).{{0,60}}|just a moment|one moment, please|attention required|one more step
        |access (?:to this page has been )?denied|(?:security|robot|bot|browser) check|ddos-guard|captcha
        |(?:human|bot) verification|request (?:rejected|blocked)""",
        rf"""{_CHECKING}|(?:please )?enable (?:javascript|js) and (?:cookies|disable any ad blocker)
        |(?:please )?complete the (?:security check|captcha) to (?:access|continue)|ddos protection by
        |(?:our systems have|we(?:'ve| have)?) detected unusual (?:traffic|activity)|request unsuccessful
        |{_HOST} needs to review the security|press (?:&|and) hold to confirm|(?:cloudflare )?ray id:""",
        ("_cf_chl_opt", "cf-browser-verification", "captcha-delivery.com/", 'id="px-captcha"'),
    ),
}

# Signs that a real page may well have as its heading, or in its contact form.
_AMBIGUOUS = re.compile(
    r"it works|future home|not found$|nothing found|just a moment|one mo|attention|access denied"
    r"|security check|captcha|related|.*(?:human|(?:ro)?bot)\b"
)
# What the rest of such a page talks about.
_ON_THE_WEB = re.compile(
    r"\b(?:(?:web ?|home ?)?(?:page|site|server)s?|domains?|urls?|links?|browsers?|errors?|search|javascript"
    r"|cookies|hosting|registrar|requests?|moved|removed|deleted|typed|spelling|try again|go back|redirect\w*"
    r"|connection|network|ip address|captcha|security check|automat\w+|seconds|inconvenience"
    r"|apache2?|nginx|configur\w+|pagin\w+|página|seite|dom[ií]nio|domaine|страниц\w+)\b"
)
_WORD = re.compile(r"[a-zà-ӿ]{4,}|[^\W\d\0-ӿ]{2}")  # in a script without spaces, two characters
_NOT_PROSE = ("a", "nav", "aside", "footer", "select", "svg")
_TITLE_BREAK = re.compile(r" [-|–—·»:]+ ")
_SENTENCE_BREAK = re.compile(r"\n|[.!?…] ")
_ANY_SIGN = re.compile(
    "|".join(f"{signs.sentence.pattern}|{signs.heading.pattern}[ .!?…]*$" for signs in _SIGNS.values())
)


def junk_kind(html: str) -> str | None:
    """Whether a page is "parked", a "soft_404" or a "challenge"; None for an ordinary page."""
    if len(rough_text(html, _NOT_PROSE).replace(" ", "")) > MAX_JUNK_PROSE:
        return None
    headings = {
        part.strip(" .!?…")
        for _, heading in islice(find_elements(html, "title", "h1", "h2"), 3)
        for part in _TITLE_BREAK.split(_plain(rough_text(heading[:300])))
    }
    sentences = _sentences(text_lines(html, ("svg",))) - headings
    for kind, signs in _SIGNS.items():
        found = [*filter(signs.heading.fullmatch, headings), *filter(signs.sentence.match, sentences)]
        found += [mark for mark in signs.markup if mark in html]
        allowed = sum(
            _WORDS_PER_AMBIGUOUS_SIGN if _AMBIGUOUS.match(sign) else _WORDS_PER_SIGN for sign in found
        )
        if found and _other_words(html, found) <= allowed:
            return kind
    return None


def has_junk_sign(lines: Iterable[str]) -> bool:
    """A quick test for a caller that has a page's title and text. Few pages need `junk_kind` after it."""
    sentences = _sentences(lines)
    parts = _TITLE_BREAK.sub("\n", "\n".join(sentences)).split("\n")
    return any(map(_ANY_SIGN.match, sentences.union(parts)))


def _other_words(html: str, signs: list[str]) -> float:
    """How many distinct words the prose has beside its signs. In sentences on the web, four count as one."""
    others = [
        each
        for each in _sentences(text_lines(html, _NOT_PROSE))
        if each.strip(" .!?…") not in signs and each not in signs
    ]
    on_the_web = {word for each in others if _ON_THE_WEB.search(each) for word in _WORD.findall(each)}
    return len({*_WORD.findall(" ".join(others))}) - 0.75 * len(on_the_web)


def _sentences(lines: Iterable[str]) -> set[str]:
    return set(map(str.strip, _SENTENCE_BREAK.split(_plain("\n".join(lines)))))


def _plain(text: str) -> str:
    return text.lower().replace("’", "'")
