"""The real catalogs that `categorize` is measured on, each with a fifth held out."""

import csv
import lzma
import random
import re
from pathlib import Path
from typing import NamedTuple

from crawler import import_catalog
from indexer import Index, build_index

from .harness import data_folder, records, write_lines

LEVELS = {
    "odp-listings": (1, 2),
    "odp-pages-2015": (1, 2),
    "dmoz-german-2017": (None,),
    "yso-archaeology": (None,),
}


class Task(NamedTuple):
    """Each row is a text and its labels, which are topics or, for the thesaurus, URIs."""

    name: str
    train: list[tuple[str, list[str]]]
    test: list[tuple[str, list[str]]]

    @property
    def texts(self) -> list[str]:
        return [text for text, _ in self.test]

    def knowledge_base(self, folder: Path) -> Index:
        """Of the training rows."""
        kb = folder / self.name
        if self.name == "yso-archaeology":
            table = folder / "documents.tsv"
            table.write_text(annif_table(self.train), "utf-8")
            import_catalog(kb, thesaurus(), table, language="fi")
        else:
            rows = ({"topic": topic, "text": text} for text, (topic,) in self.train)
            import_catalog(kb, write_lines(folder / f"{self.name}.jsonl", rows))
        build_index(kb, latent=0)
        return Index.open(kb)


def load_task(name: str, validation: bool = False) -> Task:
    """With `validation`, the test rows are put aside, and a fifth of the training rows takes their place."""
    rows = _rows(name)
    random.Random(0).shuffle(rows)
    if validation:
        rows = rows[len(rows) // 5 :]
    return Task(name, rows[len(rows) // 5 :], rows[: len(rows) // 5])


def cut(topic: str, depth: int | None) -> str:
    return topic if depth is None else "/".join(topic.split("/")[: depth + 1])


def thesaurus() -> Path:
    return data_folder() / "catalogs/yso-archaeology.ttl"


def annif_table(rows: list[tuple[str, list[str]]]) -> str:
    return "".join(f"{text}\t{' '.join(f'<{uri}>' for uri in uris)}\n" for text, uris in rows)


def _rows(name: str) -> list[tuple[str, list[str]]]:
    if name == "odp-listings":
        return [(row["description"], [row["topic"]]) for row in records(f"knowledge/{name}")]
    if name == "odp-pages-2015":
        return [(row["text"], [row["topic"]]) for row in records(f"web/{name}")]
    if name == "dmoz-german-2017":
        with lzma.open(data_folder() / f"catalogs/{name}.csv.xz", "rt", encoding="utf-8") as file:
            return [(f"{row['title']}\n{row['description']}", [row["topic"]]) for row in csv.DictReader(file)]
    with lzma.open(data_folder() / f"corpora/{name}-documents.tsv.xz", "rt", encoding="utf-8") as file:
        cells = (line.rpartition("\t") for line in file)
        return [(text, re.findall("<(.+?)>", uris)) for text, _, uris in cells if "<" in uris]
