import pytest

from indexer import Analyzer

WRAPPED = (
    "Shares rose on Monday, traders said, after the Federal\nReserve left its main lending rate where it was."
)


@pytest.mark.parametrize(
    "marked",
    [
        "Apple Inc. said on Jan. 5 that Prof. Lee, the world No. 1, climbed Mt. Fuji.| It was cold.",
        "Yahoo! Inc. hired Mass. Gov. Baker.| He fell ill.| Staff left.",
        "Gen. Myers met U.S. Navy staff.| They left!| Why?| Nobody knows.",
        "He moved to the U.S.| The rest stayed with Acme Corp.| But J. A. Smith left at 5 p.m. on Friday.",
        "She said no.| Twelve people heard it.| so did we",
        "It rose 5.5 pct\nin May.| Then it fell",
        "they drive .| \nthey crash .| one dies",
        '"Stop."| He did.|\n \nNew paragraph',
        '"Why?" she asked... and left.',
        "Stocks fall on rate fears|\nArsenal win the cup|\niPhone sales slow",
        "Rates stay put|\n" + WRAPPED,
        "1. Mix the flour.|\n2. Bake it.",
        "今天下雨。|他说：“好！”|我们走吧",
        "यह घर है।| वह स्कूल है।",
    ],
)
def test_sentences(marked):
    assert Analyzer().sentences(marked.replace("|", "")) == [each.strip() for each in marked.split("|")]


def test_version_1_splits_as_it_did():
    assert Analyzer(version=1).sentences("Prof. Lee left\nMr. Li came") == ["Prof.", "Lee left\nMr. Li came"]
