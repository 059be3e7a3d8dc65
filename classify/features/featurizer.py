"""A fitted feature set, which turns documents into vectors for models, pipelines and feature files."""

import base64
import io
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import count
from typing import Any, Self

import numpy as np
import orjson
from scipy import sparse

from crawler import BUILTIN, StorageError, batches_by_size
from indexer import Index

from ..corpora.corpus import Document
from .encoders import EncoderLike, load_encoder
from .extractors import Latent
from .knowledge import Knowledge, KnowledgeBase, open_index
from .matrices import stacked
from .records import Resolver, format_1_extractors, from_record, to_record
from .registry import feature_set, settle
from .settings import FeatureSettings
from .space import Batch, Block, Extractor, FeatureSpace, Labels, extract

BATCH_CHARACTERS = 4_000_000
CHARACTERS_PER_ROW = 1000  # a vector takes about as much memory as this much more text would
COUNTED_ONCE = 40_000_000  # characters; more are counted twice, so that their counts need not be held


@dataclass(frozen=True)
class Featurizer:
    """The extractors of the feature set `name`, and the feature space that was learned from them."""

    name: str
    settings: FeatureSettings
    extractors: Mapping[str, Extractor]
    space: FeatureSpace

    @classmethod
    def fit(
        cls,
        name: str,
        kb: KnowledgeBase,
        settings: FeatureSettings,
        documents: Sequence[Document],
        labels: Labels,
        encoder: EncoderLike | None = None,
    ) -> tuple[Self, sparse.csr_array]:
        """Learn the feature set `name`, and return it with the documents' own vectors."""
        index, settings = settle([name], kb, settings, documents)
        features = feature_set(name, index, settings, None if encoder is None else load_encoder(encoder))
        once = sum(map(_size, documents)) <= COUNTED_ONCE
        blocks = (extract if once else _BlocksOnDemand)(features.extractors, documents)
        space = features.fit(blocks, labels)
        fitted = cls(name, settings, {kind: features.extractors[kind] for kind in space.spans}, space)
        if once:
            return fitted, space.transform(blocks)
        del blocks
        return fitted, fitted.transform(documents)

    def vectors(self, batch: Sequence[Document]) -> sparse.csr_array:
        """The vectors of one batch, with each row's entries in no order."""
        return self.space.transform(extract(self.extractors, batch))

    def transform(self, documents: Iterable[Document]) -> sparse.csr_array:
        """The vectors of any number of documents, with sorted entries."""
        return stacked((self.vectors(each).sorted_indices() for each in batches(documents)), self.space.width)

    @property
    def latent_knowledge(self) -> list[Knowledge]:
        """The editions of knowledge whose latent vectors are in use."""
        return [each.knowledge for each in self.extractors.values() if isinstance(each, Latent)]

    def to_json(self, refer: Callable[[Any], dict[str, Any]] | None = None) -> dict[str, Any]:
        """A record in which the IDFs are NumPy arrays. `refer` stores each encoder and edition of knowledge.

        Without it they are only named, but for the built-in directory: an upgrade may change that, so the
        record holds it.
        """
        held: dict[str, str] = {}

        def name_or_hold(resource: Any) -> dict[str, Any]:
            if isinstance(resource, Knowledge) and resource.is_builtin and not held:
                held["builtin"] = _as_text(resource.to_files(resource in self.latent_knowledge))
            return reference(resource)

        extractors = {kind: to_record(each, refer or name_or_hold) for kind, each in self.extractors.items()}
        settings, space = asdict(self.settings), self.space.to_json()
        return {"name": self.name, "settings": settings, "extractors": extractors, "space": space, **held}

    @classmethod
    def from_json(
        cls,
        record: Mapping[str, Any],
        kb: KnowledgeBase,
        encoder: EncoderLike | None = None,
        resolve: Resolver | None = None,
    ) -> Self:
        """Without `resolve`, knowledge that the record does not hold must come from the very same index."""
        held: list[Knowledge] = []

        def find(named: Mapping[str, Any]) -> Any:
            if "encoder" in named:
                return load_encoder(_encoder_name(named) if encoder is None else encoder)
            if not named["builtin"]:
                index = _same_index(named["build_id"], kb)
                return Knowledge.of(index, tuple(named["under"]), named["dimensions"])
            if not held:
                held.append(Knowledge.from_files(named, _from_text(record["builtin"]).__getitem__))
            return held[0]

        if "extractors" in record:
            extractors = {
                kind: from_record(each, resolve or find) for kind, each in record["extractors"].items()
            }
        else:
            extractors = format_1_extractors(record, record["index"] and _same_index(record["index"], kb))
        settings = FeatureSettings.of(**record["settings"])
        return cls(record["name"], settings, extractors, FeatureSpace.from_json(record["space"]))


def reference(resource: Any) -> dict[str, Any]:
    """What names an edition of knowledge, or an encoder."""
    if isinstance(resource, Knowledge):
        return resource.reference
    name = getattr(resource, "name", None)
    return {"encoder": name if isinstance(name, str) else None}


def batches(documents: Iterable[Document], characters: int | None = None) -> Iterator[Batch]:
    return map(Batch, batches_by_size(documents, _size, characters or BATCH_CHARACTERS))


def _size(document: Document) -> int:
    return len(document.text) + CHARACTERS_PER_ROW


class _BlocksOnDemand(dict[str, Block]):
    """Counts each kind, a batch at a time, when it is asked for, and does not keep it."""

    def __init__(self, extractors: Mapping[str, Extractor], documents: Sequence[Document]) -> None:
        self._extractors, self._documents = extractors, documents

    def __missing__(self, kind: str) -> Block:
        numbers: defaultdict[str, int] = defaultdict(count().__next__)

        def counted(documents: Sequence[Document]) -> sparse.csr_array:
            block = self._extractors[kind](documents)
            columns, counts = np.fromiter(map(numbers.__getitem__, block.names), np.int32), block.counts
            arrays = (counts.data, columns[counts.indices], counts.indptr)
            return sparse.csr_array(arrays, shape=(len(documents), len(numbers)))

        counts = stacked(map(counted, batches(self._documents, 5 * BATCH_CHARACTERS)))
        return Block([*numbers], counts)

    def __contains__(self, kind: object) -> bool:
        return kind in self._extractors


def _same_index(build_id: str, kb: KnowledgeBase) -> Index:
    given = None if kb == BUILTIN else open_index(kb)
    for candidate in (given, BUILTIN):
        if (index := open_index(candidate)) and index.build_id == build_id:
            return index
    found = f"the knowledge base now holds build {given.build_id}" if given else "no --kb with it is given"
    raise StorageError(
        f"These features were fitted with index build {build_id}, but {found}; "
        "fit them again, or use a saved model, which keeps its own knowledge."
    )


def _as_text(files: Mapping[str, Any]) -> str:
    """Arrays and JSON values as one .npz archive, in Base64."""
    arrays: dict[str, Any] = {
        name: each if name.endswith(".npy") else np.frombuffer(orjson.dumps(each), np.uint8)
        for name, each in files.items()
    }
    np.savez(archive := io.BytesIO(), **arrays)
    return base64.b64encode(archive.getbuffer()).decode()


def _from_text(text: str) -> dict[str, Any]:
    with np.load(io.BytesIO(base64.b64decode(text))) as archive:
        return {
            name: each if name.endswith(".npy") else orjson.loads(each.tobytes())
            for name, each in archive.items()
        }


def _encoder_name(named: Mapping[str, Any]) -> str:
    if not named["encoder"]:
        raise StorageError("These features were fitted with an encoder object; give it again as `encoder`.")
    return str(named["encoder"])
