"""Every command and public function at three sizes: `python -m benchmarks.timings [SIZE]...`.

The texts are random stretches of 2,399 real pages from 2015 (web/odp-pages-2015), on which nothing was tuned.
Each figure is a whole process, start-up included. "After an install" begins with empty caches, so the
first command that needs a compiled loop or the built-in directory pays for it.
"""

import os
import random
import sys
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from .harness import measure, records, report, write_lines
from .loopback import serve

SIZES = {"Tiny": 200, "Usual": 20_000, "Ten times": 200_000}  # listings
FRESH = ", after an install"
LISTINGS_A_DOCUMENT, LISTINGS_A_SITE, WORDS = 4, 20, 120
COMMANDS = """
    import kb catalog.jsonl
    import kb catalog.jsonl --replace
    index kb
    status kb
    export kb listings
    export kb concepts
    crawl sites --allow-private --delay 0
    index sites
    export sites sites
    export sites pages
    export sites warc > pages.warc.gz
    crawl archived --from pages.warc.gz
    concepts kb football
    concepts kb --input corpus.jsonl --json
    concepts kb --input corpus.jsonl --json --explain
    relate kb football stadium
    pack kb -o kb.odpkit
    concepts kb.odpkit football
    categorize football
    categorize --input corpus.jsonl --json
    categorize --input corpus.jsonl --kb kb --json
    categorize --input corpus.jsonl --kb kb --json --explain
    features corpus.jsonl --kb kb -o vectors.npz
    features corpus.jsonl --kb kb -o vectors.svm
    train corpus.jsonl --kb kb -o with-kb
    train corpus.jsonl -o model
    predict model corpus.jsonl --json
    predict model corpus.jsonl --explain
    train corpus.jsonl --labels labels.txt --kb kb -o from-labels
    evaluate corpus.jsonl --model model
    evaluate corpus.jsonl --report report.html
    experiment gm-table4 corpus.jsonl --kb kb --folds 2 --fresh
"""
SET_UP = """import classify as c, indexer as i
documents = list(c.read_documents('corpus.jsonl')); texts = [d.text for d in documents]"""
FUNCTIONS = {
    "load_corpus": "c.load_corpus('corpus.jsonl')",
    "Index.match": "i.Index.open('kb').match(texts)",
    "ConceptFeatures.fit_transform": "c.ConceptFeatures('kb').fit_transform(texts)",
    "TextClassifier.fit": "c.TextClassifier().fit(texts, [d.labels[0] for d in documents])",
    "categorize": "c.categorize(texts)",
    "Model.predict": "c.Model.load('model').predict(texts)",
    "50 × Model.predict([text])": "m = c.Model.load('model'); [m.predict([t]) for t in texts[:50]]",
}


def write_inputs(folder: Path, listings: int) -> None:
    chance = random.Random(0)
    pages = [(each["topic"], each["text"].split()) for each in records("web/odp-pages-2015")]
    branches = sorted({topic.split("/")[1] for topic, _ in pages})
    pages = [(topic, words) for topic, words in pages if len(words) > WORDS]

    def draws(count: int):
        for topic, words in chance.choices(pages, k=count):
            start = chance.randrange(len(words) - WORDS)
            yield topic, " ".join(words[start : start + WORDS])

    leaves = 1 + listings // 20_000
    rows = (
        {"topic": f"{topic}/{n % leaves}", "text": text} for n, (topic, text) in enumerate(draws(listings))
    )
    write_lines(folder / "catalog.jsonl", rows)
    documents = draws(listings // LISTINGS_A_DOCUMENT)
    write_lines(
        folder / "corpus.jsonl", ({"label": topic.split("/")[1], "text": text} for topic, text in documents)
    )
    (folder / "labels.txt").write_text("\n".join(branches if listings > 1000 else ["Business", "Computers"]))


def main(sizes: list[str]) -> None:
    cells = defaultdict(list)
    with serve() as web:
        for size in sizes:
            listings = SIZES[size.removesuffix(FRESH)]
            with TemporaryDirectory() as scratch:
                write_inputs(Path(scratch), listings)
                empty_caches = {"NUMBA_CACHE_DIR": f"{scratch}/numba", "XDG_CACHE_HOME": f"{scratch}/cache"}
                place = {"cwd": scratch, "env": os.environ | (empty_caches if FRESH in size else {})}
                urls = [web.url(number) for number in range(listings // LISTINGS_A_SITE)]
                for name in ("sites", "archived"):
                    web.knowledge_base(name, urls).rename(Path(scratch, name))
                runs = {
                    line: measure(["sh", "-c", f'exec "$0" -m odpkit {line}', sys.executable], **place)
                    for line in map(str.strip, COMMANDS.strip().splitlines())
                }
                for name, code in FUNCTIONS.items():
                    runs[name] = measure([sys.executable, "-c", f"{SET_UP}; {code}"], **place)
            for name, run in runs.items():
                cells[name].append(f"{run.seconds:.1f} s, {run.peak_mb:,.0f} MB")
    report([(f"`{name}`", *figures) for name, figures in cells.items()], ("What", *sizes))


if __name__ == "__main__":
    main(sys.argv[1:] or [f"Tiny{FRESH}", f"Usual{FRESH}", *SIZES])
