"""Labels as people write them: lists in a cell, separators, and several spellings of one label."""

import ast
import json
import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from crawler import InputError

from .corpus import Corpus, as_labels

log = logging.getLogger(__name__)

INDICATOR_ADVICE = "the labels are rows of flags, such as [0, 1, 0]; give each document's labels by name."
_MAX_LIST_LENGTH = 100_000
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ITEM = re.compile(rf"{_QUOTED}|-?\d+(?:\.\d*)?|\b(?:True|False)\b")
_NUMPY_SCALAR = re.compile(rf"np\.\w+\(({_ITEM.pattern})\)")
_LIST = re.compile(r"\[(.*)\]|c?\((.*)\)|\{(.*)\}|array\(\[(.*)\].*\)", re.DOTALL)
_SEMICOLON = re.compile(r"&#?\w+;|(;)")  # the one that ends `&amp;` separates nothing
_FLAGS = {"0", "1", "0.0", "1.0", "true", "false"}


def cell_labels(cell: str, separator: str | None, plural: bool) -> tuple[str, ...]:
    """The labels that one cell surely holds: a list, or names between separators.

    Unless a separator is given, only a `plural` column is split here; see `with_separators_settled`.
    """
    names = list_items(cell)
    if names is None and separator:
        names = [cell] if separator.lower() == "none" else _parts(cell, separator)
    elif names is None:
        names = _parts(cell, "|" if "|" in cell else ";") if plural else [cell]
    return tuple(dict.fromkeys(filter(None, map(str.strip, names))))


def list_items(cell: str) -> list[str] | None:
    """The items of a list as JSON, Python, NumPy, R or PostgreSQL write it, or None if it is no list."""
    if len(cell) > _MAX_LIST_LENGTH or not (found := _LIST.fullmatch(cell)):
        return None
    with suppress(ValueError, RecursionError):
        if isinstance(items := json.loads(cell), list):
            return [item if isinstance(item, str) else "".join(as_labels([item])) for item in items]
    inside = _NUMPY_SCALAR.sub(r"\1", found[found.lastindex or 0])
    if re.fullmatch(r"(?:[\s,]|None|nan)*", _ITEM.sub("", inside)) and not re.fullmatch(r"\(\d+\)", cell):
        with suppress(ValueError, SyntaxError):
            return [str(ast.literal_eval(item)) for item in _ITEM.findall(inside)]
    bare = cell[0] in "[{" and "," in inside and not re.search(r"""[\[\]{}"]""", inside)
    return inside.split(",") if bare else None


def is_indicator(items: Sequence[object]) -> bool:
    """Whether a list is a row of flags, one for each label. A list of label numbers repeats none."""
    flags = {str(item).lower() for item in items}
    return flags <= _FLAGS and len(flags) < len(items)


def check_no_indicators(corpus: Corpus) -> None:
    """Rows of two flags, `[0, 1]` or `[1, 0]`, are known by giving every document the same two labels."""
    kinds = {frozenset(each.labels) for each in corpus.documents if each.labels}
    if len(kinds) == 1 and len(labels := kinds.pop()) == 2 and set(map(str.lower, labels)) <= _FLAGS:
        raise InputError(f"{corpus.name}: {INDICATOR_ADVICE}")


def with_separators_settled(corpus: Corpus) -> Corpus:
    """Decide from a whole table whether a cell such as `Home|Garden` is one label or two.

    It is two if, for some such cell, two parts also stand alone. It is one if no part of any such cell
    occurs in another. Anything between is an error. A comma is text unless its parts stand alone.
    """
    documents = corpus.documents
    if any(len(each.labels) > 1 for each in documents):
        return corpus  # the table has shown how it writes several labels
    cells = dict.fromkeys(label for each in documents for label in each.labels)
    for separator in "|;,":
        joined = {cell: parts for cell in cells if len(parts := _parts(cell, separator)) > 1}
        uses = Counter(part for cell in cells for part in set(_parts(cell, separator)))
        sure = [cell for cell, parts in joined.items() if len(cells.keys() & parts) > 1]
        shared = [cell for cell, parts in joined.items() if any(uses[part] > 1 for part in parts)]
        if sure and separator != ",":
            log.info("%s: reading %r as several labels (see --label-separator).", corpus.name, sure[0])
            return _relabelled(corpus, lambda label: joined.get(label, [label]))  # noqa: B023
        if doubtful := sure if separator == "," else shared:
            raise InputError(
                f"{corpus.name}: {doubtful[0]!r} may be one label or several; "
                f"give --label-separator '{separator}' to split it, or --label-separator none."
            )
        if joined and separator != ",":
            log.info("%s: reading %r as one label (see --label-separator).", corpus.name, min(joined))
    return corpus


def with_known_labels(corpus: Corpus, known: Collection[str]) -> Corpus:
    """Split the cells that join `known` labels, as the table that those labels came from was split."""

    def names(label: str) -> list[str]:
        splits = ([label], _parts(label, "|"), _parts(label, ";"))
        return next((parts for parts in splits if any(part in known for part in parts)), [label])

    return _relabelled(corpus, names)


def _parts(cell: str, separator: str) -> list[str]:
    if separator == ";":
        cell, separator = _SEMICOLON.sub(lambda found: "\0" if found[1] else found[0], cell), "\0"
    return list(filter(None, map(str.strip, cell.split(separator))))


def _relabelled(corpus: Corpus, names: Callable[[str], Iterable[str]]) -> Corpus:
    train, test = (
        [
            replace(each, labels=tuple(dict.fromkeys(new for old in each.labels for new in names(old))))
            for each in side
        ]
        for side in (corpus.train, corpus.test)
    )
    return replace(corpus, train=train, test=test)


def with_one_spelling(corpus: Corpus) -> Corpus:
    """Take `Sport`, `sport` and `sport.`, or `1` and `1.0`, for the one that training uses most."""
    ranked = [
        Counter(label for each in side for label in each.labels) for side in (corpus.train, corpus.test)
    ]
    usual: dict[str, str] = {}
    spelling = {
        label: usual.setdefault(_key(label), label) for side in ranked for label, _ in side.most_common()
    }
    changed = [f"{typed!r} as {label!r}" for typed, label in spelling.items() if typed != label]
    if not changed:
        return corpus
    log.warning(
        "%s: reading the label %s%s.", corpus.name, ", ".join(changed[:5]), ", and so on" * (len(changed) > 5)
    )
    return _relabelled(corpus, lambda label: [spelling[label]])


def _key(label: str) -> str:
    if len(label) == 1:
        return label  # the letters A and a may well be two classes
    key = " ".join(unicodedata.normalize("NFKC", label).casefold().split())
    return key.removesuffix(".0") if re.fullmatch(r"-?\d+\.0", key) else key.removesuffix(".")
