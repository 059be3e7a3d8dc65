"""Which URLs belong to a site, and which of them name the same page."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from ...common.urls import host_key, path_and_query

_INDEX_FILE = re.compile(r"/(?:index|default)\.[a-z]{2,5}\d?$", re.IGNORECASE)
_ENTRANCE = re.compile(r"/(?:home|main|welcome|start|index\d|index[_.-]\w\w)\.[a-z]{2,5}$", re.IGNORECASE)
_MEMBER_FOLDER = re.compile(r".*?/~[^/]+")
_SESSION_IN_PATH = re.compile(r";\w*(?:sessionid|sessid|sid)=[^/]*|/\([A-Z]\(\w+\)\)", re.IGNORECASE)
_NOISE_PARAMETER = re.compile(
    r"(?:\w*sess(?:ion)?_?id\w*|sess(?:ion)?|cfid|cftoken|oscsid|zenid|utm_\w+|fbclid|gclid)="
    r"|s(?:id)?=[0-9a-f]{16,}$",
    re.IGNORECASE,
)
_CALENDAR = re.compile(
    r"calendar.*\d|[?&](?:date|day|week|month|year)=|(?:19|20)\d\d[-/]\d\d?(?:[-/]\d\d?)?(?:/|\.\w+)?$",
    re.IGNORECASE,
)
# What a link of little value is called, in its text, or in a whole segment or parameter of its URL.
_LOW_VALUE = r"""(?:(?:our|my|your|site|website|view|shopping|user|member|customer|wp|advanced)[-_ ]?)?(?:
    privacy(?:[-_ ]?(?:policy|notice|statement))?|cookies?[-_ ]?(?:policy|notice|settings)|disclaimer
    |terms(?:[-_ ]?(?:of[-_ ]?(?:use|service|sale)|(?:and|&|&amp;)?[-_ ]?conditions))?|tos|eula|gdpr|dmca
    |legal(?:[-_ ]?(?:notices?|info(?:rmation)?))?|copyright(?:[-_ ]?(?:notice|policy))?
    |accessibility[-_ ]?statement
    |imprint|impressum|datenschutz\w*|agb|mentions[-_ ]l[eé]gales|aviso[-_ ]legal
    |(?:log|sign)[-_ ]?(?:in|on|out|off|up)|register|account|(?:forgot|lost|reset)[-_ ]?password|admin
    |cart|basket|checkout|wishlist|add[-_ ]to[-_ ](?:cart|basket)|search(?:[-_ ]?results)?
    |print(?:able|er[-_ ]?friendly|[-_ ]this(?:[-_ ]page)?|[-_ ]?(?:page|view))?(?:[-_ ]version)?)"""
_LOW_VALUE_TEXT = re.compile(rf"\s*{_LOW_VALUE}\s*", re.VERBOSE)
_LOW_VALUE_URL = re.compile(
    rf"/{_LOW_VALUE}(?:\.\w+)?(?:[/?;]|$)|[?&](?:(?:\w+=)?{_LOW_VALUE}(?:[=&]|$)|[sq]=|replytocom=)",
    re.VERBOSE,
)
_NOT_A_PAGE = re.compile(
    r"\.(?:7z|aac|apk|avi|avif|bin|bmp|bz2|css|csv|deb|dmg|docx?|eps|epub|exe|flac|flv|gif|gz|ico|ics|iso|jar"
    r"|jpe?g|js|json|m4[av]|midi?|mkv|mov|mp[34]|mpe?g|msi|od[pst]|og[gv]|pdf|png|pp[st]x?|ps|ram|rar|rpm|rss"
    r"|rtf|svg|swf|tar|tgz|tiff?|ttf|txt|wav|web[mp]|wm[av]|woff2?|xlsx?|xz|zip|zst)$",
    re.IGNORECASE,
)


class Place(NamedTuple):
    """A URL less what does not change the page: scheme, "www.", index file, session id, escapes."""

    host: str
    path: str
    parameters: frozenset[str]


@lru_cache(maxsize=2048)
def place_of(url: str) -> Place:
    path, query = path_and_query(url)
    if ";" in path or "(" in path:
        path = _SESSION_IN_PATH.sub("", path)
    parameters = [unquote(each) for each in query.split("&") if each and not _NOISE_PARAMETER.match(each)]
    return Place(host_key(url), _INDEX_FILE.sub("", unquote(path)).rstrip("/"), frozenset(parameters))


def scope_of(url: str) -> Place:
    """The part of its host that a site's first page speaks for.

    That is the page and all below it: the whole host for a home page, a folder for its index, little else
    for an article. A page in a `~member` folder speaks for the folder.
    """
    host, path, parameters = place_of(url)
    if member := _MEMBER_FOLDER.match(path):
        return Place(host, path.rpartition("/")[0] if _is_file(path, member.end()) else path, frozenset())
    return Place(host, _ENTRANCE.sub("", path).rstrip("/"), parameters)


def _is_file(path: str, after: int) -> bool:
    return "." in path[after:].rpartition("/")[2]


def covers(scope: Place, place: Place) -> bool:
    below = (place.path + "/").startswith(scope.path + "/")
    return below and place.host == scope.host and place.parameters >= scope.parameters


def plainly_not_a_page(url: str) -> bool:
    return bool(_NOT_A_PAGE.search(path_and_query(url)[0]))


def comes_last(url: str, text: str) -> bool:
    """Whether a link looks like a calendar's, or a legal, log-in, cart, search or print link."""
    path = url[url.index("/", 8) :][:200].lower()
    return bool(
        _CALENDAR.search(path) or _LOW_VALUE_URL.search(path) or _LOW_VALUE_TEXT.fullmatch(text.lower())
    )
