"""The options of an evaluation."""

from dataclasses import dataclass

from crawler import InputError, Settings, option


@dataclass(frozen=True)
class EvaluationSettings(Settings):
    """With none of the protocol's options: the corpus's own split, or else five folds."""

    features: tuple[str, ...] = option(
        ("ngrams", "auto"), "A feature set; the first is the baseline.", metavar="SET"
    )
    classifier: tuple[str, ...] = option(("svm",), "A classifier, such as svm, prc or knn.", metavar="NAME")
    folds: int | None = option(None, "Cross-validate over all documents.", minimum=2, metavar="K")
    per_class: int | None = option(None, "Train on N random documents of each class.", minimum=1, metavar="N")
    repeats: int | None = option(
        None, "Repeat the folds or the draw; alone, make R random splits.", minimum=1, metavar="R"
    )
    test_share: float | None = option(
        None, "Share of the documents that a random split tests; by default 0.3.", minimum=0.01, maximum=0.99
    )
    seed: int = option(0, "Seed of every random choice.", minimum=0, maximum=2**32 - 1, metavar="S")
    titles_only: bool = option(False, "Classify the titles alone.")
    binary: bool = option(False, "Decide each label alone: by an SVM's sign, or by another's threshold.")

    def __post_init__(self) -> None:
        from ..learners.registry import CLASSIFIERS  # not sooner, since --help reads this module

        super().__post_init__()
        object.__setattr__(self, "classifier", tuple(map(str.lower, self.classifier)))
        for name in set(self.classifier) - CLASSIFIERS.keys():
            raise InputError(f"--classifier cannot be {name!r}; choose from {', '.join(CLASSIFIERS)}.")
        if not self.features or not self.classifier:
            raise InputError("Name at least one feature set and one classifier.")
        if self.folds and self.test_share:
            raise InputError("--folds and --test-share are two ways to split; give one of them.")
