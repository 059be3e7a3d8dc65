"""The options of every command that reads documents."""

from collections.abc import Collection
from dataclasses import dataclass

from crawler import InputError, TableSettings, option


@dataclass(frozen=True)
class CorpusSettings(TableSettings):
    text_column: tuple[str, ...] = option(
        (), "The column that holds the text; repeat it to join several.  [default: text]", metavar="NAME"
    )
    label_column: str | None = option(
        None, "The column of labels.  [default: label or labels]", metavar="NAME"
    )
    label_separator: str | None = option(
        None,
        "What stands between the labels of one cell, or `none` if each cell is one label.",
        metavar="TEXT",
    )
    title_column: str | None = option(None, "The column of titles.  [default: title]", metavar="NAME")
    id_column: str | None = option(None, "The column of ids.  [default: id]", metavar="NAME")
    label_set: str | None = option(
        None,
        "The paper's labels. Reuters-21578: 90 or 10. Original OHSUMED: 10A to 10E. "
        "RCV1: topic-16, industry-16, topic-10A to industry-10E, topics, industries or countries.",
        metavar="NAME",
    )
    mesh_tree: str | None = option(
        None, "Original OHSUMED: a MeSH tree file, so that a label covers its descendants.", metavar="FILE"
    )
    without_abstracts: bool = option(False, "Original OHSUMED: take the references that have only a title.")
    qrels: tuple[str, ...] = option((), "RCV1: a file of corrected (v2) labels.", metavar="FILE")


def choose_set(typed: str | None, names: Collection[str], corpus: str) -> str:
    """The label set that the user means, or the first if they gave none."""
    for name in names:
        if typed is None or name.lower() == str(typed).lower():
            return name
    raise InputError(f"{corpus} has no label set {typed!r}; choose from {', '.join(names)}.")
