"""`odpkit index`: decides what to build, builds it if it is not there yet, and swaps it in."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import orjson
import Stemmer
from filelock import FileLock, Timeout

from crawler import Executor, StorageError, Store, local_executor, publish, resolve_topic, topic_paths

from ..html import site_text as noise
from ..search.files import INDEX, BuildFiles, cache_path, current_index, index_home, write_build
from ..text.analyzer import Analyzer
from .settings import IndexSettings
from .status import BUILT, OPTIONS, is_current, language_of


@dataclass(frozen=True)
class BuildReport:
    """What the index holds, and how much work it took this time."""

    concepts: int
    terms: int
    documents: int
    left_out: dict[str, int]  # stored pages that are not in the index, by reason
    dropped: int  # listings in branches that are not in the index
    build_id: str
    analyzed: int = 0  # listings, sites and topic names whose text was read
    rebuilt: bool = False

    def __str__(self) -> str:
        size = f"{self.concepts:,} concepts and {self.terms:,} terms from {self.documents:,} listings"
        if not self.rebuilt:
            return f"The index is up to date: {size}."
        lines = [
            f"Indexed {size}; analyzed {self.analyzed:,} new or changed listings, sites and topic names."
        ]
        if self.dropped:
            lines.append(f"Listings in dropped branches: {self.dropped:,}.")
        if self.left_out:
            reasons = ", ".join(f"{count:,} {reason}" for reason, count in self.left_out.items())
            lines.append(f"Pages left out: {reasons}. `odpkit export KB pages` shows which.")
        return "\n".join(lines)


def build_index(
    kb: str | os.PathLike[str],
    *,
    full: bool = False,
    reset: bool = False,
    workers: int | None = None,
    executor: Executor | None = None,
    **options: Any,
) -> BuildReport:
    """Bring the index of a knowledge base up to date. `options` are those of `IndexSettings`.

    They are remembered until they are given again, or until `reset`. Only text that has changed since
    the last build is analyzed, unless `full`; the result is the same.
    """
    with ExitStack() as stack:
        store = stack.enter_context(Store(kb))
        executor = executor or stack.enter_context(local_executor(workers))
        settings = _settings(store, options, reset)
        analyzer = Analyzer(settings.language or "en")
        recipe = {
            "format": INDEX.version,
            "options": orjson.loads(orjson.dumps(settings)),
            "analyzer": analyzer.to_json(),
            "rules": {"noise": noise.VERSION, "stemmer": Stemmer.version()},
        }
        home = index_home(kb)
        stack.enter_context(_only_build(home))
        if not full and (files := _up_to_date(store, recipe)):
            return _report(files)

        unfinished = home / "full.unfinished"  # so that a full build, too, goes on where it stopped
        if full and not unfinished.exists():
            cache_path(kb).unlink(missing_ok=True)
            unfinished.touch()

        from .assembly import assemble  # loads numba, which an index that is up to date has no use for
        from .latent import latent_vectors

        built = assemble(store, settings, analyzer, recipe["rules"], executor)
        if settings.latent:  # only now, when the memory of the other steps is free
            built.contents["latent.npy"] = latent_vectors(built.postings, settings.latent)
        with publish(home) as folder:
            build_id = write_build(folder, INDEX, built.contents, built.facts | recipe)
            with store.transaction():
                store.remember(OPTIONS, {**asdict(settings), "language": None})
                store.remember(BUILT, [build_id, built.revision])
                if "language" in options:
                    store.remember("language", analyzer.language)
        unfinished.unlink(missing_ok=True)
        return replace(_report(BuildFiles(folder, INDEX)), analyzed=built.analyzed, rebuilt=True)


def _settings(store: Store, options: dict[str, Any], reset: bool) -> IndexSettings:
    """The options given, over those remembered, over the defaults."""
    given = IndexSettings.of(**options)
    for name in options.keys() & {"include", "exclude"}:
        paths = list(topic_paths(store).values())
        options[name] = [resolve_topic(typed, paths) for typed in getattr(given, name)]
    remembered = {} if reset else store.recall(OPTIONS, {})
    for name, opposite in ("include", "exclude"), ("exclude", "include"):
        remembered[name] = [
            path for path in remembered.get(name, ()) if path not in options.get(opposite, ())
        ]
    language = given.language or language_of(store)
    return IndexSettings.of(**remembered | options | {"language": language})


@contextmanager
def _only_build(home: Path) -> Iterator[None]:
    """Hold the lock on building, and name the folder if the disk refuses."""
    try:
        home.mkdir(exist_ok=True)
        with FileLock(home / "build.lock", blocking=False):
            yield
    except Timeout:
        raise StorageError(
            f"Another `odpkit index` is at work in {home.parent}; wait for it to end."
        ) from None
    except OSError as error:
        raise StorageError(
            f"Cannot write to {home}: {error}; check its free space and permissions."
        ) from error


def _up_to_date(store: Store, recipe: dict[str, Any]) -> BuildFiles | None:
    """The current build, if it is whole, and was made from this catalog in this way."""
    with suppress(StorageError):
        files = current_index(store)
        if (
            files
            and is_current(store, files)
            and all(files.manifest.get(key) == recipe[key] for key in recipe)
        ):
            for name in files.manifest["files"]:
                files.checked(name)
            return files
    return None


def _report(files: BuildFiles) -> BuildReport:
    facts = {key: files.manifest[key] for key in ("concepts", "terms", "documents", "left_out", "dropped")}
    return BuildReport(**facts, build_id=files.manifest["id"])
