"""A built index: one unit vector for each concept, inverted, memory-mapped and read-only."""

import os
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, csr_matrix

from crawler import BUILTIN, InputError, StorageError, current_build, resolve_topic

from ..builtin import locate_kb
from ..text.analyzer import Analyzer
from ..weighting import ltc
from .explanation import word_shares
from .files import BuildFiles, current_index
from .matching import Matcher
from .packing import unpack_latent, unpack_postings

Topics = str | Sequence[str]


class Index:
    """The concepts of a knowledge base. An open index stays as it is, whatever is built after it.

    `build_id` is a hash of the contents, so two indexes are equal if they give the same answers.
    """

    def __init__(self, files: BuildFiles, is_builtin: bool = False) -> None:
        self.files, self.is_builtin = files, is_builtin
        self.folder = files.folder
        self._written = self.folder.stat().st_mtime_ns if self.folder.is_file() else None
        self.build_id: str = files.manifest["id"]
        self.analyzer = Analyzer.from_json(files.manifest["analyzer"])
        words, stems = files.manifest["stemmer_sample"]
        if self.analyzer.stem(words.split()) != stems.split():
            raise StorageError(
                f"{self.folder} was built with another stemmer; rebuild it with `odpkit index`."
            )

    @classmethod
    def open(cls, kb: str | os.PathLike[str]) -> Index:
        """Open the current index of a knowledge base, a pack, the build in a folder, or "builtin"."""
        files = current_index(locate_kb(kb).absolute())
        if files is None:
            raise StorageError(f"{os.fspath(kb)} holds no index; run `odpkit import`, then `odpkit index`.")
        return cls(files, kb == BUILTIN)

    @cached_property
    def concepts(self) -> list[str]:
        """The path of each concept, sorted."""
        return list(self.files.json("concepts.json"))

    @cached_property
    def parents(self) -> NDArray[np.int32]:
        """The number of each concept's parent, which is below its own; -1 at the top of each branch."""
        return self.files.array("parents.npy")

    @cached_property
    def terms(self) -> list[str]:
        """The stems that are an attribute of some concept, sorted."""
        return list(self.files.json("terms.json"))

    @cached_property
    def words(self) -> list[str]:
        """A readable word for each term."""
        return list(self.files.json("words.json"))

    @cached_property
    def idf(self) -> NDArray[np.float32]:
        """ln(documents / documents with the term), for each term."""
        return self.files.array("idf.npy")

    @cached_property
    def postings(self) -> csr_array:
        """The inverted index, terms × concepts. Each column is a concept's vector."""
        if "postings.gaps.npy" in self.files:
            return unpack_postings(self.files, len(self.parents))
        arrays = tuple(self.files.array(f"postings.{part}.npy") for part in ("data", "indices", "indptr"))
        return csr_array(arrays, shape=(len(self.idf), len(self.parents)))

    @cached_property
    def latent(self) -> NDArray[np.float32] | None:
        """A dense vector for each term, unless the index was built with `--latent 0`."""
        if "latent.units.npy" in self.files:
            return unpack_latent(self.files)
        return self.files.array("latent.npy") if "latent.npy" in self.files else None

    @cached_property
    def identifiers(self) -> dict[str, str]:
        """The URI or id of each concept that came with one, as those of a thesaurus do."""
        return dict(self.files.json("identifiers.json")) if "identifiers.json" in self.files else {}

    def record_of(self, concept: str) -> dict[str, Any]:
        """How results name a concept: by its path, and by its `identifier` if it has one."""
        known = concept in self.identifiers
        return {"concept": concept, **({"identifier": self.identifiers[concept]} if known else {})}

    def concept_of(self, topic: str) -> str | None:
        """The concept that holds a topic's listings, or None if they are not in the index."""
        if "topics.json" in self.files:
            return self._concept_of_topics.get(topic)
        while topic and _position(self.concepts, topic) < 0:  # format 1 has no record, so take an ancestor
            topic = topic.rpartition("/")[0]
        return topic or None

    def topics_of(self, concept: str) -> list[str]:
        """The topics whose listings a concept holds: its own, and those that were folded into it."""
        if "topics.json" not in self.files:
            return [concept]
        return self._topics_of_concepts.get(concept, [])

    def is_current(self) -> bool:
        """Whether no later build has replaced this one."""
        if self.folder.is_file():
            return self.folder.stat().st_mtime_ns == self._written
        return self.folder.exists() and current_build(self.folder.parent) in (None, self.folder)

    def term_ids(self, stems: Iterable[str]) -> NDArray[np.int32]:
        """The position of each stem in `terms`, or -1."""
        return np.fromiter(map(self._term_id, stems), np.int32)

    def count(self, texts: Iterable[str]) -> csr_array:
        """Texts × terms: how often each text holds each of the index's terms."""
        return self.analyzer.count_known(texts, self.term_ids, len(self.terms))

    def vectorize(self, texts: Iterable[str]) -> csr_array:
        """Texts × terms: unit ltc vectors."""
        return ltc(self.count(texts), self.idf)

    def match(self, texts: Iterable[str], k: int = 10, under: Topics = ()) -> csr_matrix:
        """Texts × concepts: the cosines of each text's k best concepts, in the branches `under` if given.

        Ties go by path. The result is a `csr_matrix`, as that of a scikit-learn vectorizer is.
        """
        job_factor = 1 + self.postings.nnz / 1e6  # the search takes longer the more postings there are
        counts = self.analyzer.count_known(texts, self.term_ids, len(self.terms), job_factor)
        return csr_matrix(self.match_vectors(ltc(counts, self.idf), k, under))

    def match_vectors(self, vectors: csr_array, k: int = 10, under: Topics = ()) -> csr_array:
        """`match` for texts that are vectors already."""
        if k < 1:
            raise InputError(f"-k must be at least 1, not {k}.")
        return csr_array(self._matcher.top_concepts(vectors, k, self.branches(under) if under else None))

    def branches(self, topics: Topics) -> NDArray[np.bool_]:
        """For each concept, whether it is one of these topics or lies below one."""
        inside = np.zeros(len(self.concepts), bool)
        for typed in [topics] if isinstance(topics, str) else topics:
            path = resolve_topic(typed, self._topics)
            inside[bisect_left(self.concepts, f"{path}/") : bisect_left(self.concepts, f"{path}0")] = True
            if (concept := _position(self.concepts, path)) >= 0:
                inside[concept] = True
        return inside

    def explain(self, text: str, concept: int | str) -> list[tuple[str, float]]:
        """The words of a text that evoke a concept, each with its share of their cosine, largest first."""
        return self.explain_each(text, [concept])[0]

    def explain_each(self, text: str, concepts: Sequence[int | str]) -> list[list[tuple[str, float]]]:
        """`explain` for several concepts at once."""
        numbers = np.array([[*map(self._number, concepts)]], np.int32)
        return [[*shares.items()] for shares in word_shares(self, [text], numbers)]

    def attributes(self, concept: int | str) -> dict[str, float]:
        """A concept's vector, by readable word, heaviest first."""
        entries = np.flatnonzero(self.postings.indices == self._number(concept))
        terms = np.searchsorted(self.postings.indptr, entries, side="right") - 1
        return self.readable(terms, self.postings.data[entries])

    def readable(self, terms: NDArray[np.integer], weights: NDArray[np.floating]) -> dict[str, float]:
        """Some terms' weights by readable word, heaviest first."""
        order = np.argsort(-weights, kind="stable")
        words = map(self.words.__getitem__, terms[order].tolist())
        return dict(zip(words, weights[order].tolist(), strict=True))

    def copy_to(self, folder: str | os.PathLike[str]) -> None:
        """Make `folder` a build that `open` reads."""
        self.files.copy_to(Path(folder))

    @cached_property
    def _concept_of_topics(self) -> dict[str, str]:
        concepts = map(self.concepts.__getitem__, self.files.array("topic_concepts.npy").tolist())
        return dict(zip(self.files.json("topics.json"), concepts, strict=True))

    @cached_property
    def _topics_of_concepts(self) -> dict[str, list[str]]:
        topics: dict[str, list[str]] = {}
        for topic, concept in self._concept_of_topics.items():
            topics.setdefault(concept, []).append(topic)
        return topics

    @cached_property
    def _term_id(self) -> Callable[[str], int]:
        return lru_cache(maxsize=1 << 17)(partial(_position, self.terms))

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self.postings)

    @cached_property
    def _topics(self) -> list[str]:
        """The concepts, and the roots above them."""
        tops = [self.concepts[top].split("/") for top in np.flatnonzero(self.parents < 0)]
        return sorted(
            {"/".join(top[:depth]) for top in tops for depth in range(1, len(top))} | {*self.concepts}
        )

    def _number(self, concept: int | str) -> int:
        if not isinstance(concept, str):
            return range(len(self.concepts))[concept]
        found = _position(self.concepts, concept)
        return found if found >= 0 else _position(self.concepts, resolve_topic(concept, self.concepts))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Index) and self.build_id == other.build_id

    def __hash__(self) -> int:
        return hash(self.build_id)

    def __reduce__(self) -> tuple[Any, ...]:
        return Index.open, (self.folder,)

    def __deepcopy__(self, memo: object) -> Index:
        return self

    def __repr__(self) -> str:
        return f"<Index {self.build_id}: {len(self.concepts):,} concepts, {len(self.idf):,} terms>"


def _position(ordered: Sequence[str], item: str) -> int:
    position = bisect_left(ordered, item)
    return position if position < len(ordered) and ordered[position] == item else -1
