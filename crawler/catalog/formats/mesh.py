"""The descriptors of Medical Subject Headings (MeSH) in the XML of the US National Library of Medicine."""

from collections.abc import Iterable, Iterator

from lxml import etree

from ...common.errors import InputError
from ...readers.archives import Member
from ...readers.encoding import tidy
from ..entries import Entry, Reading
from ..hierarchy import Descriptor, thesaurus_entries
from .xml_records import root_tag, xml_records

MESH_URI = "http://id.nlm.nih.gov/mesh/"  # followed by a descriptor's id

# The first letter of a tree number. The file itself does not name these.
CATEGORIES = {
    "A": "Anatomy",
    "B": "Organisms",
    "C": "Diseases",
    "D": "Chemicals and Drugs",
    "E": "Analytical, Diagnostic and Therapeutic Techniques, and Equipment",
    "F": "Psychiatry and Psychology",
    "G": "Phenomena and Processes",
    "H": "Disciplines and Occupations",
    "I": "Anthropology, Education, Sociology, and Social Phenomena",
    "J": "Technology, Industry, and Agriculture",
    "K": "Humanities",
    "L": "Information Science",
    "M": "Named Groups",
    "N": "Health Care",
    "V": "Publication Characteristics",
    "Z": "Geographicals",
}


def recognises(file: Member) -> bool:
    return root_tag(file) == "DescriptorRecordSet"


def read(files: Iterable[Member], _: Reading) -> Iterator[Entry]:
    """A tree number such as C19.246.099 is one place of a descriptor, below the one that has C19.246."""
    descriptors = {}
    numbers: dict[str, str] = {}
    for file in files:
        for record in xml_records(file, ("DescriptorRecord",)):
            identifiers, names = _texts(record, "DescriptorUI"), _texts(record, "DescriptorName/String")
            if not (identifiers and names):
                raise InputError(f"{file.where}, line {record.sourceline}: a descriptor has no id or name.")
            descriptors[identifiers[0]] = Descriptor(
                names[0],
                other_names=_texts(record, "ConceptList/Concept/TermList/Term/String"),
                notes=_texts(record, "ConceptList/Concept/ScopeNote"),
            )
            numbers |= dict.fromkeys(_texts(record, "TreeNumberList/TreeNumber"), identifiers[0])
    # Categories stand above the descriptors that have no ancestor in the file.
    categories = {}
    for number, identifier in numbers.items():
        above = number.rpartition(".")[0]
        while above and above not in numbers:
            above = above.rpartition(".")[0]
        descriptors[identifier].parents.append(numbers[above] if above else number[0])
        if not above and number[0] in CATEGORIES:
            categories[number[0]] = Descriptor(CATEGORIES[number[0]], is_heading=True)
    yield from thesaurus_entries(descriptors | categories)


def _texts(record: etree._Element, path: str) -> list[str]:
    texts = (" ".join(tidy(each.text or "").split()) for each in record.iterfind(path))
    return list(filter(None, texts))
