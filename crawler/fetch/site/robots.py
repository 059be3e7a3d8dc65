"""The Robots Exclusion Protocol (RFC 9309), and the directives of meta tags and X-Robots-Tag."""

import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache

from protego import Protego

from ..http.response import Response
from ..outcomes import FetchError, Outcome

AGENT = "odpkit"
MAX_BYTES = 512 * 1024  # the RFC asks for at least 500 KiB
MAX_REDIRECTS = 5
MAX_CRAWL_DELAY = 60

_AGENT_LINE = re.compile(r"\s*user[- ]?agent[\s:]+(\*(?![^\s#])|[a-z_-]*)", re.IGNORECASE)
_RULE_LINE = re.compile(r"\s*(?:allow|di[as]+l+[ao]w|crawl[- ]delay)\b", re.IGNORECASE)  # typos too
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19]")
_ADDRESSED = re.compile(r"\s*(?!max-|unavailable_after)([\w-]+)\s*:")


def rules_in(response: Response) -> bytes:
    """The rules that a request for robots.txt has brought. One that cannot be read allows nothing."""
    status, body, where = response.status, response.body, f"HTTP {response.status} at {response.url}"
    if status == 429 or response.retry_after is not None:
        raise FetchError(Outcome.RATE_LIMITED, where)
    if status >= 500 or status == 408:
        raise FetchError(Outcome.ROBOTS_UNAVAILABLE, where)
    if not 200 <= status < 300:
        return b""
    if body.startswith((b"\xff\xfe", b"\xfe\xff")):
        body = body.decode("utf-16", "replace").encode()
    elif 0 in body[:2]:
        body = body.decode("utf-16-le" if body[0] else "utf-16-be", "replace").encode()
    rules = read_rules(body.rpartition(b"\n")[0] if response.cut else body)
    if response.broken or (not rules and len(_CONTROL.findall(body, 0, 1000)) > 1):
        raise FetchError(Outcome.ROBOTS_UNAVAILABLE, f"{response.url} cannot be read")
    return rules


def read_rules(body: bytes, agent: str = AGENT) -> bytes:
    """The groups of a robots.txt that may apply to us, in ASCII.

    Given the whole file, protego would trip on a byte-order mark, match agents by prefix where the RFC
    matches whole product tokens, and take time in the product of agents and rules.
    """
    lines: list[str] = []
    named: set[str] = set()  # the agents of the group being read
    in_rules = False
    for raw in body.lstrip(b"\xef\xbb\xbf").splitlines():
        line = re.sub(rb"[\x80-\xff]", lambda byte: b"%%%02X" % ord(byte[0]), raw).decode().partition("#")[0]
        if found := _AGENT_LINE.match(line):
            name = found[1].lower()
            if in_rules:
                named, in_rules = set(), False
            if name in ("*", agent.lower()) and name not in named:
                named.add(name)
                lines.append("User-agent: " + name)
        elif _RULE_LINE.match(line):
            in_rules = True
            if named:
                lines.append(line)
    return "\n".join(lines).encode()


@cache
def _parser(size_class: int) -> Callable[[bytes], Protego]:
    """Parsed rules take many times their size, so each power of two has a cache for 2 MB of them."""
    return lru_cache(min(4096, max(2, 2**21 >> size_class)))(lambda rules: Protego.parse(rules.decode()))


def allows(rules: bytes, url: str, agent: str = AGENT) -> bool:
    return not rules or _parser(len(rules).bit_length())(rules).can_fetch(url, agent)


def crawl_delay(rules: bytes) -> float:
    return (_parser(len(rules).bit_length())(rules).crawl_delay(AGENT) if rules else 0) or 0.0


def index_and_follow(directives: Iterable[str]) -> tuple[bool, bool]:
    """Whether a page may be kept, and whether its links may be followed."""
    words: set[str] = set()
    for each in filter(None, directives):
        addressed = _ADDRESSED.match(each := each.lower())
        if not addressed or addressed[1] == AGENT:
            words.update(re.split(r"[\s,;]+", each[addressed.end() if addressed else 0 :]))
    return words.isdisjoint({"noindex", "none"}), words.isdisjoint({"nofollow", "none"})
