"""Runs an experiment on the corpora that it is given."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from crawler import BUILTIN, InputError

from ..cache import open_cache, source_digest
from ..corpora.corpus import Corpus
from ..corpora.loading import load_corpus
from ..corpora.settings import CorpusSettings
from ..evaluation.evaluating import Path
from ..evaluation.settings import EvaluationSettings
from ..evaluation.trials import Variant
from ..evaluation.workbench import Workbench
from ..features.knowledge import KnowledgeBase, open_index
from ..features.linguistic.sets import needs_tagger
from ..features.settings import FeatureSettings
from .catalog import find_experiment
from .declaration import Experiment, Findings, Run

log = logging.getLogger(__name__)

PROTOCOL = {"folds", "per_class", "repeats", "test_share"}


def run_experiment(
    experiment: Experiment | str,
    *corpora: Corpus | Path,
    kb: KnowledgeBase = BUILTIN,
    variants: Sequence[str] = (),
    fresh: bool = False,
    **options: Any,
) -> Findings:
    """Run an experiment, or those of its `variants` that are named. The options are those of `evaluate`.

    Each finished trial is kept, so that a stopped run resumes and experiments share what they have in
    common; `fresh` measures again.
    """
    name = experiment if isinstance(experiment, str) else "experiment"
    declared = find_experiment(experiment) if isinstance(experiment, str) else experiment
    if declared.needs_corpus and not corpora:
        raise InputError(f"This experiment needs a corpus: odpkit experiment {name} CORPUS...")
    shared = FeatureSettings.of(**FeatureSettings.take({**declared.options, **options}))
    chosen, notes = _chosen_variants(declared, variants, shared)

    kb = kb if kb == BUILTIN else open_index(kb)  # the built-in directory is opened only if it is used
    loaded, evaluations = [], []
    with open_cache("trials", fresh, source_digest()) as cache:
        bench = Workbench(kb, cache)
        for source in corpora:
            for corpus, settings in _tasks(declared, source, options):
                loaded.append(corpus)
                feature_options = FeatureSettings.take(settings)
                protocol = EvaluationSettings.of(**settings)
                if chosen:
                    log.info("Measuring on %s.", corpus.name)
                    evaluations.append(bench.evaluate(corpus, chosen, protocol, feature_options))
    exhibits = declared.show(Run(declared.title, loaded, evaluations, shared, kb))
    return Findings(name, declared.title, exhibits, evaluations, notes, bench.versions())


def _chosen_variants(
    experiment: Experiment, names: Sequence[str], settings: FeatureSettings
) -> tuple[list[Variant], list[str]]:
    """The variants to run, and the notes that a reader of their results needs."""
    known = {each.name.casefold(): each for each in experiment.variants}
    for name in names:
        if name.casefold() not in known:
            listed = ", ".join(repr(each.name) for each in experiment.variants) or "none"
            raise InputError(f"This experiment has no variant {name!r}; it has {listed}.")
    chosen = [each for name, each in known.items() if not names or name in map(str.casefold, names)]
    notes = [experiment.note] if experiment.note else []
    if not names and settings.language not in (None, "en") and not settings.spacy_model:
        untagged = [each for each in chosen if not needs_tagger(each.features)]
        if left_out := ", ".join(each.name for each in chosen if each not in untagged):
            notes.append(f"Not run, for want of a tagger (name one with --spacy-model): {left_out}.")
        chosen = untagged
    return chosen, notes


def _tasks(
    experiment: Experiment, source: Corpus | Path, given: Mapping[str, Any]
) -> Iterator[tuple[Corpus, dict[str, Any]]]:
    """A corpus as each of its tasks needs it, with the other options. An unknown corpus is one task."""
    reading = CorpusSettings.take(dict(given))
    corpus = source if isinstance(source, Corpus) else load_corpus(source, **reading)
    declared = [task.options for task in experiment.tasks if task.corpus == corpus.name] or [{}]
    merged = [_overridden({**experiment.options, **each}, given) for each in declared]
    for options in [each for at, each in enumerate(merged) if each not in merged[:at]]:
        for name in experiment.required:
            if not options.get(name):
                raise InputError(f"On {corpus.name} this experiment needs --{name}; give it.")
        rest = dict(options)
        if (own := CorpusSettings.take(rest)) == reading:
            task = corpus
        elif isinstance(source, Corpus):
            raise InputError(f"This experiment reads {corpus.name} with options of its own; give its path.")
        else:
            task = load_corpus(source, **own)
        details = ", ".join(filter(None, [own.get("label_set"), " + ".join(_under(rest))]))
        yield replace(task, name=f"{task.name} ({details})" if details else task.name), rest


def _under(options: Mapping[str, Any]) -> tuple[str, ...]:
    return FeatureSettings.of(under=options.get("under")).under


def _overridden(declared: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """A protocol that the user gives replaces the declared one whole."""
    replaced = PROTOCOL if PROTOCOL & given.keys() else set()
    return {name: value for name, value in declared.items() if name not in replaced} | dict(given)
