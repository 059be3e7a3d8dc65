"""OHSUMED in its original format, with the MeSH label sets of Gabrilovich and Markovitch."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from crawler import InputError, Member, members

from .corpus import Corpus, Document
from .settings import CorpusSettings, choose_set

NAME = "OHSUMED (MeSH)"
ABSTRACTS = 10_000  # for training, and as many again for testing
_START = re.compile(rb"\s*\.I \d+\s+\.[A-Z]\s")
_TAG = re.compile(r"\.(I(?= \d+$)|[A-Z]$)")

# The label sets of Gabrilovich and Markovitch, Table 9.
MESH_SETS = {
    "10A": "B-Lymphocytes; Metabolism, Inborn Errors; Creatinine; Hypersensitivity; "
    "Bone Diseases, Metabolic; Fungi; New England; Biliary Tract; Forecasting; Radiation",
    "10B": "Thymus Gland; Insurance; Historical Geographic Locations; Leukocytes; Hemodynamics; Depression; "
    "Clinical Competence; Anti-Inflammatory Agents, Non-Steroidal; Cytophotometry; Hydroxy Acids",
    "10C": "Endothelium, Vascular; Contraceptives, Oral, Hormonal; Acquired Immunodeficiency Syndrome; "
    "Gram-Positive Bacteria; Diarrhea; Embolism and Thrombosis; Health Behavior; Molecular Probes; "
    "Bone Diseases, Developmental; Referral and Consultation",
    "10D": "Antineoplastic and Immunosuppressive Agents; Receptors, Antigen, T-Cell; Government; "
    "Arthritis, Rheumatoid; Animal Structures; Bandages; Italy; Investigative Techniques; "
    "Physical Sciences; Anthropology",
    "10E": "HTLV-BLV Infections; Hemoglobinopathies; Vulvar Diseases; Polycyclic Hydrocarbons, Aromatic; "
    "Age Factors; Philosophy, Medical; Antigens, CD4; Computing Methodologies; Islets of Langerhans; "
    "Regeneration",
}


def is_ohsumed(file: Member) -> bool:
    return bool(_START.match(file.head))


def read_ohsumed(files: Iterable[Member], settings: CorpusSettings) -> Corpus:
    """The first 20,000 abstracts of the last year, 1991; or the references among them that have none."""
    names = MESH_SETS[choose_set(settings.label_set, MESH_SETS, NAME)].split("; ")
    labels_of = _covering(names, settings.mesh_tree)
    last_year, abstracts = "", 0
    sides: tuple[list[Document], list[Document]] = ([], [])
    for reference in (each for file in files if is_ohsumed(file) for each in _references(file)):
        year = reference["U"][:2]  # a MEDLINE id begins with its year
        if year > last_year:
            last_year, abstracts, sides = year, 0, ([], [])
        if year < last_year or abstracts >= 2 * ABSTRACTS:
            continue
        if bool(reference["W"]) != settings.without_abstracts:
            terms = (term.partition("/")[0].strip("*. ").casefold() for term in reference["M"].split(";"))
            labels = tuple(sorted({label for term in terms for label in labels_of.get(term, ())}))
            sides[abstracts // ABSTRACTS].append(
                Document(reference["W"], reference["T"], labels, reference["U"])
            )
        abstracts += bool(reference["W"])
    return Corpus(NAME, *sides)


def _references(file: Member) -> Iterator[dict[str, str]]:
    fields: dict[str, list[str]] = {}
    value: list[str] = []
    for line in map(str.strip, file.lines("latin-1")):
        if not (tag := _TAG.match(line)):
            value.append(line)
            continue
        if tag[1] == "I" and fields:
            yield _joined(fields)
            fields = {}
        value = fields[tag[1]] = []
    yield _joined(fields)


def _joined(fields: dict[str, list[str]]) -> dict[str, str]:
    return {tag: " ".join(fields.get(tag, ())).strip() for tag in "UMTW"}


def _covering(labels: list[str], mesh_tree: str | None) -> dict[str, set[str]]:
    """For each MeSH term, the labels that it is, or that it lies under in the tree."""
    covering = defaultdict(set, {label.casefold(): {label} for label in labels})
    nodes = list(_tree_nodes(mesh_tree)) if mesh_tree else []
    for label in labels:
        roots = tuple(number for term, number in nodes if term == label.casefold())
        for term, number in nodes:
            if number.startswith(roots):
                covering[term].add(label)
    return covering


def _tree_nodes(path: str) -> Iterator[tuple[str, str]]:
    """The lines of the NLM's mtrees file, `Name;A01.047`, with a closing dot on each number."""
    for file in members(path):
        for number, line in enumerate(file.lines(), 1):
            term, found, position = line.strip().rpartition(";")
            if found:
                yield term.casefold(), f"{position}."
            elif position:
                raise InputError(
                    f"{file.where}, line {number}: not `Name;A01.047`; give a MeSH tree (mtrees) file."
                )
