"""How long the explorer takes to answer, over HTTP: `python -m benchmarks.explorer KB`."""

import json
import re
import subprocess
import sys
import time
from http.client import HTTPConnection

import numpy as np

from classify import load_corpus, sentence_spans

from .harness import data_folder, report

CALLS = {
    "annotate": lambda text: {"text": text},
    "concepts": lambda text: {"texts": [text]},
    "relate": lambda text: {"pairs": [[text, "copper mining"]]},
}


def main(kb: str) -> None:
    stories = load_corpus(data_folder() / "corpora" / "reuters21578.tar.xz").test
    texts = [each.text[start:end] for each in stories for start, end in sentence_spans(each.text)][:3000]
    command, rows = [sys.executable, "-m", "odpkit", "serve", kb, "--port", "0"], []
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            connection = HTTPConnection(re.search(r"//(\S+)/", server.stderr.readline())[1])
            for call, body in CALLS.items():
                times = []
                for text in texts:
                    start = time.perf_counter()
                    connection.request("POST", f"/api/{call}", json.dumps(body(text)))
                    assert "error" not in json.load(connection.getresponse())
                    times.append(1000 * (time.perf_counter() - start))
                rows.append((f"`{call}`", *(f"{each:.1f}" for each in np.percentile(times, [50, 99, 100]))))
        finally:
            server.terminate()
    report(rows, ("One sentence, ms (target: 20)", "Median", "99th percentile", "Slowest"))


if __name__ == "__main__":
    main(*sys.argv[1:])
