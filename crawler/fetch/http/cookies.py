"""Cookies, kept for one visit as plain values: some sites redirect until theirs comes back."""

import re

from ...common.urls import name_of

Jar = dict[str, dict[str, str]]  # domain, name, value

_COOKIE = re.compile(r"\s*([!-:<>-~]{1,200})=([ -:<-~]{0,4096})(?:;|$)")
_DOMAIN = re.compile(r";\s*domain=\.?([\w-]+\.[\w.-]+)", re.IGNORECASE)
_MAX_COOKIES = 30


def keep_cookies(jar: Jar, url: str, set_cookie: str) -> None:
    name = name_of(url)
    for line in set_cookie.split("\n")[:_MAX_COOKIES]:
        domain = found[1].lower() if (found := _DOMAIN.search(line)) else name
        if (cookie := _COOKIE.match(line)) and _within(name, domain):
            cookies = jar.setdefault(domain, {})
            if len(cookies) < _MAX_COOKIES or cookie[1] in cookies:
                cookies[cookie[1]] = cookie[2]


def cookies_for(jar: Jar, url: str) -> str:
    name = name_of(url)
    sent = (cookies for domain, cookies in jar.items() if _within(name, domain))
    return "; ".join(f"{key}={value}" for cookies in sent for key, value in cookies.items())


def _within(name: str, domain: str) -> bool:
    return name == domain or name.endswith("." + domain)
