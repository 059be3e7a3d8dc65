"""A small model-written knowledge base, and seeded corpora on its topics."""

import json
import random

from classify import Document
from crawler import import_catalog
from indexer import Index, build_index

TOPICS = {
    "Business/Mining": "copper gold silver mine ore smelter ounces tons drilling metal shaft nickel",
    "Business/Finance": "bank loan interest deposit money credit mortgage financial fee bond consortium",
    "Nature/Rivers": "river water slope shore stream flood land fish canoe mud delta reeds",
}
FILLER = "report week local large people early number small recent public group plan"


def knowledge_base(folder):
    rows = [json.dumps({"topic": topic, "text": words}) for topic, words in TOPICS.items()]
    (folder / "topics.jsonl").write_text("\n".join(rows))
    import_catalog(folder / "kb", folder / "topics.jsonl")
    build_index(folder / "kb", workers=1)
    return Index.open(folder / "kb")


def documents(count, seed=0, words=slice(None), several=False):
    """Each has a few of its topics' `words` among filler; with `several`, every fourth has two topics."""
    chance, made = random.Random(seed), []
    for n in range(count):
        topics = [list(TOPICS)[(n + more) % 3] for more in range(1 + (several and n % 4 == 0))]
        own = [word for topic in topics for word in chance.sample(TOPICS[topic].split()[words], 3)]
        text = f"The {' '.join(chance.sample(FILLER.split(), 4))} of {' '.join(own)}."
        made.append(Document(text, own[0], tuple(topic.split("/")[1] for topic in topics), f"{seed}-{n}"))
    return made


def write_table(path, rows):
    records = (
        {"id": each.id, "title": each.title, "text": each.text, "labels": each.labels} for each in rows
    )
    path.write_text("\n".join(map(json.dumps, records)))
    return path
