"""The speed of feature generation, training, prediction and start-up, as whole commands.

python -m benchmarks.classify_speed KB
"""

import sys
import tempfile
from pathlib import Path

import orjson

from classify import load_corpus

from .harness import data_folder, odpkit, report

SENTENCE = "Cominco's share of production was 43,000 short tons of copper."


def main(kb: str) -> None:
    reuters = data_folder() / "corpora" / "reuters21578.tar.xz"
    documents = load_corpus(reuters).documents
    words = sum(len(f"{each.title} {each.text}".split()) for each in documents)
    with tempfile.TemporaryDirectory() as scratch:
        vectors, model, texts = (Path(scratch, name) for name in ("paper.npz", "model", "texts.jsonl"))
        texts.write_bytes(b"\n".join(orjson.dumps({"title": d.title, "text": d.text}) for d in documents))
        paper = ("features", reuters, "--kb", kb, "--features", "paper", "-o", vectors)
        features = min(odpkit(*paper).seconds for _ in range(2))  # the first run may compile
        train = odpkit("train", reuters, "--kb", kb, "-o", model).seconds
        predict = odpkit("predict", model, texts, "--json").seconds
    concepts = min(odpkit("concepts", kb, SENTENCE).seconds for _ in range(5))
    start = min(odpkit("--help").seconds for _ in range(5))
    report(
        [
            (f"`features --features paper`, ModApte ({words:,} words)", f"{features:.1f} s", "under 10 s"),
            ("`train`, auto, ModApte's 90 labels", f"{train:.1f} s", ""),
            ("`predict`, auto, all of ModApte", f"{words / predict:,.0f} words/s", "100,000 words/s"),
            ("`concepts`, one sentence", f"{concepts:.2f} s", "under 1 s"),
            ("`--help`", f"{start:.2f} s", "under 0.2 s"),
        ]
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
