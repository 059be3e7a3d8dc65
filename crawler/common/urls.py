"""URLs as browsers read them (the WHATWG standard, through ada), and the host that each belongs to."""

import re

import ada_url

MAX_URL_LENGTH = 8000

# "example.org:8080/" has no scheme, although it looks as if it had.
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)
# Most listed URLs and most links need no parser, which matters when there are millions.
_PLAIN = re.compile(
    r"""https?://( (?: (?:(?!xn--)[a-z0-9-]{1,63}\.){1,3}[a-z]{2,24}
                     | (?:(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)\b\.?){4}(?<!\.) )
                   (?::[1-5]?[1-9]\d{3})? )(?:/|\Z)""",
    re.ASCII | re.VERBOSE,
)
_SIBLING = re.compile(r"(?:[\w-]+/)*[\w-]+(?:\.\w+)?", re.ASCII)
_AUTHORITY = re.compile(r"(https?://)(?:[^/@]*@)?((\[[^/]+\]|(?:[\w-]{1,63}\.)*[\w-]{1,63}\.?)(?::\d+)?)/")


def listed_url(raw: str) -> str:
    """A catalog's URL, trimmed, and with a scheme if it was typed without one."""
    url = raw.strip()
    return url if not url or _SCHEME.match(url) else "http://" + url.removeprefix("//")


def web_url(reference: str, base: str | None = None) -> str | None:
    """The absolute URL to request, less user and fragment, or None if it is no valid HTTP(S) URL.

    Escapes stay as they were given. `base` is a result of this function.
    """
    if base and len(reference) < 200 and _SIBLING.fullmatch(reference):
        return base[: base.partition("?")[0].rindex("/") + 1] + reference
    try:
        url = ada_url.normalize_url(reference) if base is None else ada_url.join_url(base, reference)
    except ValueError:
        return None
    found = _AUTHORITY.match(url)
    if not found or len(found[3]) > 253 or len(url) > MAX_URL_LENGTH:
        return None
    return f"{found[1]}{found[2]}/{url[found.end() :].partition('#')[0]}"


def host_of(url: str) -> str:
    """The unit of politeness: the name without "www.", with its port if unusual; "" if the URL is invalid."""
    if plain := _PLAIN.match(url):
        return plain[1].removeprefix("www.")
    valid = web_url(url)
    return host_key(valid) if valid else ""


# The functions below take what `web_url` returned.


def host_key(url: str) -> str:
    return url.split("/", 3)[2].removeprefix("www.").replace(".:", ":").removesuffix(".")


def origin_of(url: str) -> str:
    return url[: url.index("/", 8)]


def name_of(url: str) -> str:
    """The name to look up, or the address that stands in its place."""
    authority = url.split("/", 3)[2]
    return authority[1:].partition("]")[0] if authority[0] == "[" else authority.partition(":")[0]


def is_address(name: str) -> bool:
    return ":" in name or name.replace(".", "").isdigit()


def path_and_query(url: str) -> tuple[str, str]:
    path, _, query = url[url.index("/", 8) :].partition("?")
    return path, query
