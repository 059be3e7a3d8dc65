"""Sentence splitting, by punctuation, abbreviations and the layout of lines."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n")

# A full stop never ends a sentence after a title, and after another abbreviation only before an opener.
_TITLES = frozenset(
    """Mr Mrs Ms Messrs Dr Drs Prof Rev Fr Hon Pres Gov Sen Sens Rep Reps Gen Lt Col Maj Capt Cmdr Adm Sgt Cpl
    Pvt Det Insp Supt Atty Amb Mt Ft Mme Mlle Sra Dott Hr vs v cf viz e.g i.e z.B bzw""".split()  # noqa: SIM905
)
_ABBREVIATIONS = frozenset(
    """inc corp co cos ltd bros plc jr sr esq st ste ave blvd rd dept univ assn govt est approx ca etc al ph.d
    jan feb apr jun jul aug sep sept oct nov dec tue tues thu thur thurs fri
    ala ariz calif colo conn fla ga kan ky md mich minn neb nev okla tenn va vt wis wyo""".split()  # noqa: SIM905
)
_COMPANY_FORMS = frozenset(["Inc", "Corp", "Ltd"])
_STATES = frozenset("Ark Del Ill La Mass Miss Mo Mont Ore Pa Wash".split())  # noqa: SIM905
_BEFORE_NUMBERS = frozenset("no nos nr fig figs vol pp ch sec art eq op ext tel mar rs".split())  # noqa: SIM905
_OPENERS = frozenset(
    """The A An This That These Those There It Its He She They We I You His Her Their Our My But And Yet So
    However Meanwhile Then Now In On At As If When While After Before What Who Why How Some Many Most
    Mr Mrs Ms""".split()  # noqa: SIM905
)
_JOINERS = frozenset("a an the of to and or for with by from at that".split())  # noqa: SIM905

_CLOSERS = "\"'”’»)\\]」』）"
_STOP = re.compile(
    rf"""[.!?…](?<![.!?…].)[.!?…]*+[{_CLOSERS}]*+ (?=(?P<space>\s++) ["'“‘«(\[¿¡]*+ (?P<next>\w*+))
       | (?P<certain>[。！？｡।॥؟۔։።။។]++[{_CLOSERS}]*+)""",
    re.VERBOSE,
)
_LAST_WORD = re.compile(r"(?:\w+\.)*\w*$")
_INITIALS = re.compile(r"(?:[^\W\d]\.)*[^\W\d]")
_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_ENDS_SENTENCE = re.compile(rf"[.!?][{_CLOSERS}]*(?:\s|$)")
_WRAP_WIDTHS = range(50, 101)  # characters, at which mail and news wires break their lines


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends, without the space around it. None crosses a paragraph break."""
    ends = [stop.end() for stop in _STOP.finditer(text) if stop["certain"] or _ends_sentence(text, stop)]
    breaks = [0, *(match.end() for match in PARAGRAPH_BREAK.finditer(text)), len(text)]
    for start, end in pairwise(breaks):
        ends += [*_line_ends([*_LINE.finditer(text, start, end)]), end]
    return spans_between(text, ends)


def spans_between(text: str, ends: Iterable[int]) -> list[tuple[int, int]]:
    """The spans of the pieces that are left by cutting at `ends`, without space and without empty ones."""
    spans = []
    for start, end in pairwise(sorted({0, *ends, len(text)})):
        piece = text[start:end]
        if length := len(piece.strip()):
            first = end - len(piece.lstrip())
            spans.append((first, first + length))
    return spans


def _ends_sentence(text: str, stop: re.Match[str]) -> bool:
    before, after = text[max(0, stop.start() - 12) : stop.start()], stop["next"]
    if after in _COMPANY_FORMS:  # as in "Yahoo! Inc."
        return False
    if stop[0] == "." and (last := _LAST_WORD.search(before)) and (word := last[0]):
        if word in _TITLES or (word.isupper() and word.title() in _TITLES and len(word) > 1):
            return False
        if word.lower() in _ABBREVIATIONS or word in _STATES or _INITIALS.fullmatch(word):
            return after in _OPENERS and not text.startswith(".", stop.end("next"))
        if word.lower() in _BEFORE_NUMBERS and after[:1].isdigit():
            return False
        if word.isdigit() and len(word) < 3 and not before.removesuffix(word).rpartition("\n")[2].strip():
            return False  # the number of an item in a list
        if word.islower():
            return True  # also before a small letter, as people type in haste
    return not after.islower() or "\n" in stop["space"] or before[-1:].isspace()


def _line_ends(lines: list[re.Match[str]]) -> Iterator[int]:
    """The ends of those lines of a paragraph that stand alone, like headlines, and are not just wrapped."""
    if len(lines) < 2:
        return
    width = max(len(line[0]) for line in lines)
    is_prose = any(_ENDS_SENTENCE.search(line[0]) for line in lines)
    for line, following in pairwise(lines):
        last_word, next_word = line[0].rsplit(maxsplit=1)[-1], following[0].split(maxsplit=1)[0]
        is_full = width in _WRAP_WIDTHS and len(line[0]) + len(next_word) >= 0.8 * width
        runs_on = last_word in _JOINERS or last_word[-1] in ",;，、"
        if not (runs_on or (is_prose and (is_full or next_word.islower()))):
            yield line.end()
