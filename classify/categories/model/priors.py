"""How much each signal counts where a directory has too few listings to tell."""

from collections.abc import Collection


def prior_for(kind: str, embeddings: Collection[str]) -> dict[str, float]:
    return {"words share": 4, "words path share": 4, "latent share": 3, "path doubt": -1}
