import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer import IndexSettings
from indexer.build.pruning import Section, prune


def homes(sizes, odp=True, **options):
    """The concept of each topic, or None, all without "Top/"."""
    sections = {Section(f"Top/{path}", odp): size for path, size in sizes.items()}
    topics = {"/".join(s.path.split("/")[:n]) for s in sections for n in range(1, s.path.count("/") + 2)}
    tree = prune(sections, topics, IndexSettings(**options))
    return [
        tree.concepts[tree.concept_of[s]].removeprefix("Top/") if s in tree.concept_of else None
        for s in sections
    ]


@pytest.mark.parametrize(
    ("topic", "concept"),
    [
        ("World/Deutsch/Sport", None),
        ("Adult/Arts", None),
        ("News/Weather", None),
        ("Kids_and_Teens/Games", None),
        ("Sports/News", "Sports/News"),
        ("aa/bb/cc/dd/ee/ff/gg/hh/ii", "aa/bb/cc/dd/ee/ff/gg"),
        ("Arts/Movies/Titles/S/Star_Wars/Cast/Main/Hamill", "Arts/Movies/Titles/Star_Wars/Cast/Main/Hamill"),
        ("Arts/Movies/Titles/M/M", "Arts/Movies/Titles/M"),
        ("Arts/Bands/7", "Arts/Bands"),
        ("Computers/Programming/Languages/C/Compilers", "Computers/Programming/Languages/C/Compilers"),
        ("Regional/Africa/Localities/K/Kimberley/Health/Clinics", "Regional/Africa/Localities/Kimberley"),
        ("Regional/Europe/Business_and_Economy/Banks", "Regional/Europe"),
        ("Society/Health/Clinics", "Society/Health/Clinics"),
    ],
)
def test_the_papers_rules_hold_for_the_odp_alone(topic, concept):
    assert homes({topic: 10}) == [concept]
    assert homes({topic: 1}, odp=False) == [topic]


def test_a_topic_named_by_a_letter_is_no_letter_level():
    topics = ["Health/Vitamins/C", "Health/Vitamins/Folate", "Health/Vitamins/Niacin"]
    assert homes(dict.fromkeys(topics, 10)) == topics


def test_folded_listings_count_for_their_parent():
    sizes = {"Arts/Music/Jazz": 6, "Arts/Music/Folk": 4, "Arts/Dance": 9, "Arts/Film": 10, "Games": 9}
    assert homes(sizes) == ["Arts/Music", "Arts/Music", "Arts", "Arts/Film", "Top"]


def test_a_users_taxonomy_is_pruned_when_asked():
    sizes = {"aa/bb/cc": 5, "aa/dd": 1, "ee": 5}
    assert homes(sizes, odp=False, min_listings=2, max_depth=2, exclude=["ee"]) == ["aa/bb", "aa", None]


def test_include_and_exclude():
    sizes = {"News/Weather": 10, "News/Satire": 10, "Arts": 10}
    assert homes(sizes, include=["News"], exclude=["News/Satire", "Arts"]) == ["News/Weather", None, None]


def test_another_language_takes_its_world_branch_as_the_root():
    sizes = {"Sports": 10, "World/Italiano/Salute/Dieta": 10, "World/Italiano/Regionale/Italia/Salute": 10}
    expected = [None, "World/Italiano/Salute/Dieta", "World/Italiano/Regionale/Italia"]
    assert homes(sizes, language="it", max_depth=3) == expected


names = st.sampled_from(["Arts", "Arts-x", "Regional", "Health", "A", "World", "Italiano"])
sections = st.builds(
    Section, st.lists(names, max_size=9).map(lambda path: "/".join(["Top", *path])), st.booleans()
)


@given(st.dictionaries(sections, st.integers(1, 12)), st.sampled_from(["en", "it"]))
def test_folding_loses_no_listing_and_leaves_a_forest(listings, language):
    settings = IndexSettings(include=("Top", "World"), language=language)
    tree = prune(listings, {section.path for section in listings}, settings)
    assert tree.concept_of.keys() == listings.keys()
    for concept, (path, parent) in enumerate(zip(tree.concepts, tree.parents, strict=True)):
        assert parent == -1 or (parent < concept and tree.concepts[parent] == path.rpartition("/")[0])
