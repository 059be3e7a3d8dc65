"""Every command and public function at three sizes: `python -m benchmarks.timings`.

The texts are random stretches of 2,399 real pages from 2015 (web/odp-pages-2015), on which nothing was tuned.
Each figure is a whole process, start-up included.
"""

import random
import sys
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from .harness import measure, odpkit, records, report, write_lines
from .loopback import serve

SIZES = {"Tiny": 200, "Usual": 20_000, "Ten times": 200_000}  # listings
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
    concepts kb football
    concepts kb --input corpus.jsonl --json
    concepts kb --input corpus.jsonl --json --explain
    relate kb football stadium
    features corpus.jsonl --kb kb -o vectors.npz
    features corpus.jsonl --kb kb -o vectors.svm
    train corpus.jsonl --kb kb -o model
    predict model corpus.jsonl --json
    predict model corpus.jsonl --explain
    train corpus.jsonl --labels labels.txt --kb kb -o from-labels
    evaluate corpus.jsonl --kb kb --report report.html
    experiment gm-table4 corpus.jsonl --kb kb --folds 2 --fresh
"""
SET_UP = "import classify as c, indexer as i; texts = [d.text for d in c.read_documents('corpus.jsonl')]"
FUNCTIONS = {
    "load_corpus": "c.load_corpus('corpus.jsonl')",
    "Index.match": "i.Index.open('kb').match(texts)",
    "ConceptFeatures.fit_transform": "c.ConceptFeatures('kb').fit_transform(texts)",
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


def main() -> None:
    cells = defaultdict(list)
    with serve() as web:
        for listings in SIZES.values():
            with TemporaryDirectory() as scratch:
                write_inputs(Path(scratch), listings)
                urls = [web.url(number) for number in range(listings // LISTINGS_A_SITE)]
                web.knowledge_base(f"kb{listings}", urls).rename(Path(scratch, "sites"))
                runs = {
                    line.strip(): odpkit(*line.split(), cwd=scratch) for line in COMMANDS.strip().splitlines()
                }
                for name, code in FUNCTIONS.items():
                    runs[name] = measure([sys.executable, "-c", f"{SET_UP}; {code}"], cwd=scratch)
            for name, run in runs.items():
                cells[name].append(f"{run.seconds:.1f} s, {run.peak_mb:,.0f} MB")
    report([(f"`{name}`", *figures) for name, figures in cells.items()], ("What", *SIZES))


if __name__ == "__main__":
    main()
