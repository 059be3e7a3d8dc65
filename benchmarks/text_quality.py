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


def prose_kept(html: str, found: str) -> float:
    """The share of a page's visible prose, its blocks of eight words or more, that is in `found`."""
    prose = [block for block in visible_text(html).blocks if len(block.split()) >= 8]
    wanted = sum(map(four_grams, prose), Counter())
    return (wanted & four_grams(found)).total() / wanted.total() if prose else 1.0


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
        kept = [prose_kept(each["html"], extract(each["html"])) for each in homes]
        rows.append((name, *(f"{each:.3f}" for each in quality), f"{np.median(kept):.0%}, {min(kept):.0%}"))
    report(
        rows,
        ("Extractor", "Precision", "Recall (0.97)", "F1 (0.93)", "Home pages' prose kept: median, least"),
    )


if __name__ == "__main__":
    main()
