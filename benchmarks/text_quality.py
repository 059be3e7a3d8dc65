"""How much of a page's main text is extracted, and how little else: `python -m benchmarks.text_quality`."""

import re
from collections import Counter

import numpy as np

from indexer.html.main_text import extract_text, visible_text

from .harness import records, report


def four_grams(text: str) -> Counter:
    words = re.findall(r"\w+", text)
    return Counter(tuple(words[start : start + 4]) for start in range(max(1, len(words) - 3)))


def overlap(found: str, wanted: str) -> tuple[float, float, float]:
    """Precision, recall and F1."""
    ours, theirs = four_grams(found), four_grams(wanted)
    shared = (ours & theirs).total()
    return shared / ours.total(), shared / theirs.total(), 2 * shared / (ours.total() + theirs.total())


def main() -> None:
    from resiliparse.extract.html2text import extract_plain_text

    extractors = {
        "odpkit": lambda html: extract_text(html).text,
        "resiliparse": lambda html: extract_plain_text(html, main_content=True),
        "All visible text": lambda html: visible_text(html).text,
    }
    articles, homes, rows = list(records("web/articles")), list(records("web/odp-html-2015")), []
    for name, extract in extractors.items():
        quality = np.mean([overlap(extract(each["html"]), each["main_text"]) for each in articles], axis=0)
        kept = [overlap(extract(each["html"]), visible_text(each["html"]).text)[1] for each in homes]
        rows.append((name, *(f"{each:.3f}" for each in quality), f"{np.median(kept):.0%}, {min(kept):.0%}"))
    report(
        rows, ("Extractor", "Precision", "Recall (0.95)", "F1 (0.90)", "Home pages' text kept: median, least")
    )


if __name__ == "__main__":
    main()
