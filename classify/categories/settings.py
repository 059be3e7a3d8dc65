"""The options of `categorize`."""

from dataclasses import dataclass

from crawler import Settings, option

# The options of a crawl that apply to a list of URLs.
FETCH_OPTIONS = "allow_private", "delay", "timeout", "concurrency", "contact", "proxy", "dns"


@dataclass(frozen=True)
class CategorySettings(Settings):
    k: int = option(1, "The most topics for an input.", minimum=1, metavar="N")
    depth: int | None = option(None, "Cut every topic to this many levels below Top.", minimum=1, metavar="N")
    min_score: float | None = option(
        None,
        "Give the deepest topics that are at least this likely; 0 always gives one.  "
        "[default: 0.5 / k, or 0.3 / k for one of ten or more top-level topics]",
        minimum=0,
        maximum=1,
        metavar="X",
    )
    explain: bool = option(False, "Show the words behind each topic.")
    pages: int = option(4, "Pages to read from each site.", minimum=1, maximum=1000)
    by_page: bool = option(False, "Answer for each page of a web archive, and not for each host.")

    def threshold(self, branches: int = 0) -> float:
        """The score that a topic needs. Among many top-level `branches`, a lower one stands out."""
        usual = 0.3 if branches >= 10 else 0.5
        return usual / self.k if self.min_score is None else self.min_score
