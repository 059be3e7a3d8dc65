"""Index JSON Lines with bm25s, as its README shows, with Porter's stemmer: the peer of `odpkit index`.

    python benchmarks/index_peer.py INPUT OUTPUT

A line holds a `text`, or a site's `pages` of HTML, which resiliparse reads first.
"""

import sys
from pathlib import Path

import bm25s
import orjson
import Stemmer


def text_of(record):
    if "pages" not in record:
        return " ".join(record.get(field) or "" for field in ("title", "description", "text"))
    from resiliparse.extract.html2text import extract_plain_text

    text = ""
    for page in record["pages"]:
        if len(text) < 50_000:  # as odpkit does
            text += extract_plain_text(page, main_content=True) + "\n"
    return text[:50_000]


def main(source, folder):
    with Path(source).open("rb") as lines:
        texts = [text_of(orjson.loads(line)) for line in lines]
    tokens = bm25s.tokenize(texts, stopwords="en", stemmer=Stemmer.Stemmer("porter"), show_progress=False)
    retriever = bm25s.BM25()
    retriever.index(tokens, show_progress=False)
    retriever.save(folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
