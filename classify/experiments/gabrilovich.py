"""Gabrilovich and Markovitch (2007), "Harnessing the Expertise of 70,000 Human Editors"."""

from dataclasses import replace

from ..evaluation.exhibits import Exhibit
from ..evaluation.trials import Variant
from .declaration import Experiment, Run, Task
from .inspections import Attributes, Sizes, TopConcepts, UnderTheGlass, timings
from .layouts import Curves, Gains, gain_by_size

SVM = "svm-light"
BASELINE = Variant("Baseline", "words", SVM, {"under": ()})
GENERATED = Variant("Feature generation", "paper", SVM)

TENS = [f"10{letter}" for letter in "ABCDE"]
REUTERS = [Task("Reuters-21578", {"label_set": each}) for each in ("10", "90")]
INDUSTRIES = [Task("RCV1", {"label_set": f"industry-{each}"}) for each in ("16", *TENS)]
TOPICS = [Task("RCV1", {"label_set": f"topic-{each}"}) for each in ("16", *TENS)]
MESH = [Task("OHSUMED (MeSH)", {"label_set": each}) for each in TENS]
FOLDED = [Task("20 Newsgroups", {"folds": 4}), Task("Movie reviews", {"folds": 4})]
COLLECTIONS = [*REUTERS, *INDUSTRIES, *TOPICS, *MESH, *FOLDED]
SHORT_MESH = [replace(each, options={**each.options, "without_abstracts": True}) for each in MESH]

SAMPLE_CONCEPTS = """
    Top/Business/Financial_Services Top/Computers/Artificial_Intelligence Top/Health/Nutrition
    Top/Home/Cooking Top/Recreation/Travel Top/Regional/Europe/Switzerland Top/Science Top/Shopping/Gifts
    Top/Society/History Top/Sports/Golf
"""
COMINCO = (
    "Cominco's share of production was 43,000 short tons of copper, 340,000 ounces of silver "
    "and 800 ounces of gold."
)
TECK = (
    "'Cominco, 29.5 percent owned by a consortium led by Teck, is optimistic that the talks will soon be "
    "concluded,' spokesman Don Townson told Reuters."
)
RUMSFELD = "Rumsfeld appeared with Gen. Richard Myers, chairman of the Joint Chiefs of Staff."
HERCEPTIN = (
    "Herceptin is a so-called targeted therapy because of its ability to attack diseased cells "
    "and leave healthy ones alone."
)
SENTENCES = [
    RUMSFELD,
    "The new film follows Anakin's descent into evil and lust for power.",
    "On a night when Dirk Nowitzki (34 points), Jerry Stackhouse (29), Josh Howard (19) and Jason Terry (17) "
    "all came up big, he couldn't match their offensive contributions.",
    HERCEPTIN,
    "Kinship with others is based either on blood ties or on marital ties.",
    "Our tie shop includes plain solid colour ties, novelty ties, patterned silk ties, and men's bow ties.",
]

CONTEXTS = [
    BASELINE,
    Variant("FG/doc", "paper", SVM, {"contexts": ("document",)}),
    replace(GENERATED, name="FG/multi"),
    *(
        Variant(f"FG/words: {size}", "paper", SVM, {"contexts": ("windows",), "window": size})
        for size in (1, 2, 3, 5, 10, 20)
    ),
]
SELECTION = [
    replace(BASELINE, name="BOW"),
    *(
        Variant(f"{series}: {share}", features, SVM, {"share": share})
        for series, features in (("BOW+GEN", "paper"), ("GEN", "concepts"))
        for share in (0.005, 0.01, 0.05, 0.1, 0.2, 0.5, 1.0)
    ),
]
BY_SHARE = Curves("share", "share of the generated features kept")


def worked_examples(run: Run) -> list[Exhibit]:
    return [*TopConcepts(SENTENCES)(run), *UnderTheGlass(["15264", "16143", "18748"])(run)]


def against_wordnet(run: Run) -> list[Exhibit]:
    examples = TopConcepts([RUMSFELD, HERCEPTIN], synsets=True)(run)
    return [*examples, *(Gains()(run) if run.evaluations else ())]


EXPERIMENTS = {
    "gm-table1": Experiment(
        "Examples of attribute selection",
        show=Attributes(SAMPLE_CONCEPTS.split()),
        note="The paper ranks by information gain here: index with `--select ig --attributes 10` for that.",
        needs_corpus=False,
    ),
    "gm-table2": Experiment("The concepts of a sentence", show=TopConcepts([COMINCO]), needs_corpus=False),
    "gm-table3": Experiment(
        "The concepts of a noisier sentence", show=TopConcepts([TECK]), needs_corpus=False
    ),
    "gm-table4": Experiment(
        "With and without feature generation", [BASELINE, GENERATED], Gains(), COLLECTIONS
    ),
    "gm-table5": Experiment(
        "One branch of the knowledge base against all of it",
        [BASELINE, replace(GENERATED, name="Branch"), Variant("Whole", "paper", SVM, {"under": ()})],
        Gains(),
        [
            replace(task, options={**task.options, "under": branches})
            for branches, tasks in {
                ("Business",): [*REUTERS, INDUSTRIES[0], TOPICS[0]],
                ("Health",): MESH,
                ("Health", "Science"): MESH,
                ("Arts",): FOLDED[1:],
            }.items()
            for task in tasks
        ],
        required=["under"],
    ),
    "gm-table6": Experiment(
        "Short documents, with and without feature generation",
        [BASELINE, GENERATED],
        Gains(),
        [*REUTERS, *INDUSTRIES, *TOPICS, *SHORT_MESH, FOLDED[0]],
        {"titles_only": True},
    ),
    "gm-table7": Experiment("Sizes of the test collections", show=Sizes()),
    "gm-figure4": Experiment(
        "The length of contexts", CONTEXTS, Curves("window", "words in a context"), FOLDED
    ),
    "gm-figure5": Experiment("Feature selection", SELECTION, BY_SHARE, FOLDED),
    "gm-figure6": Experiment("Feature selection", SELECTION, BY_SHARE, TOPICS[:1]),
    "gm-figure7": Experiment("Gain by label size", [BASELINE, GENERATED], gain_by_size, INDUSTRIES[1:]),
    "gm-figure8": Experiment("Gain by label size", [BASELINE, GENERATED], gain_by_size, TOPICS[1:]),
    "gm-examples": Experiment(
        "Worked examples (section 5.3)", [BASELINE, GENERATED], worked_examples, FOLDED, needs_corpus=False
    ),
    "gm-timings": Experiment("Speed of feature generation (section 5.10)", show=timings),
    "gm-wordnet": Experiment(
        "Concepts against WordNet (Appendix B)",
        [BASELINE, Variant("WordNet", "words+synsets", SVM), GENERATED],
        against_wordnet,
        COLLECTIONS,
        needs_corpus=False,
    ),
}
