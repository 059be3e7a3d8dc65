"""Fits the table in classify/categories/model/priors.py: `python -m benchmarks.category_priors`.

Small directories of each kind are made from the training rows of the real catalogs, and are tried on their
validation rows. No test row is read. The built-in directory is also tried on queries of a few words.
"""

import csv
from collections import defaultdict
from functools import cache
from pathlib import Path
from random import Random

import numpy as np

from classify import load_encoder
from classify.categories.model.calibration import Trial, fit_coefficients
from classify.categories.model.embeddings import embeddings_for
from classify.categories.model.evidence import Profiles
from classify.categories.model.examples import Examples, read_examples
from classify.categories.model.learning import Learner
from classify.categories.model.priors import EMBEDDINGS
from classify.categories.model.tree import ROOT
from indexer import Index

from .category_tasks import cut, load_task

TEXTS = {"odp-listings": 600, "odp-pages-2015": 300}  # for each trial
QUERIES = Path(__file__).with_name("labels") / "queries.csv"  # model-written; the catalogs have none so short
PULL = 10
WITH_LISTINGS_ONLY = "leaf size", "path doubt", "path margin", "margin", "rest margin"


class CachedEncoder:
    def __init__(self, name: str) -> None:
        encoder = load_encoder(name)
        self._vector = cache(lambda text: encoder.encode([text])[0])

    def encode(self, texts: list[str]) -> list[np.ndarray]:
        return [*map(self._vector, texts)]


def directories(builtin: Index, step: int):
    """The kind and examples of each directory, and the rows to try it on."""
    tree, texts, filing = read_examples(builtin, is_builtin=True)
    own = Examples.of([(tree.topic(leaf), texts[row]) for row, leaf in zip(*filing, strict=True)][::step])
    with QUERIES.open() as file:
        yield "builtin", own, [(row["topic"], row["text"]) for row in csv.DictReader(file)] * 4
    for name, size in TEXTS.items():
        task = load_task(name, validation=True)
        rows = [(topic, text) for text, (topic,) in task.test]
        yield "builtin", own, rows[:size]
        for depth, most in (1, None), (2, 20), (2, 200):
            filed = defaultdict(list)
            for text, (topic,) in task.train:
                filed[cut(topic, depth)].append(text[:600])
            topics = Random(0).sample(sorted(filed), min(len(filed), most or len(filed)))
            tried = [row for row in rows if cut(row[0], depth) in topics][:size]
            names = [(topic, topic.rpartition("/")[2].replace("_", " ")) for topic in topics]
            yield "names", Examples.of(names), tried
            if most != 200:
                yield "texts", Examples.of((topic, " ".join(filed[topic][:10])) for topic in topics), tried
            yield (
                "listings",
                Examples.of((topic, text) for topic in topics for text in filed[topic][:4]),
                tried,
            )


def trial(profiles: Profiles, embeddings, rows) -> Trial:
    """Any topic at or below a text's own is right. If the directory lacks that, an ancestor stands for it."""
    tree = profiles.tree
    number = {path.lower(): node for node, path in enumerate(tree.paths)}

    def node(topic: str) -> int:
        return number[topic] if topic in number else node(topic.rpartition("/")[0])

    rows = [(found, text) for topic, text in rows if (found := node(topic.lower())) != ROOT]
    truths = np.array([found for found, _ in rows])
    evidence = profiles.evidence([text for _, text in rows], embeddings)
    shortlist = evidence.shortlist
    wanted = truths[shortlist.texts]
    right = (wanted <= shortlist.nodes) & (shortlist.nodes < tree.ends[wanted]) & evidence.possible
    missed = np.flatnonzero(np.bincount(shortlist.texts, right) == 0)
    right[shortlist.entries_for(missed, truths[missed], tree)] = True
    return Trial(evidence, right, np.ones(len(rows)))


def without(trial: Trial, unwanted: tuple[str, ...]) -> Trial:
    signals = {name: each for name, each in trial.evidence.signals.items() if not name.startswith(unwanted)}
    return trial._replace(evidence=trial.evidence._replace(signals=signals))


def gather(encoder) -> dict[str, list[Trial]]:
    """An encoder is slow, so it gets a quarter of the built-in directory's topics."""
    builtin, trials = Index.open("builtin"), defaultdict(list)
    embeddings = embeddings_for(builtin, encoder)
    for kind, examples, rows in directories(builtin, step=1 if encoder is None else 4):
        profiles = Learner.of(examples, builtin.analyzer, builtin, embeddings, kind).profiles()
        trials[kind].append(trial(profiles, embeddings, rows))
    trials["texts"] += trials["builtin"]
    return trials


def table(plain: dict[str, list[Trial]], encoded: dict[str, list[Trial]]) -> str:
    """The catalogs have next to no places, so that signal is not fitted."""
    columns = {}
    for kind in "names", "texts", "listings", "builtin":
        for present, suffix in EMBEDDINGS.items():
            if kind == "builtin" and "latent" not in present:
                continue
            trials = encoded if "encoder" in present else plain
            unwanted = (
                "place",
                *{"latent", "encoder"} - {*present},
                *WITH_LISTINGS_ONLY * (kind != "listings"),
            )
            columns[kind[0] + suffix] = fit_coefficients(
                [without(each, unwanted) for each in trials[kind]], {}, PULL
            )
    rows = {"signal": [*columns]}
    rows |= {
        signal: [f"{each.get(signal, 0):z.1f}" for each in columns.values()] for signal in columns["l+ke"]
    }
    return "\n".join(f"{name:18}" + "".join(f"{cell:>6}" for cell in cells) for name, cells in rows.items())


if __name__ == "__main__":
    print(table(gather(None), gather(CachedEncoder("Xenova/all-MiniLM-L6-v2"))))
