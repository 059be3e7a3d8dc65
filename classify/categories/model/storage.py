"""Keeps what was learned beside the index, and learns again when the index has changed."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from xxhash import xxh3_64_hexdigest

import crawler
from crawler import StorageError
from indexer import Analyzer, BuildFiles, Format, Index, write_build

from ...features.encoders import Encoder, OnnxEncoder, encode
from .embeddings import Embedding, embeddings_for, knowledge_for
from .evidence import Profiles
from .examples import catalog_of, read_examples
from .features import Vocabulary
from .model import CategoryModel
from .tree import Tree
from .weights import Weights

log = logging.getLogger(__name__)

CATEGORIES = Format("categories", 2, "delete that folder, and it is learned again")
_PARTS = "data", "indices", "indptr"


def model_for(index: Index, encoder: Encoder | None) -> CategoryModel:
    """The stored model of this index, knowledge and encoder. If there is none, it is learned and stored."""
    knowledge = knowledge_for(index)
    embeddings = embeddings_for(knowledge, encoder)
    sources = {"index": index.build_id, "knowledge": knowledge and knowledge.build_id}
    homes = _homes(index, "plain" if encoder is None else f"encoder-{_fingerprint(encoder)}")
    if model := _find(homes, sources, embeddings):
        return model

    from filelock import FileLock

    from .learning import learn

    def learned() -> CategoryModel:
        log.info("Learning the directory's topics, which is done once for each index.")
        is_builtin = index == knowledge
        return learn(read_examples(index, is_builtin), index.analyzer, knowledge, embeddings, is_builtin)

    model = None
    for home in homes:
        try:
            home.mkdir(parents=True, exist_ok=True)
            with FileLock(home / "learning.lock"):
                if found := _find([home], sources, embeddings):
                    return found
                model = model or learned()
                with crawler.publish(home) as folder:
                    _write(folder, model, sources)
                return model
        except OSError as error:
            log.debug("Cannot keep the model in %s: %s", home, error)
    return model or learned()


def _homes(index: Index, name: str) -> list[Path]:
    """In the index's folder or, for a pack or a knowledge base that is read-only, in the cache."""
    homes = [index.folder.parent / "categories" / name] if catalog_of(index) else []
    if cache := crawler.cache_folder():
        homes.append(cache / "categories" / f"{index.build_id}-{name}")
    return homes


def _fingerprint(encoder: Encoder) -> str:
    """Of an encoder's weights or, where they cannot be seen, of the vector that it gives for one text."""
    if isinstance(encoder, OnnxEncoder):
        return xxh3_64_hexdigest(encoder.network, 2 * encoder.max_tokens + encoder.first_token)
    vector = encode(encoder, ["A directory files the sites of the web under topics."])
    return xxh3_64_hexdigest((vector * 1000).round().astype(np.int16).tobytes())


def _find(
    homes: list[Path], sources: dict[str, Any], embeddings: Mapping[str, Embedding]
) -> CategoryModel | None:
    """A model that is damaged, or of another format, is as good as none: it can be learned again."""
    for home in homes:
        with suppress(StorageError, OSError):
            files = crawler.read_current(home, lambda folder: BuildFiles(folder, CATEGORIES))
            if files and (files.manifest["format"], files.manifest["sources"]) == (
                CATEGORIES.version,
                sources,
            ):
                return _read(files, embeddings)
    return None


def _write(folder: Path, model: CategoryModel, sources: dict[str, Any]) -> None:
    profiles = model.profiles
    tree, vocabulary, weights = profiles.tree, profiles.vocabulary, profiles.weights
    arrays: dict[str, Any] = {"parents": tree.parents, "ends": tree.ends, "places": tree.is_place}
    arrays |= {
        "sizes": profiles.sizes,
        "keys": vocabulary.keys,
        "idf": vocabulary.idf,
        "biases": weights.biases,
    }
    arrays |= {f"directions.{name}": each for name, each in profiles.directions.items()}
    for name, matrix in {"svms": weights.svms, "ratios": weights.ratios, "names": profiles.names}.items():
        arrays |= {f"{name}.{part}": getattr(matrix, part) for part in _PARTS}
    facts = {"sources": sources, "analyzer": vocabulary.analyzer.to_json(), "kinds": vocabulary.kinds}
    contents = {"paths.json": tree.paths} | {f"{name}.npy": each for name, each in arrays.items()}
    write_build(folder, CATEGORIES, contents, facts | {"coefficients": model.coefficients})


def _read(files: BuildFiles, embeddings: Mapping[str, Embedding]) -> CategoryModel:
    def array(name: str) -> Any:
        return files.array(f"{name}.npy")

    facts = files.manifest
    tree = Tree(files.json("paths.json"), array("parents"), array("ends"), array("places"))
    vocabulary = Vocabulary(
        Analyzer.from_json(facts["analyzer"]), tuple(facts["kinds"]), array("keys"), array("idf")
    )
    svms, ratios, names = (
        sparse.csr_array(tuple(array(f"{name}.{part}") for part in _PARTS), (len(vocabulary.keys), len(tree)))
        for name in ("svms", "ratios", "names")
    )
    directions = {name: array(f"directions.{name}") for name in embeddings}
    weights = Weights(svms, array("biases"), ratios)
    profiles = Profiles(tree, array("sizes"), vocabulary, weights, names, directions)
    return CategoryModel(profiles, embeddings, facts["coefficients"])
