"""What `download` can fetch, where from, and whom it credits."""

import re
from dataclasses import dataclass

from crawler import InputError

CURLIE_CREDIT = (
    "With content from Curlie.org - the largest human-edited directory of the web. "
    "Contribute by submitting a website or becoming an editor."
)


@dataclass(frozen=True)
class Dataset:
    file_name: str
    url: str
    credit: str
    sha256: str | None = None
    is_wiki: bool = False  # a compressed MediaWiki dump, and not an archive of files


def wikipedia(language: str) -> Dataset:
    """The articles and categories of the Wikipedia at LANGUAGE.wikipedia.org."""
    if not re.fullmatch(r"simple|[a-z]{2,3}(-[a-z]+)*", language.lower()):
        raise InputError(
            f"--language must be a Wikipedia's code, such as simple, en or de, not {language!r}."
        )
    wiki = language.lower().replace("-", "_") + "wiki"
    name = f"{wiki}-latest-pages-articles.xml.bz2"
    credit = "Text by Wikipedia's contributors (CC BY-SA 4.0)."
    return Dataset(name, f"https://dumps.wikimedia.org/{wiki}/latest/{name}", credit, is_wiki=True)


DATASETS = {
    "curlie": Dataset(
        "curlie-rdf-all.tar.gz", "https://curlie.org/directory-dl", f"{CURLIE_CREDIT} (CC BY 3.0)"
    ),
    "wikipedia": wikipedia("simple"),
    "reuters21578": Dataset(
        "reuters21578.tar.gz",
        "http://archive.ics.uci.edu/ml/machine-learning-databases/reuters21578-mld/reuters21578.tar.gz",
        "Reuters-21578, Distribution 1.0 (Lewis, 1997). For research only.",
        "3bae43c9b14e387f76a61b6d82bf98a4fb5d3ef99ef7e7075ff2ccbcf59f9d30",
    ),
    "20news-19997": Dataset(
        "20news-19997.tar.gz",
        "http://qwone.com/~jason/20Newsgroups/20news-19997.tar.gz",
        "20 Newsgroups (Lang, 1995).",
    ),
    "20news-bydate": Dataset(
        "20news-bydate.tar.gz",
        "https://ndownloader.figshare.com/files/5975967",
        "20 Newsgroups (Lang, 1995), split by Rennie.",
        "8f1b2514ca22a5ade8fbb9cfa5727df95fa587f4c87b786e15c759fa66d95610",
    ),
    "ohsumed": Dataset(
        "ohsumed-first-20000-docs.tar.gz",
        "http://disi.unitn.it/moschitti/corpora/ohsumed-first-20000-docs.tar.gz",
        "OHSUMED (Hersh et al., 1994), labelled by the NLM's indexers. "
        "For experiments only: it is incomplete and out of date.",
    ),
    "movies": Dataset(
        "review_polarity.tar.gz",
        "http://www.cs.cornell.edu/people/pabo/movie-review-data/review_polarity.tar.gz",
        "Movie reviews, polarity data v2.0 (Pang and Lee, 2004).",
        "fc0dccc2671af5db3c5d8f81f77a1ebfec953ecdd422334062df61ede36b2179",
    ),
    "snippets": Dataset(
        "data-web-snippets.tar.gz",
        "http://jwebpro.sourceforge.net/data-web-snippets.tar.gz",
        "Search snippets (Phan, Nguyen and Horiguchi, 2008).",
    ),
}
