"""The earlier sections that each section may need, as a grid with a row for every section."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from analysis.models.logistic import Floats
from analysis.text.tf_idf import spread_of
from analysis.text.token_arrays import Flags, Ints, changes

MOST_CANDIDATES = 40
# A term in more sections than this points to none of them. Dropping it keeps the work linear.
WIDEST_SPREAD = 150
SECTIONS_AT_ONCE = 100
FAINT = 0.3  # a row's best match counts in full only if it is well above this


@dataclass(frozen=True, slots=True)
class Candidates:
    """Sections are numbered by their place in the book. Every sign is a grid of this shape."""

    earlier: Ints  # the most alike first
    real: Flags  # false for the cells that pad a row
    eligible: Flags  # for each section, whether another can need it

    def match(self, asked: csr_array, offered: csr_array, owner: Ints | None = None) -> Floats:
        """The product of each section's row of `asked` with each candidate's row of `offered`.

        Given the section that owns each row of `offered`, in order, a candidate's best row counts.
        """
        owner = np.arange(len(self.earlier)) if owner is None else owner
        grid = np.zeros(self.earlier.shape)
        for rows in _batches(len(grid)):
            parts = np.flatnonzero(np.isin(owner, self.earlier[rows]))
            products = (asked[rows] @ offered[parts].T).toarray()
            firsts = np.flatnonzero(changes(owner[parts]))
            best = np.zeros((len(products), len(grid)))
            best[:, owner[parts[firsts]]] = np.maximum.reduceat(products, firsts, axis=1)
            grid[rows] = np.take_along_axis(best, self.earlier[rows], axis=1)
        return grid * self.real


def find_candidates(vectors: csr_array, asking: Flags, eligible: Flags) -> Candidates:
    """For each asking section, the eligible ones before it whose vectors are most like its own."""
    count = len(eligible)
    telling = vectors[:, np.flatnonzero(spread_of(vectors) <= WIDEST_SPREAD)]
    by_term, places = telling.T.tocsr(), np.arange(count)
    earlier, real = [], []
    for rows in _batches(count):
        likeness = (telling[rows] @ by_term).toarray() * eligible * (places < places[rows, None])
        earlier.append(np.argsort(-likeness, kind="stable")[:, :MOST_CANDIDATES])
        real.append(np.take_along_axis(likeness, earlier[-1], axis=1) > 0)
    return Candidates(np.concatenate(earlier), np.concatenate(real) & asking[:, None], eligible)


def against_best(grid: Floats) -> Floats:
    """Each match as a share of its row's best."""
    return np.asarray(grid / (grid.max(axis=1, keepdims=True) + FAINT))


def rank(grid: Floats) -> Floats:
    """The logarithm of each match's place in its row. Those that tie share the last place."""
    return np.asarray(np.log((grid[:, :, None] <= grid[:, None, :]).sum(axis=2)))


def _batches(count: int) -> Iterator[slice]:
    return (slice(first, first + SECTIONS_AT_ONCE) for first in range(0, count, SECTIONS_AT_ONCE))
