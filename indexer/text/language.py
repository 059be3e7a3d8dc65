"""Language codes, and telling the language of a text by its script and its stop words."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import chain

from crawler import LANGUAGES, InputError

from .stopwords import stop_words
from .words import WORD_CHARACTERS

_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]+)*")
_LANGUAGE_OF_SCRIPT = {
    "HIRAGANA": "ja", "CJK": "zh", "HANGUL": "ko", "THAI": "th", "LAO": "lo", "KHMER": "km", "MYANMAR": "my",
    "GREEK": "el", "HEBREW": "he", "ARMENIAN": "hy", "GEORGIAN": "ka", "ETHIOPIC": "am", "TIBETAN": "bo",
    "BENGALI": "bn", "GUJARATI": "gu", "GURMUKHI": "pa", "KANNADA": "kn", "MALAYALAM": "ml", "ORIYA": "or",
    "SINHALA": "si", "TAMIL": "ta", "TELUGU": "te", "CYRILLIC": "ru", "ARABIC": "ar", "DEVANAGARI": "hi",
    "KATAKANA": "ja", "LATIN": "en",
}  # fmt: skip
_UNSPACED = {"zh", "ja", "ko", "th", "lo", "km", "my"}
# Names such as "Alphen aan den Rijn" and "Chili con Carne" turn up in any language.
_PARTICLES_OF_A_NAME = re.compile(r"\b([A-ZÀ-Þ]\w*+)(?: [a-zà-ÿ]{1,4}){1,2}(?= [A-ZÀ-Þ])")
_PIECE = 400  # characters
_PIECES = 60  # at most, of a corpus
_PLAINLY_OURS = 0.3  # prose is about half stop words, which spares most texts the closer look


def language_code(language: str) -> str:
    """The ISO 639 code in a language tag: "pt" for "pt-BR". Three letters are for languages without two."""
    import Stemmer

    if tag := _TAG.fullmatch(language.lower()):
        code = {"nb": "no", "nn": "no"}.get(tag[1], tag[1])
        if code in LANGUAGES:
            return code
        try:
            Stemmer.Stemmer(code)  # knows "eng" and "ger", which must not pass for other languages
        except KeyError:
            if len(code) == 3:
                return code
    raise InputError(f"{language!r} is not a language code; give --language one such as en, it or zh.")


def detect_language(texts: Sequence[str]) -> str:
    """The code of the language that these texts are mostly in. It is "en" unless they show otherwise."""
    return other_language(texts, "en") or "en"


def other_language(texts: Sequence[str], language: str) -> str | None:
    """The code of the language that these texts are mostly in, if that is clearly not `language`.

    It takes evidence: a price list with no stop words, or a list of foreign names, is in no other language.
    """
    sample = _sample(texts)
    glance = sample[len(sample) // 3 :][:_PIECE].split() if len(texts) == 1 else sample.split()
    if sum(map(stop_words(language).__contains__, glance)) > max(_PLAINLY_OURS * len(glance), 8):
        return None
    by_script = _by_script(sample, language)
    if by_script in _UNSPACED:
        return by_script
    return _by_stop_words(sample, language) or by_script


def _sample(texts: Sequence[str]) -> str:
    """Pieces from evenly spaced texts, or from each third of a few."""
    pieces = []
    for text in texts[:: len(texts) // _PIECES + 1]:
        step = max(_PIECE, len(text) // (3 if len(texts) < _PIECES / 3 else 1) + 1)
        pieces.append("".join(text[start : start + _PIECE] for start in range(0, len(text), step)))
    return "\n".join(pieces)


def _by_script(sample: str, language: str) -> str | None:
    """The main language of the sample's script, if `language` is not written in that."""
    known = _scripts_of(language)
    is_nearly_ascii = len(sample.encode(errors="replace")) <= 1.05 * len(sample)
    if not known or (is_nearly_ascii and "LATIN" in known):
        return None
    scripts: Counter[str] = Counter()
    for letter, count in Counter(filter(str.isalpha, sample)).items():
        scripts[_script(letter)] += count * (3 if _script(letter) in ("CJK", "HANGUL") else 1)  # syllables
    if scripts.total() < 20 or 2 * sum(scripts[each] for each in known) >= scripts.total():
        return None
    script = max((each for each in scripts if each not in known), key=scripts.__getitem__)
    if script == "CJK" and 20 * scripts["HIRAGANA"] > scripts["CJK"]:
        return "ja"
    return _LANGUAGE_OF_SCRIPT.get(script, "und")  # ISO 639's code for "undetermined"


def _by_stop_words(sample: str, language: str) -> str | None:
    """The language whose stop words make up a fifth of the sample, and clearly outnumber those of ours."""
    own = stop_words(language)
    if not own or not _rivals(_words(sample), own):  # as for nearly all samples, before the search for names
        return None
    words = _words(_PARTICLES_OF_A_NAME.sub(r"\1", sample))
    languages_of = _languages_by_stop_word()
    evidence = {}
    for other in _rivals(words, own):
        telling = [word for word in words if word not in own and other in languages_of.get(word, ())]
        if len({*telling}) >= 3 + (len(words) > 12):
            evidence[other] = sum(1 / len(languages_of[word]) for word in telling)
    return max(evidence, key=evidence.__getitem__, default=None)


def _rivals(words: list[str], own: frozenset[str]) -> list[str]:
    ours = sum(len(word) > 1 for word in filter(own.__contains__, words))
    hits = Counter(chain.from_iterable(filter(None, map(_languages_by_stop_word().get, words))))
    enough = max(len(words) / (5 if len(words) < 200 else 8), 1.5 * ours)
    return [other for other, count in hits.items() if count >= enough]


def _words(sample: str) -> list[str]:
    """Runs of letters and digits, which is near enough to the word rule, and much quicker."""
    return sample.translate(WORD_CHARACTERS).lower().split()


@cache
def _script(letter: str) -> str:
    return unicodedata.name(unicodedata.normalize("NFKC", letter)[0], "").partition(" ")[0].partition("-")[0]


@cache
def _scripts_of(language: str) -> frozenset[str]:
    """The scripts that a language is written in, as far as we know."""
    scripts = Counter(_script(word[0]) for word in stop_words(language))
    known = {script for script, words in scripts.items() if words > scripts.total() / 5}
    known |= {script for script, main in _LANGUAGE_OF_SCRIPT.items() if main == language}
    return frozenset(known | {"CJK"} if language == "ja" else known)


@cache
def _languages_by_stop_word() -> dict[str, list[str]]:
    import stopwordsiso

    languages = defaultdict(list)
    for language in sorted(stopwordsiso.langs() - _UNSPACED):
        for word in stop_words(language):
            if len(word) > 1 and word.isalpha():
                languages[word].append(language)
    return dict(languages)
