"""Feature vectors as files, for scripts outside odpkit."""

import os
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from scipy import sparse

from crawler import InputError, StorageError, replacing

from ..corpora.corpus import Corpus, Document, label_matrix, label_names
from .featurizer import Featurizer, KnowledgeBase
from .settings import FeatureSettings

FORMAT_VERSION = 1


def write_features(
    corpus: Corpus,
    output: str | os.PathLike[str],
    kb: KnowledgeBase = None,
    features: str | None = None,
    like: str | os.PathLike[str] | None = None,
    **options: Any,
) -> list[Path]:
    """Write the vectors of a corpus as .npz or, under any other suffix, as SVM-light, and return the files.

    The feature space is learned from the training documents, or is that of the earlier output `like`.
    Test documents go to NAME.test.SUFFIX. OUTPUT.names lists the columns, OUTPUT.labels the labels, and
    OUTPUT.space is what `like` reads.
    """
    path = Path(output)
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}; make it, or choose another output.")
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a plain file; name one for the output.")
    if like is None:
        labels = label_names(corpus.train)
        settings = FeatureSettings.of(**{"contexts": corpus.contexts, **options})
        Y = label_matrix(corpus.train, labels)
        featurizer, vectors = Featurizer.fit(features or "auto", kb, settings, corpus.train, Y)
    elif features or options:
        raise InputError("--like takes every feature option from its file; leave the others out.")
    else:
        labels, featurizer = _read_space(Path(like), kb)
        vectors = featurizer.transform(corpus.train)
    labels += sorted(set(label_names(corpus.documents)) - set(labels))  # known labels keep their numbers

    names = featurizer.space.names
    parts = {path: (corpus.train, vectors)}
    if corpus.test:
        parts[path.with_suffix(f".test{path.suffix}")] = corpus.test, featurizer.transform(corpus.test)
    record = {"format": FORMAT_VERSION, "labels": labels, "features": featurizer.to_json()}
    beside = {"names": _lines(names), "labels": _lines(labels), "space": orjson.dumps(record)}
    with replacing(path.parent) as scratch:
        for file, (documents, X) in parts.items():
            if path.suffix.lower() == ".npz":
                _write_npz(scratch / file.name, X, documents, names, labels)
            else:
                _write_svmlight(scratch / file.name, X, documents, labels)
        for suffix, content in beside.items():
            (scratch / f"{path.name}.{suffix}").write_bytes(content)
    return [*parts, *(Path(f"{path}.{suffix}") for suffix in beside)]


def _read_space(output: Path, kb: KnowledgeBase) -> tuple[list[str], Featurizer]:
    path = output if output.suffix == ".space" else Path(f"{output}.space")
    try:
        record = orjson.loads(path.read_bytes())
        if record["format"] > FORMAT_VERSION:
            raise StorageError(f"{path} is from a newer odpkit; upgrade odpkit.")
        return record["labels"], Featurizer.from_json(record["features"], kb)
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        raise StorageError(
            f"{path} is missing or damaged; give --like an output of `odpkit features`."
        ) from None


def _write_npz(
    path: Path, X: sparse.csr_array, documents: Sequence[Document], names: list[str], labels: list[str]
) -> None:
    """What `scipy.sparse.save_npz` writes, and more. Only the padded strings are worth compressing."""
    with path.open("wb") as file:
        sparse.save_npz(file, sparse.csr_matrix(X), compressed=False)
    more = {
        "labels": label_matrix(documents, labels),
        "label_names": np.array(labels, str),
        "feature_names": np.array(names, str),
        "ids": np.array([each.id for each in documents], str),
    }
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, array in more.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array)


def _write_svmlight(
    path: Path, X: sparse.csr_array, documents: Sequence[Document], labels: list[str]
) -> None:
    """Labels and columns count from 1. A document with no label has label 0."""
    number = {label: str(j) for j, label in enumerate(labels, start=1)}
    with path.open("wb") as file:
        for row, document in enumerate(documents):
            entries = slice(X.indptr[row], X.indptr[row + 1])
            columns, values = _numbers(X.indices[entries] + 1), _numbers(X.data[entries])
            target = ",".join(sorted((number[label] for label in document.labels), key=int)) or "0"
            pairs = map(b":".join, zip(columns, values, strict=True))
            file.write(b" ".join([target.encode(), *pairs]) + b"\n")


def _numbers(array: np.ndarray[Any, Any]) -> list[bytes]:
    """The shortest text of each number, many times faster than formatting them one by one."""
    return orjson.dumps(array, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1].split(b",") if len(array) else []


def _lines(names: Sequence[str]) -> bytes:
    return "".join(" ".join(name.splitlines()) + "\n" for name in names).encode()
