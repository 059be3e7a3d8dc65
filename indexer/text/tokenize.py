"""What a word is: a run of letters, marks and digits, in lower case and in Unicode's NFKC form.

Text is cut in two steps. Bytes are cut at ASCII punctuation and space into *tokens*, which is quick, and
only the distinct tokens that hold other characters are then looked at with Unicode's rules.
"""

import unicodedata
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

from crawler import InputError

MAX_WORD_LENGTH = 48

#: For `bytes.translate`: lower-cases ASCII letters, and turns all other ASCII but digits into spaces.
ASCII_FOLD = bytes(c if c > 127 else ord(chr(c).lower()) if chr(c).isalnum() else 32 for c in range(256))


class _WordCharacters(dict[int, int | None]):
    """For `str.translate`: keeps what words are made of, drops what is invisible, and blanks the rest."""

    def __missing__(self, code: int) -> int | None:
        category = unicodedata.category(chr(code))
        if category[0] in "LM" or category == "Nd":
            self[code] = code
        else:
            self[code] = None if category == "Cf" and chr(code) != "\N{ZERO WIDTH SPACE}" else ord(" ")
        return self[code]


# Line ends stay, a Turkish İ would lower to two characters, and variation selectors are invisible marks.
_WORD_CHARACTERS = _WordCharacters(
    {ord("İ"): ord("i"), ord("\n"): ord("\n")} | dict.fromkeys(range(0xFE00, 0xFE10))
)


def utf8(text: str) -> bytes:
    return text.encode("utf-8", "replace")


def normalize(tokens: str) -> str:
    """The words in these tokens, between spaces. Symbols go first, or NFKC would make "Java™" one word."""
    return (
        unicodedata.normalize("NFKC", tokens.translate(_WORD_CHARACTERS)).lower().translate(_WORD_CHARACTERS)
    )


def split_words(text: str) -> list[str]:
    """Every word of a text, in order, stop words and numbers included."""
    tokens = utf8(text).translate(ASCII_FOLD).decode()
    if tokens.isascii():
        return tokens.split()
    return " ".join([token if token.isascii() else normalize(token) for token in tokens.split()]).split()


def are_terms(words: Iterable[str], stops: frozenset[str], codes: bool) -> list[bool]:
    """Whether each word is kept. Single letters and words with digits are, only if `codes` are wanted."""
    return [
        word not in stops
        and len(word) <= MAX_WORD_LENGTH
        and (codes or (len(word) > 1 and (word.isalpha() or not any(map(str.isdigit, word)))))
        for word in words
    ]


@cache
def stop_words(language: str) -> frozenset[str]:
    """The stop list of a language: ours where we have one, or else that of the Stopwords ISO project.

    That project's English list would take "computer", "research" and "web" out of a web directory.
    """
    ours = {file.name: file for file in (files("odpkit_data") / "stopwords").iterdir()}
    if file := ours.get(f"{language}.txt"):
        listed = file.read_text("utf-8").split()
    else:
        import stopwordsiso

        listed = sorted(stopwordsiso.stopwords(language))
    if not listed:
        raise InputError(f"There is no stop list for {language!r}; give --language a code such as en or it.")
    return frozenset(words[0] for words in map(split_words, listed) if len(words) == 1)
