"""`odpkit import` on MediaWiki dumps: python -m benchmarks.wikipedia [speed] [parser] [quality]

speed    real wikitext, repeated under new titles to two sizes: megabytes a second, and peak memory
parser   our plain text beside mwparserfromhell's: speed, and the share of its words that we have
quality  the reference articles written as a dump, on the six tasks
"""

import argparse
import bz2
import re
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.sax.saxutils import escape

from crawler import members
from crawler.catalog.wiki.pages import Wiki, WikiPage, wiki_pages
from crawler.catalog.wiki.wikitext import ARTICLE, CATEGORY, parse_wikitext

from .harness import data_folder, odpkit, records, report

LONG, SHORT = "enwiki-shortened.xml.bz2", "ltgwiki.xml.xz"  # dumps of long articles, and of short ones
CASES = [
    (LONG, "xml", 20, []),
    (LONG, "xml", 80, []),
    (LONG, "xml", 20, ["--limit", 500]),
    (LONG, "xml.bz2", 20, []),
    (SHORT, "xml", 50, []),
]


def write_dump(path: Path, pages: Iterable[tuple[int, str, str]]) -> float:
    """Write pages, each a namespace, a title and wikitext. Return the megabytes of wikitext."""
    size = 0
    with (bz2.open if path.suffix == ".bz2" else open)(path, "wt", encoding="utf-8") as file:
        file.write('<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="en">\n')
        for namespace, title, source in pages:
            text = escape(re.sub(r"[\0-\x08\x0b-\x1f\ufffe\uffff]", " ", source))
            file.write(f"<page><title>{escape(title)}</title><ns>{namespace}</ns>")
            file.write(f"<revision><text>{text}</text></revision></page>\n")
            size += len(source.encode())
        file.write("</mediawiki>\n")
    return size / 1e6


def real_pages(name: str = LONG) -> list[WikiPage]:
    files = members(data_folder() / "catalogs" / name)
    return [page for file in files for page in wiki_pages(file, Wiki()) if page.namespace == ARTICLE]


def speed(folder: Path) -> None:
    rows = []
    for number, (name, suffix, copies, options) in enumerate(CASES):
        pages, dump = real_pages(name), folder / f"dump.{suffix}"
        size = write_dump(dump, ((ARTICLE, f"{p.title} {n}", p.source) for n in range(copies) for p in pages))
        run = odpkit("import", folder / f"kb{number}", dump, *options)
        case = " ".join([f"{size:.0f} MB in {copies * len(pages):,} pages, as .{suffix}", *map(str, options)])
        rows.append(
            (case, f"{size / run.seconds:.1f}", f"{size / run.cpu_seconds:.1f}", f"{run.peak_mb:.0f}")
        )
    report(rows, ("Wikitext", "MB a second", "MB a CPU second", "Peak MB"))
    print("Target: 10 MB a second, and flat memory.\n")


def parser(_: Path) -> None:
    import mwparserfromhell

    sources, namespaces = [page.source for page in real_pages()], Wiki().namespaces
    size = sum(len(each.encode()) for each in sources) / 1e6
    rows, words = [], []
    for name, plain in (
        ("odpkit", lambda source: parse_wikitext(source, namespaces).text),
        ("mwparserfromhell", lambda source: mwparserfromhell.parse(source).strip_code()),
    ):
        start = time.process_time()
        texts = list(map(plain, sources))
        rows.append((name, f"{size / (time.process_time() - start):.1f}"))
        words.append([Counter(re.findall(r"\w+", text)) for text in texts])
    shared = sum((ours & theirs).total() for ours, theirs in zip(*words, strict=True))
    shares = [f"{shared / sum(each.total() for each in side):.1%}" for side in words]
    report(
        [(*row, share) for row, share in zip(rows, shares, strict=True)],
        ("Parser", "MB a CPU second", "Its words that the other has"),
    )


def reference_pages() -> Iterator[tuple[int, str, str]]:
    """A wiki has one page for each title, so a name that recurs in the hierarchy gets a number."""
    titles: dict[tuple[int, str], str] = {}
    uses: Counter[tuple[int, str]] = Counter()

    def title_of(namespace: int, path: str) -> str:
        if (namespace, path) not in titles:
            name = path.rpartition("/")[2].replace("_", " ")
            uses[namespace, name.lower()] += 1
            count = uses[namespace, name.lower()]
            titles[namespace, path] = name if count == 1 else f"{name} ({count})"
        return titles[namespace, path]

    def filed(path: str) -> str:
        parent = path.rpartition("/")[0]
        name = "Main topic classifications" if parent == "Top" else title_of(CATEGORY, parent)
        return f"\n[[Category:{name}]]"

    categories = set()
    for row in records("knowledge/wikipedia-*"):
        path = row["topic"]
        yield ARTICLE, title_of(ARTICLE, path), row["text"] + filed(path)
        while (path := path.rpartition("/")[0]) != "Top" and path not in categories:
            categories.add(path)
            yield CATEGORY, f"Category:{title_of(CATEGORY, path)}", filed(path)


def quality(folder: Path) -> None:
    from .classification import hard

    write_dump(folder / "reference.xml", reference_pages())
    kb, listings = folder / "reference", data_folder() / "knowledge" / "odp-listings.jsonl.xz"
    print(odpkit("import", kb, folder / "reference.xml", listings).stdout + odpkit("index", kb).stdout)
    hard(str(kb), ("auto",))


def main() -> None:
    cases = {each.__name__: each for each in (speed, parser, quality)}
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("cases", nargs="*", default=list(cases))
    for case in arguments.parse_args().cases:
        with TemporaryDirectory() as folder:
            cases[case](Path(folder))


if __name__ == "__main__":
    main()
