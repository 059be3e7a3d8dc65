"""How well `categorize` files held-out texts, beside its peers.

    python -m benchmarks.categories [TASK]... [--peers PYTHON] [--builtin] [--mpnet] [--encoder NAME]

PYTHON is an interpreter that has `annif[omikuji,fasttext]` and NLTK's punkt_tab. --builtin measures the
built-in directory, which has seen none of the rows, and --mpnet its peer, which needs sentence-transformers.
"""

import argparse
import json
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from classify import Categorizer

from .category_tasks import LEVELS, Task, annif_table, cut, load_task, thesaurus
from .harness import measure, report

BEST = 5
HEADERS = "Catalog", "Level", "Method", "First is right", "nDCG@5", "Calibration error", "CPU s"


def scored(task: Task, depth: int | None, answers: list[list[str]], scores=None) -> list[str]:
    truths = [{cut(label, depth) for label in labels} for _, labels in task.test]
    gains, discounts = np.zeros((len(truths), BEST)), 1 / np.log2(2 + np.arange(BEST))
    for row, (answer, truth) in enumerate(zip(answers, truths, strict=True)):
        gains[row, : len(answer)] = [label in truth for label in answer]
    ndcg = gains @ discounts / [discounts[: len(truth)].sum() for truth in truths]
    error = "" if scores is None else f"{calibration_error(*scores):.3f}"
    return [f"{gains[:, 0].mean():.3f}", f"{ndcg.mean():.3f}", error]


def calibration_error(scores: np.ndarray, right: np.ndarray) -> float:
    """The mean gap between score and accuracy, over ten bins of equal width."""
    return np.abs(np.bincount((scores * 9.999).astype(int), scores - right)).sum() / len(scores)


def ours(task: Task, categorizer: Categorizer, depth: int | None) -> list[str]:
    found = categorizer.rank(task.texts, depth=depth, k=BEST, min_score=0)
    answers = [[each.get("identifier", each["topic"]) for each in answer] for answer in found]
    topic_of = {uri: topic for topic, uri in categorizer.index.identifiers.items()}
    firsts = [
        (
            first["score"],
            any(f"{topic_of.get(label, label)}/".startswith(f"{first['topic']}/") for label in labels),
        )
        for answer, (_, labels) in zip(found, task.test, strict=True)
        for first in answer[:1]
    ]
    return scored(task, depth, answers, np.array(firsts).T)


def linear_svc(task: Task, depth: int | None) -> list[list[str]]:
    texts, labels = zip(
        *((text, cut(label, depth)) for text, labels in task.train for label in labels), strict=True
    )
    vectorizer = TfidfVectorizer(sublinear_tf=True)
    model = LinearSVC(random_state=0).fit(vectorizer.fit_transform(texts), labels)
    return model.classes_[
        np.argsort(-model.decision_function(vectorizer.transform(task.texts)))[:, :BEST]
    ].tolist()


def other_peer(python: str, peer: str, task: Task, depth: int | None) -> tuple[list[list[str]], float]:
    train = [(text, [cut(label, depth) for label in labels]) for text, labels in task.train]
    given = {"train": train, "texts": task.texts, "table": annif_table(train), "thesaurus": str(thesaurus())}
    with TemporaryDirectory() as folder:
        Path(folder, "task.json").write_text(json.dumps(given))
        run = measure([python, Path(__file__).with_name("category_peers.py"), peer, folder])
        return json.loads(Path(folder, "answers.json").read_text()), run.cpu_seconds


def matching_names(task: Task, choices: list[list[str]]) -> list[list[list[str]]]:
    """For each list of topics, each text's best ones by all-mpnet-base-v2's cosine with their names."""
    from sentence_transformers import SentenceTransformer

    encode = partial(
        SentenceTransformer("sentence-transformers/all-mpnet-base-v2").encode, normalize_embeddings=True
    )
    vectors, answers = encode(task.texts, batch_size=8), []
    for topics in choices:
        names = encode([topic.removeprefix("Top/").replace("_", " ") for topic in topics])
        answers.append(np.array(topics)[np.argsort(-vectors @ names.T)[:, :BEST]].tolist())
    return answers


def timed(function, *arguments):
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def learned_rows(task: Task, options: argparse.Namespace):
    with TemporaryDirectory() as folder:
        categorizer, learning = timed(Categorizer, task.knowledge_base(Path(folder)), options.encoder)
        for depth in LEVELS[task.name]:
            cells, seconds = timed(ours, task, categorizer, depth)
            yield depth, "odpkit", cells, learning + seconds
            answers, seconds = timed(linear_svc, task, depth)
            yield depth, "TF-IDF, LinearSVC", scored(task, depth, answers), seconds
            peers = (
                ["Annif tfidf", "Annif omikuji"] if task.name.startswith("yso") else ["Omikuji", "fastText"]
            )
            for peer in peers if options.peers else ():
                answers, seconds = other_peer(options.peers, peer, task, depth)
                yield depth, peer, scored(task, depth, answers), seconds


def builtin_rows(task: Task, options: argparse.Namespace):
    """A catalog may have only some of the built-in branches, so each method is also told which."""
    categorizer = Categorizer(encoder=options.encoder)
    yield 1, "odpkit, all built-in branches", *timed(ours, task, categorizer, 1)
    offered = sorted({cut(topic, 1) for _, (topic,) in task.train})
    found, seconds = timed(lambda: categorizer.rank(task.texts, depth=1, k=99, min_score=0))
    answers = [[each["topic"] for each in answer if each["topic"] in offered][:BEST] for answer in found]
    yield 1, "odpkit, the catalog's branches", scored(task, 1, answers), seconds
    if options.mpnet:
        branches = [concept for concept in categorizer.index.concepts if concept.count("/") == 1]
        (of_all, of_offered), seconds = timed(matching_names, task, [branches, offered])
        yield 1, "mpnet, all built-in branches", scored(task, 1, of_all), seconds
        yield 1, "mpnet, the catalog's branches", scored(task, 1, of_offered), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", choices=LEVELS)
    parser.add_argument("--peers")
    parser.add_argument("--encoder")
    parser.add_argument("--builtin", action="store_true")
    parser.add_argument("--mpnet", action="store_true")
    parser.add_argument("--validation", action="store_true", help="Leave the test rows unseen.")
    parser.add_argument("--texts", type=int, help="Use only so many of the held-out texts.")
    options = parser.parse_args()
    for name in options.tasks or [name for name in LEVELS if name.startswith("odp") or not options.builtin]:
        task = load_task(name, options.validation)
        rows = (builtin_rows if options.builtin else learned_rows)(
            task._replace(test=task.test[: options.texts]), options
        )
        report(
            (
                [name, depth or "all", method, *cells, f"{seconds:.0f}"]
                for depth, method, cells, seconds in rows
            ),
            HEADERS,
        )


if __name__ == "__main__":
    main()
