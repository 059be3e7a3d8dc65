"""The Robots Exclusion Protocol (RFC 9309), and the directives of meta tags and X-Robots-Tag."""

import re
from collections.abc import Iterable
from functools import lru_cache

from protego import Protego

AGENT = "odpkit"
MAX_BYTES = 512 * 1024  # the RFC asks for at least 500 KiB
MAX_REDIRECTS = 5
MAX_CRAWL_DELAY = 60

_AGENT_LINE = re.compile(r"\s*user[- ]?agent[\s:]+(\*(?![^\s#])|[a-z_-]*)", re.IGNORECASE)
_RULE_LINE = re.compile(r"\s*(?:allow|di[as]+l+[ao]w|crawl[- ]delay)\b", re.IGNORECASE)  # typos too
_ADDRESSED = re.compile(r"\s*(?!max-|unavailable_after)([\w-]+)\s*:")


def read_rules(body: bytes, agent: str = AGENT) -> str:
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
    return "\n".join(lines)


@lru_cache(maxsize=4096)
def _parsed(rules: str) -> Protego:
    return Protego.parse(rules)


@lru_cache(maxsize=2048)  # a link is checked when it is chosen, and again when it is requested
def allows(rules: str, url: str, agent: str = AGENT) -> bool:
    return not rules or _parsed(rules).can_fetch(url, agent)


def crawl_delay(rules: str) -> float:
    return (rules and _parsed(rules).crawl_delay(AGENT)) or 0.0


def index_and_follow(directives: Iterable[str]) -> tuple[bool, bool]:
    """Whether a page may be kept, and whether its links may be followed."""
    words: set[str] = set()
    for each in filter(None, directives):
        addressed = _ADDRESSED.match(each := each.lower())
        if not addressed or addressed[1] == AGENT:
            words.update(re.split(r"[\s,;]+", each[addressed.end() if addressed else 0 :]))
    return words.isdisjoint({"noindex", "none"}), words.isdisjoint({"nofollow", "none"})
