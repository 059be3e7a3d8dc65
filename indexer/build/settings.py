"""What kind of index to build. A knowledge base remembers these from one build to the next."""

from dataclasses import dataclass

from crawler import LANGUAGES, Settings, option


@dataclass(frozen=True)
class IndexSettings(Settings):
    """The defaults are those of Gabrilovich and Markovitch (2007), sections 4.2 and 5.2.1."""

    min_listings: int | None = option(
        None,
        "Fold a topic with fewer listings into its parent.  [default: 10; your own topics: 1]",
        minimum=0,
    )
    max_depth: int | None = option(
        None, "Fold deeper topics into their parents.  [default: 7; your own topics: no limit]", minimum=1
    )
    include: tuple[str, ...] = option((), "Keep a branch that would be dropped.", metavar="TOPIC")
    exclude: tuple[str, ...] = option((), "Drop a branch.", metavar="TOPIC")
    language: str | None = option(
        None, "Change the knowledge base's language.", choices=LANGUAGES, metavar="CODE"
    )
    noise_filter: bool = option(True, "Leave out boilerplate, and parked, error and foreign pages.")
    min_documents: int | None = option(
        None, "Drop terms that fewer documents hold.  [default: 5; your own short topics: 1]", minimum=1
    )
    attributes: int = option(1000, "The most terms in a concept's vector.", minimum=1)
    select: str = option("df", "How to choose them.", choices=("df", "ig", "chi2", "odds"))
    title_weight: int = option(3, "What a word in a title or topic name counts.", minimum=1, maximum=1000)
    description_weight: int = option(1, "What a word in a description counts.", minimum=1, maximum=1000)
    pick_weight: int = option(2, "The factor for all words of an editor's pick.", minimum=1, maximum=1000)
    latent: int = option(
        300, "Dimensions of the dense term vectors; 0 for none.", minimum=0, maximum=1000, metavar="DIMS"
    )
