"""Pages that stand in for a site's content: parked domains, soft 404s and bot challenges.

Such a page says what it is, and little else. So a sign counts only where it is a whole heading or opens a
sentence, and each sign outweighs only so much prose: a page that merely talks about these things stays.
"""

import re
from html import unescape
from typing import NamedTuple

MAX_JUNK_PROSE = 2400  # characters outside links, menus and footers; a page with more is never junk
_PROSE_PER_SIGN = 600  # a heading is worth two signs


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


_HOST = r"[\w-]{1,63}(?:\.[\w-]{1,63}){1,4}"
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

# An element that is never closed runs to the end, so that no byte is read twice.
_UNTIL_CLOSED = r"\b[^<]*+(?:<(?!/\1\b)[^<]*+)*+"
_CODE = re.compile(rf"<(script|style|svg){_UNTIL_CLOSED}|<!--.*?(?:-->|\Z)", re.I | re.S)
_NOT_PROSE = re.compile(rf"<(a|nav|aside|footer|select){_UNTIL_CLOSED}|<[^<>]*+>", re.I)
_HEADING = re.compile(r"<(title|h1|h2)\b[^<>]*+>(.{0,300}?)</\1", re.S)
_INLINE_TAG = re.compile(r"</?(?:a|b|i|u|em|strong|span|font|code|q)\b[^<>]*+>")
_TAG = re.compile(r"<[^<>]*+>")
_TITLE_BREAK = re.compile(r" [-|–—·»:]+ ")
_SENTENCE_BREAK = re.compile(r"\0|[.!?…] ")


def junk_kind(html: str) -> str | None:
    """Whether a page is "parked", a "soft_404" or a "challenge"; None for an ordinary page."""
    shown = _CODE.sub("", html)
    prose = sum(map(len, _NOT_PROSE.sub("", shown).split()))
    if prose > MAX_JUNK_PROSE:
        return None
    shown = shown.lower()
    headings = {
        part.strip(" .!?…")
        for _, heading in _HEADING.findall(shown)[:3]
        for part in _TITLE_BREAK.split(_plain(_TAG.sub(" ", heading)))
    }
    text = _plain(_TAG.sub("\0", _INLINE_TAG.sub("", shown.replace("<a ", "<br><a "))))
    sentences = set(map(str.strip, _SENTENCE_BREAK.split(text))) - headings
    for kind, signs in _SIGNS.items():
        found = 2 * any(map(signs.heading.fullmatch, headings))
        found += sum(1 for _ in filter(signs.sentence.match, sentences))
        found += any(mark in html for mark in signs.markup)
        if prose < found * _PROSE_PER_SIGN:
            return kind
    return None


def _plain(text: str) -> str:
    return " ".join(unescape(text).replace("’", "'").split())
