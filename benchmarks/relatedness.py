"""`relate` against people's judgements: `python -m benchmarks.relatedness KB`."""

import csv
import sys
import tarfile
from itertools import combinations

import numpy as np
from scipy.stats import pearsonr, spearmanr

from indexer import Index, relate

from .harness import data_folder, report


def main(kb: str) -> None:
    with tarfile.open(data_folder() / "corpora" / "relatedness.tar.xz") as archive:
        words, texts, judged = (
            archive.extractfile(name).read().decode("latin-1").strip().splitlines()
            for name in ("wordsim353/combined.csv", "lee50/lee.cor", "lee50/similarities0-1.txt")
        )
    lee = np.loadtxt(judged)
    sets = {
        "WordSim-353": (spearmanr, [(a, b, float(score)) for a, b, score in csv.reader(words[1:])], 0.75),
        "Lee": (
            pearsonr,
            [(texts[i], texts[j], lee[i, j]) for i, j in combinations(range(len(lee)), 2)],
            0.72,
        ),
    }
    index, rows = Index.open(kb), []
    for name, (correlation, pairs, published) in sets.items():
        found = correlation([relate(index, a, b).score for a, b, _ in pairs], [score for *_, score in pairs])
        rows.append((name, len(pairs), correlation.__name__, f"{found.statistic:.3f}", published))
    report(rows, ("Set", "Pairs", "Correlation", "odpkit", "Published, with all of Wikipedia"))


if __name__ == "__main__":
    main(*sys.argv[1:])
