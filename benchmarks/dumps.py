"""Generated dumps of the Open Directory's shape, whose URLs are all on loopback."""

import gzip
import random
import tarfile
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory

BRANCHES = ("Arts", "Business", "Computers", "Health", "Recreation", "Science", "Society", "Sports")
LISTINGS_PER_TOPIC = 4  # DMOZ had about a million topics for four million listings

Site = tuple[str, str, str]  # URL, title, description


def directory(listings: int, port: int = 8080, changed: float = 0) -> Iterator[tuple[str, list[Site]]]:
    """Topics, 7 levels deep, with their sites: 38% are deep links, and a few hosts have thousands.

    Addresses come in no order. A newer edition has a `changed` share of other URLs.
    """
    chance, edits = random.Random(0), random.Random(1)
    words = ["".join(chance.choices("etaoinshrdlucmp", k=chance.randint(3, 10))) for _ in range(50_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    prose = " ".join(chance.choices(words, cum_weights=weights, k=500_000))
    topics = -(-listings // LISTINGS_PER_TOPIC)
    for topic in range(topics):
        names = [words[topic // 7**level % 7**2 + 100 * level].title() for level in range(5, 0, -1)]
        path = "/".join([BRANCHES[topic * len(BRANCHES) // topics], *names, f"Topic_{topic}"])
        sites = []
        for number in range(topic * LISTINGS_PER_TOPIC, min(listings, (topic + 1) * LISTINGS_PER_TOPIC)):
            kind = chance.random()
            host = int(1000 ** chance.random() + chance.random() * 50) if kind < 0.3 else number + 2000
            address = host * 2_654_435_761 % (1 << 24)
            folder = f"members/{number}/" if kind < 0.38 else ""
            folder += "new/" if edits.random() < changed else ""
            url = f"http://127.{address >> 16}.{address >> 8 & 255}.{address & 255}:{port}/{folder}"
            at = chance.randrange(len(prose) - 200)
            sites.append((url, prose[at : at + 25].title(), prose[at + 25 : at + 150]))
        yield path, sites


def write_dmoz(path: Path, topics: Iterator[tuple[str, list[Site]]]) -> Path:
    with gzip.open(path, "wt", 1, "utf-8") as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n<RDF xmlns:r="http://www.w3.org/TR/RDF/" ')
        file.write('xmlns:d="http://purl.org/dc/elements/1.0/" xmlns="http://dmoz.org/rdf/">\n')
        for number, (topic, sites) in enumerate(topics):
            links = "".join(f'    <link r:resource="{url}"></link>\n' for url, _, _ in sites)
            pages = "".join(
                f'  <ExternalPage about="{url}">\n    <d:Title>{title}</d:Title>\n'
                f"    <d:Description>{description}</d:Description>\n"
                f"    <topic>Top/{topic}</topic>\n  </ExternalPage>\n"
                for url, title, description in sites
            )
            file.write(
                f'  <Topic r:id="Top/{topic}">\n    <catid>{number}</catid>\n{links}  </Topic>\n{pages}'
            )
        file.write("</RDF>\n")
    return path


def write_curlie(path: Path, topics: Iterator[tuple[str, list[Site]]]) -> Path:
    with TemporaryDirectory(dir=path.parent) as scratch:
        with (
            Path(scratch, "rdf-Top-s.tsv").open("w", encoding="utf-8") as categories,
            Path(scratch, "rdf-Top-c.tsv").open("w", encoding="utf-8") as listings,
        ):
            for number, (topic, sites) in enumerate(topics):
                categories.write(f"{number}\t{topic}\t{len(sites)}\t\t\t\n")
                listings.writelines("\t".join([*site, f"{number}\n"]) for site in sites)
        with tarfile.open(path, "w:gz", compresslevel=1) as archive:
            archive.add(scratch, "curlie-rdf")
    return path
