"""Structural noise (Gabrilovich and Markovitch 2007, section 4.2.1): which topics become concepts."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import partial
from typing import NamedTuple

from crawler import kept_branch

from .settings import IndexSettings

ODP_MIN_LISTINGS = 10
ODP_MAX_DEPTH = 7

REGIONAL = frozenset(["Regional", "Régional", "Regionale", "Regionaal"])

#: What recurs under every place. The names of the directory's main branches count too, in any language.
TOPICAL = frozenset(
    """
    Arts_and_Entertainment Business_and_Economy Education Employment Environment Government
    Guides_and_Directories Health Maps_and_Views News_and_Media Real_Estate Recreation_and_Sports
    Science_and_Environment Shopping Society_and_Culture Transport Transportation Travel_and_Tourism Weather
    Bildung Gastgewerbe Gesellschaft Gesundheit Kultur Nachrichten_und_Medien Natur_und_Umwelt
    Reise_und_Tourismus Staat Verkehr Verzeichnisse_und_Portale Wirtschaft
    Actualité_et_médias Arts_et_culture Associations_et_organismes Commerce_et_économie
    Enseignement_et_formation Guides_et_annuaires Sports_et_loisirs Transports Voyage_et_tourisme
    État_et_politique
    Affari_e_Economia Arte_e_Intrattenimento Guide_e_Directory Istruzione_e_Formazione Notizie_e_Media
    Società_e_Cultura Sport_e_Tempo_Libero Trasporti Viaggi_e_Turismo
    Artes_y_entretenimiento Deportes_y_tiempo_libre Economía_y_negocios Educación Gobierno Guías_y_directorios
    Noticias_y_medios Transporte Viajes_y_turismo
    """.split()  # noqa: SIM905
)


class Section(NamedTuple):
    """The listings of one topic that come from DMOZ or Curlie (`odp`), or else from the user."""

    path: str
    odp: bool


class Tree(NamedTuple):
    concepts: list[str]  # sorted
    parents: list[int]  # -1 at the top of a branch
    concept_of: dict[Section, int]  # where each section's text goes, unless its branch is dropped


def prune(listings: Mapping[Section, int], topics: Collection[str], settings: IndexSettings) -> Tree:
    """Drop branches, shorten paths, then fold small topics into their parents.

    The root is no concept, since every text is about Top. Only if listings sit in it, or fold into it, does
    it stand for those, beside the branches. In another language its World branch is the root.
    """
    language = settings.language or "en"
    letters = letter_levels(topics)
    main_branches = {path.rpartition("/")[2] for path in topics if _parent(path) == _root(path, language)}
    topical = TOPICAL | (main_branches - REGIONAL)

    homes: dict[Section, str] = {}
    kept = partial(kept_branch, language=language, include=settings.include, exclude=settings.exclude)
    for section in (section for section in listings if kept(section.path, odp=section.odp)):
        root = _root(section.path, language) if section.odp else "Top"
        steps = (
            _odp_steps(section.path, root, letters, topical) if section.odp else section.path.split("/")[1:]
        )
        homes[section] = "/".join(
            [root, *steps[: settings.max_depth or (ODP_MAX_DEPTH if section.odp else None)]]
        )

    roots = {"Top"} | {_root(section.path, language) for section in homes if section.odp}
    sizes: Counter[str] = Counter()
    own: set[str] = set()
    for section, home in homes.items():
        for path in _lineage(home, roots):
            sizes[path] += listings[section]
            if not section.odp:
                own.add(path)
    least = settings.min_listings
    large = {
        path
        for path, size in sizes.items()
        if size >= (least if least is not None else 1 if path in own else ODP_MIN_LISTINGS)
    }
    for section, home in homes.items():
        while home not in large and home not in roots:
            home = _parent(home)
        homes[section] = home

    concepts = sorted(large | set(homes.values()))
    number = {path: position for position, path in enumerate(concepts)}
    parents = [number[_parent(path)] if _parent(path) in large else -1 for path in concepts]
    return Tree(concepts, parents, {section: number[home] for section, home in homes.items()})


def letter_levels(topics: Iterable[str]) -> set[str]:
    """The topics that only file others by initial, as in Titles/S/Star_Wars but not Languages/C."""
    children = defaultdict(list)
    for path in topics:
        parent, _, name = path.rpartition("/")
        children[parent].append(name)

    def files_by_initial(parent: str, letter: str) -> bool:
        if parent.endswith("Programming/Languages") or parent[-2:-1] == "/":
            return False
        letters = sum(len(name) == 1 for name in children[parent])
        below = children.get(f"{parent}/{letter}", [])
        in_a_bar = letters >= min(10, len(children[parent]) / 2)
        return in_a_bar or sum(name.startswith(letter) for name in below) > len(below) / 2

    initials = ((parent, name) for parent, names in children.items() for name in names if len(name) == 1)
    return {f"{parent}/{name}" for parent, name in initials if files_by_initial(parent, name)}


def _odp_steps(path: str, root: str, letters: Collection[str], topical: Collection[str]) -> list[str]:
    """The names from the root down, without letter levels, and under Regional only as far as places go."""
    steps: list[str] = []
    above = root
    for name in path[len(root) :].split("/")[1:]:
        above = f"{above}/{name}"
        if steps and steps[0] in REGIONAL and name in topical:
            break
        if above not in letters:
            steps.append(name)
    return steps


def _root(path: str, language: str) -> str:
    return "/".join(path.split("/")[:3]) if language != "en" and path.startswith("Top/World/") else "Top"


def _parent(path: str) -> str:
    return path.rpartition("/")[0]


def _lineage(path: str, roots: Collection[str]) -> Iterable[str]:
    """A topic and its ancestors below the root."""
    while path not in roots:
        yield path
        path = _parent(path)
