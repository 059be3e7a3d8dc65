"""The JSON API. Each call is a plain function of what is served and of its checked arguments."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

from crawler import InputError
from indexer import find_concepts, relate

from .annotation import annotate
from .service import Service

MAX_BATCH = 1000
MAX_K = MAX_DEPTH = 100
PAGE, MAX_PAGE = 50, 100_000


class Arguments:
    """The fields of a JSON body or of a query string. Each reader names what a bad one should have been."""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        self._fields = fields

    def text(self, name: str, default: str | None = None) -> str:
        return str(self._checked(name, default, lambda value: isinstance(value, str), "a string"))

    def texts(self, name: str, default: list[str] | None = None) -> list[str]:
        return list(self._checked(name, default, _is_batch, f"a list of at most {MAX_BATCH:,} strings"))

    def pairs(self) -> list[list[str]]:
        def is_pair(value: Any) -> bool:
            return _is_batch(value) and len(value) == 2

        wanted = f"a list of at most {MAX_BATCH:,} pairs of strings"
        return list(self._checked("pairs", None, lambda value: _is_batch(value, is_pair), wanted))

    def integer(self, name: str, default: int, least: int, most: int) -> int:
        def is_valid(value: Any) -> bool:
            return str(value).isdecimal() and len(str(value)) < 12 and least <= int(value) <= most

        return int(self._checked(name, default, is_valid, f"a whole number from {least} to {most:,}"))

    def flag(self, name: str) -> bool:
        return bool(self._checked(name, False, lambda value: isinstance(value, bool), "true or false"))

    def optional_integer(self, name: str, most: int) -> int | None:
        return None if self._fields.get(name) is None else self.integer(name, 1, 1, most)

    @property
    def min_score(self) -> float | None:
        def is_valid(value: Any) -> bool:
            return value is None or (type(value) in (int, float) and 0 <= value <= 1)

        value = self._checked("min_score", None, is_valid, "a number from 0 to 1")
        return None if value is None else float(value)

    @property
    def k(self) -> int:
        return self.integer("k", 10, 1, MAX_K)

    @property
    def page(self) -> slice:
        offset = self.integer("offset", 0, 0, 10**9)
        return slice(offset, offset + self.integer("limit", PAGE, 1, MAX_PAGE))

    def _checked(self, name: str, default: Any, is_valid: Callable[[Any], bool], wanted: str) -> Any:
        value = self._fields.get(name, default)
        if not is_valid(value):
            raise InputError(f'Give "{name}" as {wanted}.')
        return value


def _is_batch(value: Any, is_item: Callable[[Any], bool] = lambda item: isinstance(item, str)) -> bool:
    return isinstance(value, list) and len(value) <= MAX_BATCH and all(map(is_item, value))


def _concepts(service: Service, given: Arguments) -> dict[str, Any]:
    texts = [(str(number), text) for number, text in enumerate(given.texts("texts"), 1)]
    index = service.index
    found = find_concepts(index, texts, given.k, given.texts("under", []), given.flag("explain"))
    return {"results": list(found), "build_id": index.build_id}


def _annotate(service: Service, given: Arguments) -> dict[str, Any]:
    return annotate(service.index, given.text("text"), given.k, given.texts("under", []))


def _relate(service: Service, given: Arguments) -> dict[str, Any]:
    index, k = service.index, given.k

    def result(a: str, b: str) -> dict[str, Any]:
        known = index.count([a, b]).sum(axis=1) > 0
        return {**asdict(relate(index, a, b, k)), "known": known.tolist()}

    return {"results": [result(a, b) for a, b in given.pairs()]}


def _predict(service: Service, given: Arguments) -> dict[str, Any]:
    model, k = service.model, given.optional_integer("k", MAX_K)
    found = [*model.classify(given.texts("texts"), given.min_score, given.flag("explain"), k)]
    reasons = (reason for each in found for listed in (each.reasons or {}).values() for reason in listed)
    concepts = {each.name for each in reasons if each.kind == "concept"}
    return {"results": found, "model_id": model.id, "browsable": service.browsable(concepts)}


def _categorize(service: Service, given: Arguments) -> dict[str, Any]:
    """A URL is read as text. The server fetches nothing for its visitors."""
    texts, k, explain = given.texts("texts"), given.integer("k", 1, 1, MAX_K), given.flag("explain")
    depth, min_score = given.optional_integer("depth", MAX_DEPTH), given.min_score
    categorizer = service.knowledge.categorizer()
    found = categorizer.rank(texts, k=k, depth=depth, min_score=min_score, explain=explain)
    results = [{"id": str(number), "categories": each} for number, each in enumerate(found, 1)]
    return {"results": results, "build_id": categorizer.index.build_id}


def _listings(service: Service, given: Arguments) -> dict[str, Any]:
    with service.knowledge.store() as store:
        return service.knowledge.tree().listings(store, given.text("concept"), given.page)


Call = Callable[[Service, Arguments], dict[str, Any]]

GET_CALLS: dict[str, Call] = {
    "status": lambda service, _: service.status(),
    "tree": lambda service, given: service.knowledge.tree().describe(given.text("concept", ""), given.page),
    "listings": _listings,
    "search": lambda service, given: service.knowledge.tree().search(given.text("q"), given.page),
}
POST_CALLS: dict[str, Call] = {
    "concepts": _concepts,
    "annotate": _annotate,
    "relate": _relate,
    "predict": _predict,
    "categorize": _categorize,
}
