"""WordNet 3.0, read from its database files as `man 5 wndb` describes them."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from crawler import MissingExtraError

PARTS = ("noun", "verb", "adj", "adv")

# Morphy's rules of detachment, as `man 7 morphy` lists them: an ending, and what replaces it.
_ENDINGS = {
    "noun": "s: ses:s xes:x zes:z ches:ch shes:sh men:man ies:y",
    "verb": "s: ies:y es:e es: ed:e ed: ing:e ing:",
    "adj": "er: est: er:e est:e",
    "adv": "",
}


@dataclass(frozen=True)
class Synset:
    name: str  # such as bank.n.08420278: its first word, its part of speech and its offset
    words: tuple[str, ...]
    definition: str  # the gloss, less its examples
    hypernyms: tuple[int, ...]


class Lexicon:
    """One part of speech."""

    def __init__(self, folder: Path, part: str) -> None:
        self._data = (folder / f"data.{part}").read_bytes()
        self._endings = [rule.split(":") for rule in _ENDINGS[part].split()]
        self._irregular = {form: bases for form, *bases in _records(folder / f"{part}.exc")}
        self._offsets = {
            fields[0]: fields[-int(fields[2]) :] for fields in _records(folder / f"index.{part}")
        }
        self.lemma, self.senses, self.synset = cache(self._lemma), cache(self._senses), cache(self._synset)

    def _lemma(self, word: str) -> str:
        """The base form of a word in lower case, or "" if there is none.

        Of "banks" and "bank" it is the one with more senses: WordNet lists many plurals for some rare use.
        """
        regular = (word.removesuffix(end) + base for end, base in self._endings if word.endswith(end))
        forms = [word, *self._irregular.get(word, regular if len(word) > 3 and word[-2:] != "ss" else ())]
        known = [form for form in forms if form in self._offsets]
        return max(known, key=lambda form: len(self._offsets[form]), default="")

    def _senses(self, lemma: str) -> tuple[Synset, ...]:
        """The most frequent sense comes first."""
        return tuple(self.synset(int(offset)) for offset in self._offsets.get(lemma, ()))

    def _synset(self, offset: int) -> Synset:
        entry, _, gloss = self._data[offset : self._data.index(b"\n", offset)].decode().partition(" | ")
        _, _, part, count, *rest = entry.split()
        words = tuple(word.partition("(")[0] for word in rest[: 2 * int(count, 16) : 2])
        hypernyms = tuple(int(rest[at + 1]) for at, symbol in enumerate(rest) if symbol in ("@", "@i"))
        return Synset(f"{words[0]}.{part}.{offset:08}", words, gloss.partition('"')[0].strip("; "), hypernyms)


def lexicon(part: str) -> Lexicon:
    """From the folder that WNSEARCHDIR names, as for WordNet's own tools, or else from Debian's."""
    return _lexicon(Path(os.environ.get("WNSEARCHDIR") or "/usr/share/wordnet"), part)


@cache
def _lexicon(folder: Path, part: str) -> Lexicon:
    try:
        return Lexicon(folder, part)
    except FileNotFoundError as error:
        raise MissingExtraError(
            f"This feature set needs WordNet, which is not in {folder}: "
            "apt install wordnet-base, or set WNSEARCHDIR to its dict folder."
        ) from error


def _records(path: Path) -> list[list[str]]:
    """The fields of each line, less the licence, whose lines start with a space."""
    return [line.split() for line in path.read_text("utf-8").splitlines() if not line.startswith(" ")]
