import pytest

from crawler import InputError, kept_branch, resolve_topic, topic_path

PATHS = ["Top", "Top/Sports", "Top/Sports/Golf", "Top/Sports/Water_Sports", "Top/Net/TCP∕IP"]


@pytest.mark.parametrize("typed", ["A/B c", "Top/A/B c", "/A/B  c/", "A > B c", "Top>A>B c", "A / B c"])
def test_spellings_of_a_path(typed):
    assert topic_path(typed) == "Top/A/B c"


def test_a_slash_between_arrows_is_no_level():
    assert topic_path("Net > TCP/IP").split("/") == ["Top", "Net", "TCP∕IP"]
    assert resolve_topic("net/tcp/ip", PATHS) == "Top/Net/TCP∕IP"


def test_depth_has_a_limit():
    with pytest.raises(InputError, match="100 levels"):
        topic_path("a/" * 101)


def test_a_topic_is_found_however_it_is_typed():
    assert resolve_topic("sports > water sports", PATHS) == "Top/Sports/Water_Sports"
    assert resolve_topic("Top", PATHS) == "Top"


@pytest.mark.parametrize("typed", ["Golf", "Sports/Gulf"])
def test_a_near_miss_is_offered(typed):
    with pytest.raises(InputError, match="did you mean Top/Sports/Golf"):
        resolve_topic(typed, PATHS)


@pytest.mark.parametrize(
    ("path", "options", "kept"),
    [
        ("Top/Arts", {}, True),
        ("Top/News/Weather", {}, False),
        ("Top/Newsletters", {}, True),
        ("Top/News/Weather", {"include": ["news > weather"]}, True),
        ("Top/News/Weather", {"odp": False}, True),
        ("Top/Arts/Music/Jazz", {"exclude": ["Arts"], "include": ["Arts/Music"]}, True),
        ("Top/Arts/Film", {"exclude": ["Arts"], "odp": False}, False),
        ("Top/World/Italiano/Arte", {}, False),
        ("Top/World/Italiano/Arte", {"language": "it"}, True),
        ("Top/Arts", {"language": "it"}, False),
    ],
)
def test_the_deepest_rule_decides(path, options, kept):
    assert kept_branch(path, **{"language": "en", **options}) is kept
