"""Tells that a text is in some other language, by its stop words or its script."""

import unicodedata
from collections import Counter, defaultdict
from functools import cache

from .tokenize import split_words, stop_words

_SAMPLE = 400  # characters, from each third of the text
_PLAINLY_OURS = 0.3  # prose is about half stop words, which spares most texts the closer look


def is_foreign(text: str, language: str) -> bool:
    """It takes evidence of another language: a price list with no stop words at all is not foreign."""
    glance = text[len(text) // 3 :][:_SAMPLE].split()
    if sum(map(stop_words(language).__contains__, glance)) > _PLAINLY_OURS * len(glance):
        return False
    step = max(_SAMPLE, len(text) // 3 + 1)
    sample = "".join(text[start : start + _SAMPLE] for start in range(0, len(text), step))
    words = split_words(sample)
    return _in_other_script("".join(words), language) or _has_other_stop_words(words, language)


def _in_other_script(letters: str, language: str) -> bool:
    known = _scripts_of(language)
    if letters.isascii() and "LATIN" in known:
        return False
    scripts = Counter(map(_script, filter(str.isalpha, letters)))
    return scripts.total() >= 20 and 2 * sum(scripts[each] for each in known) < scripts.total()


def _has_other_stop_words(words: list[str], language: str) -> bool:
    """Do some language's stop words make up a fifth of the text, and clearly outnumber ours?"""
    own, languages_of = stop_words(language), _languages_by_stop_word()
    ours = sum(word in own for word in words if len(word) > 1)
    theirs = Counter(each for word in words for each in languages_of.get(word, ()))
    return any(
        hits >= max(len(words) / 5, 1.5 * ours) and len(stop_words(other).intersection(words) - own) >= 4
        for other, hits in theirs.items()
    )


@cache
def _script(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]


@cache
def _scripts_of(language: str) -> frozenset[str]:
    scripts = Counter(_script(word[0]) for word in stop_words(language))
    return frozenset(script for script, words in scripts.items() if words > scripts.total() / 5)


@cache
def _languages_by_stop_word() -> dict[str, list[str]]:
    import stopwordsiso

    languages = defaultdict(list)
    for language in sorted(stopwordsiso.langs()):
        for word in stop_words(language):
            if len(word) > 1 and word.isalpha():
                languages[word].append(language)
    return dict(languages)
