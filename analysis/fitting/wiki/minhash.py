"""The likeness of two texts by weighted min-hash, as in the enrichment paper's section 4.2.1."""

from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from analysis.text.vectors import Vector

HASHES = 512
EMPTY = np.iinfo(np.uint64).max

Sketch = NDArray[np.uint64]


def sketch(weights: Vector) -> Sketch:
    """For each hash, a word takes part with the chance of its weight, and the least one wins."""
    if not weights:
        return np.full(HASHES, EMPTY, np.uint64)
    words = np.array([crc32(word.encode()) for word in weights], np.uint64)
    chances = np.array(list(weights.values())) / max(weights.values())
    draws = _scramble(words[:, None] * np.uint64(HASHES) + np.arange(HASHES, dtype=np.uint64))
    ranks = np.where(draws / EMPTY <= chances[:, None], _scramble(draws), np.uint64(EMPTY))
    least: Sketch = ranks.min(axis=0)
    return least


def likeness(first: Sketch, other: Sketch) -> float:
    """An estimate of the weighted Jaccard index, from 0 to 1."""
    return float(np.mean((first == other) & (first != EMPTY)))


def _scramble(numbers: Sketch) -> Sketch:
    """SplitMix64's mixing function."""
    numbers = numbers + np.uint64(0x9E3779B97F4A7C15)
    numbers = (numbers ^ (numbers >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    numbers = (numbers ^ (numbers >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return numbers ^ (numbers >> np.uint64(31))
