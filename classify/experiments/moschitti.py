"""Moschitti and Basili (2004), "Complex Linguistic Features for Text Classification"."""

from ..evaluation.trials import Variant
from .declaration import Experiment
from .inspections import Sizes
from .layouts import ByLabel, Gains

SVM = "svm-light"
TWENTY_SPLITS = {"repeats": 20, "binary": True}
NOT_REUTERS3 = "The paper used Reuters3. Reuters-21578 stands in for it, and is not comparable."

ROCCHIO = [Variant("Rocchio", "tokens", "rocchio"), Variant("Rocchio ρ=1", "tokens", "rocchio-1")]
PRC = [Variant("PRC", "tokens", "prc"), Variant("PRC +CN", "tokens+cn", "prc")]
PRC_POS = Variant("PRC +POS+CN", "tokens+pos+cn", "prc")
SVMS = [Variant("SVM", "tokens", SVM), Variant("SVM +CN", "tokens+cn", SVM)]


def senses(kept: str) -> list[Variant]:
    methods = {"BL": "first", "Alg1": "gloss", "Concepts": "concept"}
    added = (Variant(name, f"{kept}senses-{method}", SVM) for name, method in methods.items())
    return [Variant("Tokens", "tokens", SVM), *added]


NO_ALG2 = "Concepts chooses each sense by similarity in concept space, in place of the commercial Alg2."

EXPERIMENTS = {
    "mb-table1": Experiment(
        "Characteristics of the corpora",
        show=Sizes(["tokens", "tokens+pos+cn", "linguistic-tokens", "tokens+senses-first"]),
    ),
    "mb-table2": Experiment(
        "PRC with features added to Linguistic-Tokens",
        [
            Variant("Linguistic-Tokens", "linguistic-tokens", "prc"),
            Variant("+CN", "linguistic-tokens+cn", "prc"),
            Variant("+CN+POS", "linguistic-tokens+pos+cn", "prc"),
        ],
        Gains(["micro_bep"]),
        options={"binary": True},
        note=NOT_REUTERS3,
    ),
    "mb-table3": Experiment(
        "Phrases and parts of speech (Reuters)",
        [*ROCCHIO, *PRC, PRC_POS, *SVMS],
        ByLabel(),
        options=TWENTY_SPLITS,
        note=NOT_REUTERS3,
    ),
    "mb-table4": Experiment("Phrases (OHSUMED)", [*ROCCHIO, *PRC, *SVMS], ByLabel(), options=TWENTY_SPLITS),
    "mb-table5": Experiment(
        "Phrases and parts of speech (Italian)",
        [*ROCCHIO, *PRC, PRC_POS],
        ByLabel(),
        options=TWENTY_SPLITS | {"language": "it"},
        note="The paper used ANSA's news, which are not public. No other corpus is comparable.",
    ),
    "mb-table6": Experiment(
        "Noun senses (Reuters)", senses("tokens+"), ByLabel(["f1"]), options=TWENTY_SPLITS, note=NO_ALG2
    ),
    "mb-table7": Experiment(
        "Noun senses (20 Newsgroups)", senses("tokens+"), ByLabel(["f1"]), options=TWENTY_SPLITS, note=NO_ALG2
    ),
    "mb-replacing": Experiment(
        "Senses in place of their nouns (section 3.3)",
        senses(""),
        Gains(["micro_f1"]),
        options=TWENTY_SPLITS,
        note=NO_ALG2,
    ),
}
