"""The options of feature generation."""

from dataclasses import dataclass

from crawler import LANGUAGES, Settings, option

RESOLUTIONS = ("words", "windows", "sentences", "paragraphs", "document")
PAPER_CONTEXTS = ("words", "sentences", "paragraphs", "document")


@dataclass(frozen=True)
class FeatureSettings(Settings):
    """For the set `paper`, the defaults are those of Gabrilovich and Markovitch, section 5.2."""

    language: str | None = option(
        None,
        "Language of the documents; by default it is detected.",
        choices=LANGUAGES,
        metavar="CODE",
    )
    under: tuple[str, ...] = option((), "Use only the concepts of this branch.", metavar="TOPIC")
    contexts: tuple[str, ...] = option(
        (),
        "Resolution at which text is matched; by default the document, or for `paper` all but windows.",
        choices=RESOLUTIONS,
    )
    window: int = option(10, "Words in a window.", minimum=1)
    top_concepts: int = option(10, "Concepts generated for each context.", minimum=1)
    ancestors: bool = option(True, "Generate each concept's ancestors too.")
    title_weight: float = option(2.0, "How many times a title counts.", minimum=0)
    min_documents: int | None = option(
        None, "Drop rarer features; by default 1, or 3 for `paper` and `words`.", minimum=1
    )
    share: float | None = option(
        None,
        "Share of its concepts that `paper` keeps; by default chosen on training data.",
        minimum=0,
        maximum=1,
    )
    selection: str = option("ig", "How `paper` ranks concepts.", choices=("ig", "chi2", "odds", "df"))
    weighting: str = option("ltc", "SMART code of the feature weights.", choices=("ltc", "lnc", "btc", "bnc"))
    spacy_model: str | None = option(None, "The tagger of the linguistic sets; by default en_core_web_sm.")
