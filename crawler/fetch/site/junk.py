"""Pages that stand in for a site's content: parked domains, soft 404s and bot challenges.

Such a page says what it is, and little else. So a sign counts only where it is a whole heading or opens a
sentence, and each sign outweighs only so much prose: a page that merely talks about these things stays.
"""

import re
from itertools import islice
from typing import NamedTuple

from ...common.html_scan import find_elements, rough_text, text_lines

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

_NOT_PROSE = ("a", "nav", "aside", "footer", "select", "svg")
_TITLE_BREAK = re.compile(r" [-|–—·»:]+ ")
_SENTENCE_BREAK = re.compile(r"\n|[.!?…] ")


def junk_kind(html: str) -> str | None:
    """Whether a page is "parked", a "soft_404" or a "challenge"; None for an ordinary page."""
    prose = len(rough_text(html, _NOT_PROSE).replace(" ", ""))
    if prose > MAX_JUNK_PROSE:
        return None
    headings = {
        part.strip(" .!?…")
        for _, heading in islice(find_elements(html, "title", "h1", "h2"), 3)
        for part in _TITLE_BREAK.split(_plain(rough_text(heading[:300])))
    }
    text = _plain("\n".join(text_lines(html, ("svg",))))
    sentences = set(map(str.strip, _SENTENCE_BREAK.split(text))) - headings
    for kind, signs in _SIGNS.items():
        found = 2 * any(map(signs.heading.fullmatch, headings))
        found += sum(1 for _ in filter(signs.sentence.match, sentences))
        found += any(mark in html for mark in signs.markup)
        if prose < found * _PROSE_PER_SIGN:
            return kind
    return None


def _plain(text: str) -> str:
    return text.lower().replace("’", "'")
