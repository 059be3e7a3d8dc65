"""Stop lists."""

from functools import cache
from importlib.resources import files

from .tokenizers import TOKENIZERS, VERSION

# Lists hold these for the sake of tokenizers that cut "haven't" in two, or that drop every letter.
_MEANINGFUL = frozenset([*"bcdfgjqrx", "haven"])


@cache
def stop_words(language: str, version: int = VERSION) -> frozenset[str]:
    """The stop list of a language: ours, or else that of the Stopwords ISO project, or else an empty one.

    That project's English list would take "computer", "research" and "web" out of a web directory.
    """
    ours = {file.name: file for file in (files("odpkit_data") / "stopwords").iterdir()}
    if file := ours.get(f"{language}.txt"):
        listed = file.read_text("utf-8").split()
    else:
        import stopwordsiso

        listed = sorted(stopwordsiso.stopwords(language))
    split = [(entry, TOKENIZERS[version].split(entry)) for entry in listed]
    stops = frozenset(
        entry if entry in words else words[0] for entry, words in split if entry in words or len(words) == 1
    )
    return stops if version == 1 else stops - _MEANINGFUL
