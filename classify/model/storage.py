"""A model's files: arrays and JSON, which hold all that it needs and can run no code."""

from collections.abc import Callable, Mapping
from compression import zstd
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import orjson
from scipy import sparse

from crawler import StorageError
from indexer import BuildFiles, Format, write_build

from ..features.encoders import EncoderLike, OnnxEncoder, load_encoder
from ..features.featurizer import Featurizer, reference
from ..features.knowledge import Knowledge
from ..learners.confidence import Calibration, Centroids
from ..learners.scorers import LinearScorer
from ..learners.thresholds import Decision

if TYPE_CHECKING:
    from .model import Model

FORMAT = Format(noun="model", version=2, cure="train it again")
_SPARSE = ("data", "indices", "indptr")


def write_model(model: Model, build: Path) -> None:
    halved = model.scorer.weights.astype(np.float16)
    contents: dict[str, Any] = {
        "weights.npy": halved if np.array_equal(halved, model.scorer.weights) else model.scorer.weights,
        "bias.npy": model.scorer.bias,
        "thresholds.npy": model.decision.thresholds,
    }
    if centroids := model.calibration.centroids:
        by_label = centroids.directions.tocsc()
        contents |= {f"centroids.{part}.npy": getattr(by_label, part) for part in _SPARSE}
    with_latent = model.featurizer.latent_knowledge
    stored: list[Knowledge] = []

    def refer(resource: Any) -> dict[str, Any]:
        if isinstance(resource, Knowledge):
            if resource not in stored:
                stored.append(resource)
            prefix = f"knowledge-{stored.index(resource) + 1}."
            contents.update(
                {prefix + name: each for name, each in resource.to_files(resource in with_latent).items()}
            )
            return reference(resource) | {"files": prefix}
        if isinstance(resource, OnnxEncoder):
            parts = {each.name: getattr(resource, each.name) for each in fields(resource)}
            contents.update(
                {"encoder.npy": np.frombuffer(parts.pop("network"), np.uint8), "encoder.json": parts}
            )
        return reference(resource)

    features = model.featurizer.to_json(refer)
    space = zstd.compress(orjson.dumps(features.pop("space"), option=orjson.OPT_SERIALIZE_NUMPY))
    contents |= {"features.json": features, "space.npy": np.frombuffer(space, np.uint8)}
    facts = {
        "labels": model.labels,
        "at_least_one": model.decision.at_least_one,
        "slope": model.calibration.slope,
        "usual": model.calibration.usual,
        "min_score": model.min_score,
        "coverage": model.coverage,
    }
    write_build(build, FORMAT, contents, facts)


def read_model(build: Path, encoder: EncoderLike | None) -> dict[str, Any]:
    """The fields of a `Model`. One of format 1 has no centroids, and has its whole index in a folder."""
    files = BuildFiles(build, FORMAT)
    facts, weights, centroids = files.manifest, files.array("weights.npy"), None
    if "centroids.data.npy" in files:
        arrays = tuple(files.array(f"centroids.{part}.npy") for part in _SPARSE)
        centroids = Centroids(sparse.csc_array(arrays, shape=weights.shape).tocsr())
    record = files.json("features.json")
    if "space" not in record:
        record["space"] = orjson.loads(zstd.decompress(files.array("space.npy").tobytes()))
    features = Featurizer.from_json(record, build / "index", resolve=_resolver(files, encoder))
    return {
        "labels": facts["labels"],
        "featurizer": features,
        "scorer": LinearScorer(weights.astype(np.float32, copy=False), files.array("bias.npy")),
        "decision": Decision(files.array("thresholds.npy"), facts["at_least_one"]),
        "calibration": Calibration(facts["slope"], centroids, facts.get("usual", 0.0)),
        "min_score": facts.get("min_score", 0.0),
        "coverage": facts.get("coverage"),
        "id": facts["id"],
    }


def _resolver(files: BuildFiles, encoder: EncoderLike | None) -> Callable[[Mapping[str, Any]], Any]:
    loaded: dict[str, Knowledge] = {}

    def resolve(named: Mapping[str, Any]) -> Any:
        if prefix := named.get("files"):
            if prefix not in loaded:
                loaded[prefix] = Knowledge.from_files(
                    named,
                    lambda name: (files.array if name.endswith(".npy") else files.json)(prefix + name),
                )
            return loaded[prefix]
        if "encoder.npy" in files:
            return OnnxEncoder(network=files.array("encoder.npy").tobytes(), **files.json("encoder.json"))
        if encoder is None:
            raise StorageError(
                f"{files.folder.parent} was trained with an encoder object, which it cannot hold; "
                "give the same one to Model.load(folder, encoder=...)."
            )
        return load_encoder(encoder)

    return resolve
