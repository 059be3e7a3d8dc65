"""Topic paths: how users type them, and which branches of the Open Directory are worth keeping."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from functools import lru_cache

from ..common.errors import InputError
from ..readers.encoding import tidy

ROOT = "Top"
MAX_DEPTH = 100
MAX_PATH_LENGTH = 4000

# Gabrilovich and Markovitch, section 4.2.
NOISY_BRANCHES = ("World", "Adult", "News", "Kids_and_Teens")

# The branch of each language under Top/World.
WORLD_BRANCHES = {
    "ar": "Arabic",
    "bg": "Bulgarian",
    "ca": "Català",
    "cs": "Česky",
    "da": "Dansk",
    "de": "Deutsch",
    "el": "Greek",
    "eo": "Esperanto",
    "es": "Español",
    "et": "Eesti",
    "eu": "Euskara",
    "fa": "Persian",
    "fi": "Suomi",
    "fr": "Français",
    "ga": "Gaeilge",
    "he": "Hebrew",
    "hi": "Hindi",
    "hr": "Hrvatski",
    "hu": "Magyar",
    "hy": "Armenian",
    "id": "Bahasa_Indonesia",
    "it": "Italiano",
    "ja": "Japanese",
    "ko": "Korean",
    "lt": "Lietuvių",
    "ne": "Nepali",
    "nl": "Nederlands",
    "no": "Norsk",
    "pl": "Polski",
    "pt": "Português",
    "ro": "Română",
    "ru": "Russian",
    "sr": "Srpski",
    "st": "Sesotho",
    "sv": "Svenska",
    "ta": "Tamil",
    "th": "Thai",
    "tr": "Türkçe",
    "uk": "Ukrainian",
    "vi": "Vietnamese",
    "yi": "Yiddish",
    "zh": "Chinese_Simplified",
}


def rooted(segments: Iterable[str]) -> str:
    """The path of these topic names under the one root, which they may or may not begin with."""
    names = list(filter(None, map(" ".join, map(str.split, segments))))
    return _checked("/".join([ROOT, *(names[1:] if names and names[0].title() == ROOT else names)]))


def topic_name(label: str) -> str:
    """A label as one level of a path. A slash in it is kept as U+2215."""
    return " ".join(tidy(label).split()).replace("/", "\N{DIVISION SLASH}")


def child_path(parent: str, name: str) -> str:
    return _checked(f"{parent}/{name}") if name else parent


def topic_of_url(url: str) -> str:
    """A site with no topic is a topic of its own: Top/example.org/docs."""
    return rooted(re.sub(r"^(\w+://)?([^/@]*@)?(www\.)?|[?#].*", "", url).split("/"))


def _checked(path: str) -> str:
    if path.count("/") > MAX_DEPTH or len(path) > MAX_PATH_LENGTH:
        raise InputError(
            f"The topic {path[:60]!r}... is past the limit of {MAX_DEPTH} levels "
            f"and {MAX_PATH_LENGTH} characters; shorten it."
        )
    return path


@lru_cache(maxsize=4096)
def topic_path(typed: str) -> str:
    """`Top/A/B` from `A/B` or `A > B`. In `Networks > TCP/IP` the slash is text, and is kept as U+2215."""
    if " > " in typed or "/" not in typed:
        return rooted(tidy(typed).replace("/", "\N{DIVISION SLASH}").split(">"))
    return rooted(tidy(typed).split("/"))


def _loosely(path: str) -> str:
    """A path as it is compared: in any case, and with spaces for underscores."""
    return path.casefold().replace(" ", "_").replace("\N{DIVISION SLASH}", "/") + "/"


def resolve_topic(typed: str, paths: Iterable[str]) -> str:
    """The one of `paths` that the user means, or an error that offers the nearest."""
    exact = topic_path(typed)
    wanted = _loosely(exact)
    parent, _, name = wanted[:-1].rpartition("/")
    same, elsewhere, beside = [], [], {}
    for path in paths:
        if path == exact:
            return path
        key = _loosely(path)
        if key == wanted:
            same.append(path)
        elif key.endswith(wanted[len(ROOT) :]):
            elsewhere.append(path)
        elif (split := key[:-1].rpartition("/"))[0] == parent:
            beside[split[2]] = path
    if len(same) == 1:
        return same[0]
    near = (
        same or sorted(elsewhere, key=len)[:3] or [beside[each] for each in get_close_matches(name, beside)]
    )
    cure = f"did you mean {' or '.join(near)}?" if near else "give its path from the top, like Sports/Golf."
    raise InputError(f"There is no topic {typed!r}; {cure}")


def kept_branch(
    path: str, *, language: str, include: Iterable[str] = (), exclude: Iterable[str] = (), odp: bool = True
) -> bool:
    """Whether a topic's listings are used. The deepest rule that covers the topic decides.

    Of the Open Directory, English keeps all but NOISY_BRANCHES and another language keeps its World branch.
    A user's own taxonomy (`odp=False`) loses only what `exclude` names.
    """
    key = _loosely(path)
    for branch, kept in _rules(language, tuple(include), tuple(exclude), odp):
        if key.startswith(branch):
            return kept
    return True


@lru_cache(maxsize=16)
def _rules(
    language: str, include: tuple[str, ...], exclude: tuple[str, ...], odp: bool
) -> list[tuple[str, bool]]:
    defaults: dict[str, bool] = {}
    if odp and language in WORLD_BRANCHES:
        defaults = {ROOT: False, f"World/{WORLD_BRANCHES[language]}": True}
    elif odp:
        defaults = dict.fromkeys(NOISY_BRANCHES, False)
    typed = [*defaults.items(), *((each, True) for each in include), *((each, False) for each in exclude)]
    rules = {_loosely(topic_path(branch)): kept for branch, kept in typed}
    return sorted(rules.items(), key=lambda rule: -len(rule[0]))
