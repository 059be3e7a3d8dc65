"""The word rule: what a word is, in any script.

A word is a run of letters, marks and digits, in lower case and in Unicode's NFKC form. Punctuation stays
where it is part of a name, as in C++ and AT&T. Scripts that put no space between words are cut into
overlapping pairs of characters, as Lucene's CJK analyzer does, which needs no dictionary.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from itertools import pairwise

#: Names that are stop words in lower case, and so keep their capitals.
NAMES = frozenset({"IT", "US", "WHO", "Go"})
MAX_CODE_LENGTH = 12  # longer mixtures of letters and digits are serial numbers and hashes
INVISIBLE = "\N{SOFT HYPHEN}"  # stands for every character that a reader does not see

_HAN = "\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_KANA = "\u3040-\u30ff\u31f0-\u31ff"
_HANGUL = "\u1100-\u11ff\uac00-\ud7ff"  # Korean has spaces, but none before its particles
_THAI_LAO_MYANMAR_KHMER = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_UNSPACED = _HAN + _KANA + _HANGUL + _THAI_LAO_MYANMAR_KHMER
_EMOJI = "\u2600-\u26ff\u2705\u2708\u274c\u2764\u2b50\U0001f300-\U0001f3fa\U0001f400-\U0001faff"
_FLAG = "\U0001f1e6-\U0001f1ff"

# These patterns read text in which `_simplified` has blanked all else, so a letter is what remains.
_LETTER = rf"[^ '.&+\#{_UNSPACED}{_EMOJI}{_FLAG}]"
_WORD = re.compile(
    rf"""
      (?P<plain>      {_LETTER}++ (?!['.&+\#]) )
    | (?P<name>       [a-z]++\+\+ | [a-z][+\#](?![a-z]) | \.net(?!{_LETTER})   # C++, C#, A+, .NET
                    | [a-z]{{1,2}}&[a-z]{{1,2}}(?!{_LETTER})                   # AT&T, R&B
                    | [a-z]?\d++(?:\.\d++)++{_LETTER}*+ )                      # 3.5, 802.11n
    | (?P<initials>   [a-z](?:\.[a-z](?!{_LETTER}))++ )                        # U.S.A.
    | (?P<contracted> {_LETTER}++(?:'{_LETTER}++)*+ )
    | (?P<unspaced>   [{_UNSPACED}][{_UNSPACED}{INVISIBLE}]*+ )
    | (?P<emoji>      [{_EMOJI}] | [{_FLAG}]{{2}} )
    """.replace("[a-z]", "[a-zA-Z]").replace("net", "(?i:net)"),
    re.VERBOSE,
)
_CONTRACTION = re.compile(
    r"""
    (?: (?:[cdjlmnsty] | \w*qu | (?:a|da|de|ne|su|que)ll | un | quest) '(?!(?:s|d|m|t|ll|re|ve)$) )?  # l'eau
    (?P<word>.*?)
    (?P<negation>n't)? (?:'(?:s|d|m|ll|re|ve))*$
    """,
    re.VERBOSE | re.IGNORECASE,
)
_BEFORE_NOT = {"wo": "will", "ca": "can", "sha": "shall", "ai": "is"}
_is_han = re.compile(f"[{_HAN}]").match
_is_syllable_and_particle = re.compile(
    f"[{_HANGUL}](?:[은는이가을를의에도와과로만]|에서|에게|으로)"
).fullmatch
_is_emoji = re.compile(f"[{_EMOJI}{_FLAG}]").match


class CharacterMap(dict[int, str]):
    """A table for `str.translate` that asks a function about each character, once."""

    def __init__(self, function: Callable[[str], str]) -> None:
        self._function = function

    def __missing__(self, code: int) -> str:
        return self.setdefault(code, self._function(chr(code)))


def word_character(character: str) -> str:
    """The character itself if it is a letter, mark or digit; else INVISIBLE or a space."""
    category = unicodedata.category(character)
    if "\ufe00" <= character <= "\ufe0f" or (category == "Cf" and character != "\N{ZERO WIDTH SPACE}"):
        return INVISIBLE
    if category[0] in "LM" or category == "Nd":
        return "i" if character == "İ" else character  # which would become two characters in lower case
    return " "


WORD_CHARACTERS = CharacterMap(word_character)


def _simplified(character: str) -> str:
    """The usual form of a character that a word can hold, or else a space. It is always one character."""
    if character in "'’‘ʼ´＇":
        return "'"
    usual = unicodedata.normalize("NFKC", character.replace("♯", "#"))
    if usual in ("&", "+", "#", ".") or _is_emoji(usual):
        return usual
    if "₀" <= character <= "₉":  # CO₂, while a raised digit is more often a footnote
        return usual
    if " " in map(word_character, character + usual):
        return " "
    return word_character(usual if len(usual) == 1 else character)


_SIMPLIFIED = CharacterMap(_simplified)


def find_words(text: str) -> Iterator[tuple[str, int, int]]:
    """Each word of a text, with its start and end. Pairs of characters overlap."""
    for match in _WORD.finditer(text.translate(_SIMPLIFIED)):
        kind, word, (start, end) = match.lastgroup, match[0], match.span()
        if not word.isascii():
            word = unicodedata.normalize("NFKC", word.replace(INVISIBLE, ""))
        if kind == "unspaced":
            yield from _pairs(word, start, end)
        elif kind == "contracted" and "'" in word:
            yield from ((each, start, end) for each in _uncontracted(word))
        elif word:
            yield _lowered(word.replace(".", "") if kind == "initials" else word), start, end


def is_term(word: str) -> bool:
    """Numbers are no terms, nor are long mixtures of letters and digits."""
    if word.isalpha() or not any(map(str.isdigit, word)):
        return True
    return len(word) <= MAX_CODE_LENGTH and any(map(str.isalpha, word))


def _lowered(word: str) -> str:
    return word if word in NAMES else word.lower()


def _uncontracted(contraction: str) -> list[str]:
    """Gives "will not" for "won't", "cat" for "cat's", "eau" for "l'eau" and "obrien" for "O'Brien"."""
    parts = _CONTRACTION.match(contraction)
    assert parts
    word = _lowered(parts["word"].replace("'", ""))
    found = [_BEFORE_NOT.get(word, word), "not"] if parts["negation"] else [word]
    return [each for each in found if each]


def _pairs(run: str, start: int, end: int) -> Iterator[tuple[str, int, int]]:
    """Every two neighbours in a run, each with its marks.

    A Chinese character is also a word by itself, and so is a Korean syllable that only a particle follows.
    """
    edges = [at for at, each in enumerate(run) if not at or unicodedata.category(each)[0] != "M"] + [len(run)]
    exact = len(run) == end - start  # or else normalizing has moved the characters
    for number, (first, second) in enumerate(pairwise(edges)):
        lasts = edges[number + 2 : number + 3]
        if _is_han(run, first) or (not first and (len(edges) == 2 or _is_syllable_and_particle(run))):
            lasts.insert(0, second)
        for last in lasts:
            yield (run[first:last], start + first, start + last) if exact else (run[first:last], start, end)


def _unaccented(character: str) -> str:
    if plain := _LIGATURES_AND_STROKES.get(character):
        return plain
    if unicodedata.combining(character) and character < "\u0700":  # Latin accents; Hebrew and Arabic vowels
        return ""
    base = unicodedata.normalize("NFD", character)[0]
    return base if unicodedata.name(base, "").startswith(("LATIN", "GREEK")) else character


_LIGATURES_AND_STROKES = dict(zip("ßæœþðđøłıё", ["ss", "ae", "oe", "th", *"ddoliе"], strict=True))
_UNACCENTED = CharacterMap(_unaccented)


def fold_accents(word: str) -> str:
    """A word as it is typed on a keyboard without accents: "cafe" for "café", "strasse" for "straße"."""
    return word if word.isascii() else word.translate(_UNACCENTED) or word
