"""Feature vectors as files, for scripts outside odpkit."""

import hashlib
import os
import re
import zipfile
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from scipy import sparse

from crawler import BUILTIN, InputError, StorageError, check_output, output_files

from ..corpora.corpus import Document, label_matrix, label_names
from ..corpora.labels import with_known_labels
from ..corpora.loading import as_corpus
from .encoders import EncoderLike
from .featurizer import Featurizer
from .knowledge import KnowledgeBase
from .registry import checked_settings

FORMAT_VERSION = 2
# How an .npz file of vectors, an SVM-light file and a list of features' names begin.
_FIRST_BYTES = re.compile(rb"(?s:PK\x03\x04.{26}indices\.npy)|[\d,]+( \d+:|\n)|[a-z]+:\S")


def write_features(
    corpus: Any,
    output: str | os.PathLike[str],
    kb: KnowledgeBase = BUILTIN,
    features: str | None = None,
    like: str | os.PathLike[str] | None = None,
    inputs: Iterable[object] = (),
    encoder: EncoderLike | None = None,
    **options: Any,
) -> list[Path]:
    """Write the vectors of a corpus as .npz or, under any other suffix, as SVM-light, and return the files.

    `corpus` is anything that `as_corpus` takes.
    The feature space is learned from the training documents, or is that of the earlier output `like`.
    Test documents go to NAME.test.SUFFIX. OUTPUT.names lists the columns, OUTPUT.labels the labels, and
    OUTPUT.space is what `like` reads. They replace only an earlier output, and none of the files `inputs`.
    """
    path, inputs, corpus = Path(output), [*inputs, corpus], as_corpus(corpus)
    files = [path, *[_test_file(path)] * bool(corpus.test)]
    files += [Path(f"{path}.{suffix}") for suffix in ("names", "labels", "space")]
    ours, inputs = partial(_written_with, files[-1]), [*inputs, like and _space_file(Path(like))]
    for file in files:
        check_output(file, ours, inputs)
    if like is None:
        labels = label_names(corpus.train)
        settings = checked_settings([features or "auto"], kb, encoder, options, corpus.contexts)
        Y = label_matrix(corpus.train, labels)
        featurizer, vectors = Featurizer.fit(features or "auto", kb, settings, corpus.train, Y, encoder)
        vectors.sort_indices()
    elif features or options:
        raise InputError("--like takes every feature option from its file; leave the others out.")
    else:
        labels, featurizer = _read_space(Path(like), kb, encoder)
        corpus = with_known_labels(corpus, set(labels))
        vectors = featurizer.transform(corpus.train)
    labels += sorted(set(label_names(corpus.documents)) - set(labels))  # known labels keep their numbers

    names = featurizer.space.names
    with output_files(files, ours, inputs) as (*matrices, names_file, labels_file, space_file):
        for file, documents in zip(matrices, (corpus.train, corpus.test), strict=False):
            X = vectors if documents is corpus.train else featurizer.transform(documents)
            if path.suffix.lower() == ".npz":
                _write_npz(file, X, documents, names, labels)
            else:
                _write_svmlight(file, X, documents, labels)
        names_file.write_bytes(_lines(names))
        labels_file.write_bytes(_lines(labels))
        checksums = [_checksum(file) for file in (*matrices, names_file, labels_file)]
        if not corpus.test and _test_file(path).is_file() and ours(_test_file(path)):
            checksums.append(_checksum(_test_file(path)))  # an earlier run's, which a later one may replace
        record = {"format": FORMAT_VERSION, "labels": labels, "features": featurizer.to_json()}
        space_file.write_bytes(
            orjson.dumps(record | {"checksums": checksums}, option=orjson.OPT_SERIALIZE_NUMPY)
        )
    return files


def _test_file(output: Path) -> Path:
    return output.with_suffix(f".test{output.suffix}")


def _space_file(output: Path) -> Path:
    return output if output.suffix == ".space" else Path(f"{output}.space")


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _written_with(space: Path, file: Path) -> bool:
    """Whether an earlier run wrote `file`. The .space file of that run has the checksums of the others."""
    try:
        record = orjson.loads(space.read_bytes())
        labels, _ = record["labels"], record["features"]["space"]
    except OSError, ValueError, LookupError, TypeError:
        return False
    if file == space.resolve():
        return True
    if "checksums" in record:
        return _checksum(file) in record["checksums"]
    # odpkit 0.1 kept no checksums, so its files are known by their form.
    if file.suffix == ".labels":
        return file.read_bytes() == _lines(labels)
    with file.open("rb") as stream:
        return bool(_FIRST_BYTES.match(stream.read(4096)))


def _read_space(output: Path, kb: KnowledgeBase, encoder: EncoderLike | None) -> tuple[list[str], Featurizer]:
    path = _space_file(output)
    try:
        record = orjson.loads(path.read_bytes())
        if record["format"] > FORMAT_VERSION:
            raise StorageError(f"{path} is from a newer odpkit; upgrade odpkit.")
        return record["labels"], Featurizer.from_json(record["features"], kb, encoder)
    except FileNotFoundError, ValueError, LookupError, TypeError, zipfile.BadZipFile:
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
