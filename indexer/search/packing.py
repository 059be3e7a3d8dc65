"""The compact form in which a pack stores an index's two large arrays.

Both become bytes with few distinct values, which deflate then codes in four or five bits each. No attribute
is dropped. An index that is small anyway is rounded more finely.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from .files import BuildFiles

Floats = NDArray[np.float32]

SMALL = 3_000_000  # numbers in an array
FAR = 255  # stands for a gap that does not fit in a byte
DIMS = 128  # that are kept of a large latent space


def pack_postings(postings: csr_array) -> dict[str, NDArray[Any]]:
    """Concepts become gaps from the one before; weights, logarithmic steps down from their term's highest."""
    firsts, sizes = postings.indptr[:-1], np.diff(postings.indptr)
    gaps = np.diff(postings.indices, prepend=np.int32(0))
    gaps[firsts] = postings.indices[firsts]
    highest = np.maximum.reduceat(postings.data, firsts)
    steps = np.log2(np.repeat(highest, sizes) / postings.data) * _steps_an_octave(postings.nnz)
    return {
        "postings.sizes.npy": sizes,
        "postings.gaps.npy": gaps.clip(max=FAR).astype(np.uint8),
        "postings.far.npy": gaps[gaps >= FAR],
        "postings.highest.npy": highest,
        "postings.steps.npy": steps.round().clip(max=255).astype(np.uint8),
    }


def unpack_postings(files: BuildFiles, concepts: int) -> csr_array:
    sizes, gaps, far, highest, steps = (
        files.array(f"postings.{part}.npy") for part in ("sizes", "gaps", "far", "highest", "steps")
    )
    starts = np.concatenate([[0], sizes]).cumsum(dtype=sizes.dtype)
    holders = gaps.astype(np.int32)
    holders[gaps == FAR] = far
    holders[starts[1:-1]] -= np.add.reduceat(holders, starts[:-1])[:-1]  # so that each term starts anew
    holders.cumsum(out=holders)
    factors = np.exp2(-np.arange(256, dtype=np.float32) / _steps_an_octave(len(steps)))
    weights = factors[steps] * np.repeat(highest, sizes)
    postings = csr_array((weights, holders, starts), shape=(len(sizes), concepts))
    postings.check_format()  # compiled loops trust these positions, and a pack may come from anyone
    lengths = np.sqrt(np.bincount(holders, np.square(weights), concepts)).astype(np.float32)
    postings.data /= lengths[holders]
    return postings


def pack_latent(latent: Floats) -> dict[str, NDArray[Any]]:
    """Each vector becomes whole multiples of a unit of its own, stored one dimension after another."""
    small = latent.size <= 4 * SMALL
    latent = latent if small else latent[:, :DIMS]
    units = np.sqrt(np.square(latent).mean(axis=1)).clip(1e-30) * np.float32(0.25 if small else 0.6)
    multiples = (latent / units[:, None]).round().astype(np.int8)
    return {"latent.units.npy": units, "latent.multiples.npy": multiples.T}


def unpack_latent(files: BuildFiles) -> Floats:
    multiples = np.ascontiguousarray(files.array("latent.multiples.npy").T)
    return np.asarray(multiples * files.array("latent.units.npy")[:, None], np.float32)


def _steps_an_octave(weights: int) -> int:
    """With 3, a weight is off by at most 12%; with 24, by 1.5%."""
    return 24 if weights <= SMALL else 3
