"""Pages that stand in for a site's content: parked domains, soft 404s and bot challenges."""

import re

_SIGNS = {
    "parked": re.compile(r"this domain (is|may be) for sale"),
    "soft_404": re.compile(r"page not found"),
    "challenge": re.compile(r"checking your browser"),
}


def junk_kind(html: str) -> str | None:
    """Whether a page is "parked", a "soft_404" or a "challenge"; None for an ordinary page."""
    return next((kind for kind, sign in _SIGNS.items() if len(html) < 3000 and sign.search(html.lower())), None)
