"""The peers of `categorize` that need an older Python. This file runs alone, in their environment.

    python category_peers.py PEER FOLDER

FOLDER holds task.json, and gets answers.json: a list of the best labels for each test text.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

BEST = 5


def with_omikuji(task):
    """Bonsai's settings, as Annif recommends, on the same TF-IDF as the SVM's."""
    import omikuji
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectorizer = TfidfVectorizer(sublinear_tf=True)
    X = vectorizer.fit_transform(text for text, _ in task["train"]).sorted_indices()
    names = sorted({label for _, labels in task["train"] for label in labels})
    with Path("train.txt").open("w") as file:
        print(*X.shape, len(names), file=file)
        for row, (_, labels) in zip(X, task["train"], strict=True):
            numbers = ",".join(str(names.index(label)) for label in labels)
            print(numbers, *(f"{i}:{x}" for i, x in zip(row.indices, row.data, strict=True)), file=file)
    settings = omikuji.Model.default_hyper_param()
    settings.cluster_k, settings.cluster_balanced, settings.max_depth = 100, False, 3
    model = omikuji.Model.train_on_data("train.txt", settings)
    rows = (zip(row.indices, row.data, strict=True) for row in vectorizer.transform(task["texts"]))
    return [[names[label] for label, _ in model.predict([*row], top_k=BEST)] for row in rows]


def with_fasttext(task):
    import fasttext

    def words(text):
        return " ".join(re.findall(r"\w+", text.lower()))

    names = sorted({label for _, labels in task["train"] for label in labels})
    with Path("train.txt").open("w", encoding="utf-8") as file:
        for text, labels in task["train"]:
            print(*(f"__label__{names.index(label)}" for label in labels), words(text), file=file)
    model = fasttext.train_supervised("train.txt", loss="hs", epoch=50, lr=0.5, thread=1, verbose=0)
    found, _ = model.predict([*map(words, task["texts"])], k=BEST)
    return [[names[int(label.removeprefix("__label__"))] for label in labels] for labels in found]


def with_annif(task, backend):
    def annif(*arguments):
        subprocess.run([Path(sys.executable).with_name("annif"), *arguments], check=True)

    bonsai = "cluster_balanced=False\ncluster_k=100\nmax_depth=3\n" * (backend == "omikuji")
    project = f"[p]\nname=p\nlanguage=fi\nbackend={backend}\nanalyzer=snowball(finnish)\nvocab=yso\n"
    Path("projects.cfg").write_text(project + bonsai)
    Path("train.tsv").write_text(task["table"], "utf-8")
    annif("load-vocab", "--force", "yso", task["thesaurus"])
    annif("train", "p", "train.tsv")

    import annif.registry
    from annif.corpus import Document
    from annif.project import Access

    project = annif.registry.AnnifRegistry("projects.cfg", "data", False).get_project("p", Access.private)
    found = project.suggest([Document(text) for text in task["texts"]]).filter(limit=BEST)
    return [[project.subjects[each.subject_id].uri for each in result] for result in found]


PEERS = {
    "Omikuji": with_omikuji,
    "fastText": with_fasttext,
    "Annif tfidf": lambda task: with_annif(task, "tfidf"),
    "Annif omikuji": lambda task: with_annif(task, "omikuji"),
}

if __name__ == "__main__":
    os.chdir(sys.argv[2])
    Path("answers.json").write_text(json.dumps(PEERS[sys.argv[1]](json.loads(Path("task.json").read_text()))))
