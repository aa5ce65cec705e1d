"""Texts as rows of terms, weighted by count and rarity.

scikit-learn's version is slow to import, and takes no rarity but its own.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, diags_array

from analysis.models.logistic import Floats


def count_terms(texts: Iterable[Iterable[str]]) -> csr_array:
    """A row for each text, and a column for each term in the order in which they first occur."""
    numbers: dict[str, int] = {}
    rows = [[numbers.setdefault(term, len(numbers)) for term in text] for text in texts]
    columns = np.array([number for row in rows for number in row], np.int64)
    starts = np.cumsum([0, *map(len, rows)])
    counts = csr_array((np.ones(len(columns)), columns, starts), shape=(len(rows), len(numbers)))
    counts.sum_duplicates()
    return counts


def spread_of(counts: csr_array) -> Floats:
    """How many texts have each term."""
    return np.bincount(counts.indices, minlength=counts.shape[1]).astype(np.float64)


def rarity_of(spread: ArrayLike, texts: int) -> Floats:
    """The inverse document frequency, which is above zero even for a term that all texts have."""
    return np.asarray(np.log(np.divide(texts + 1, spread)))


def weighted(counts: csr_array, rarity: Floats) -> csr_array:
    """Each further use of a term adds less than the one before."""
    weights = (1 + np.log(counts.data)) * rarity[counts.indices]
    return csr_array((weights, counts.indices, counts.indptr), shape=counts.shape)


def row_lengths(vectors: csr_array) -> Floats:
    return np.asarray(np.sqrt(vectors.power(2).sum(axis=1)))


def unit_rows(vectors: csr_array) -> csr_array:
    """The product of two such rows is their cosine. An empty row stays empty."""
    return csr_array(diags_array(1 / row_lengths(vectors).clip(min=1e-9)) @ vectors)
