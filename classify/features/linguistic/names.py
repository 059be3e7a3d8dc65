"""The names of the linguistic feature sets."""

BASES = ("tokens", "linguistic-tokens")
DISAMBIGUATORS = ("first", "gloss", "concept")

LINGUISTIC_SETS = (
    *(base + added for base in BASES for added in ("", "+pos", "+cn", "+pos+cn")),
    *(f"{kept}senses-{method}" for kept in ("tokens+", "") for method in DISAMBIGUATORS),
    "words+synsets",
)


def needs_tagger(name: str) -> bool:
    return name in LINGUISTIC_SETS and name not in ("tokens", "words+synsets")
