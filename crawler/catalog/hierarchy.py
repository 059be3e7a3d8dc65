"""Makes a tree from a thesaurus, where a concept may have several parents or be its own ancestor."""

import logging
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from ..common.errors import InputError
from .entries import Entry, Listing, Reading, Topic
from .topics import ROOT, child_path, topic_name

log = logging.getLogger(__name__)


@dataclass(slots=True)
class Descriptor:
    """One concept of a thesaurus."""

    name: str
    parents: list[str] = field(default_factory=list)  # their identifiers
    other_names: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_heading: bool = False  # it only groups others, and has no identifier or listing of its own


def choose_language(names: Iterable[Mapping[str, object]], reading: Reading) -> str:
    """The knowledge base's language. If it has none, English or else the commonest of the thesaurus.

    `names` has each concept's labels by language.
    """
    counts = Counter(language for labels in names for language in labels)
    commonest = max(sorted(counts), key=counts.__getitem__)
    language = reading.language or ("en" if 2 * counts["en"] >= counts[commonest] else commonest)
    offered = ", ".join(sorted(filter(None, counts)))
    if not counts[language] and not counts[""]:
        raise InputError(
            f"{reading.path} has no labels in the language {language}; give --language, one of {offered}."
        )
    if not reading.language and "," in offered:
        log.info("%s has labels in %s; reading %s (see --language).", reading.path, offered, language)
    return language


def thesaurus_entries(descriptors: Mapping[str, Descriptor]) -> Iterator[Entry]:
    """For each descriptor, by identifier: its topic, and one listing of its names and notes."""
    for identifier, path in tree_paths(descriptors).items():
        each = descriptors[identifier]
        if each.is_heading:
            continue
        others = "; ".join(sorted(set(each.other_names) - {each.name}))
        yield Topic(path, identifier)
        yield Listing(path, title=each.name, description=others, text="\n".join(sorted(set(each.notes))))


def tree_paths(descriptors: Mapping[str, Descriptor]) -> dict[str, str]:
    """One path for each identifier, under the parent that is nearest the top; ties go by name.

    Siblings with the same name are told apart by their identifiers. Parents that are not among the
    descriptors are ignored. The order of the descriptors makes no difference.
    """
    order = sorted(descriptors, key=lambda each: (descriptors[each].name, each))
    parents = {each: sorted((descriptors.keys() & descriptors[each].parents) - {each}) for each in order}
    children = defaultdict(list)
    for each in order:
        for parent in parents[each]:
            children[parent].append(each)
    paths: dict[str, str] = {}
    taken: set[str] = set()

    def place(tops: list[str]) -> None:
        queue = deque([(ROOT, tops)])
        while queue:
            above, below = queue.popleft()
            names = {each: topic_name(descriptors[each].name) for each in below if each not in paths}
            uses = Counter(names.values())
            for each, name in names.items():
                path, shared = child_path(above, name), uses[name] > 1
                while shared or path in taken:
                    name = f"{name} ({topic_name(_last_part(each))})"
                    path, shared = child_path(above, name), False
                paths[each] = path
                taken.add(path)
                queue.append((path, children[each]))

    place([each for each in order if not parents[each]])
    for each in order:  # what is left lies in or below a cycle, which is cut where the climb meets itself
        climbed = set()
        while each not in paths and each not in climbed:
            climbed.add(each)
            each = parents[each][0]
        place([each])
    return paths


def _last_part(identifier: str) -> str:
    return identifier.replace("#", "/").rstrip("/").rpartition("/")[2]
