"""Signs of how deep into a subject each reading lies, from its words alone.

A reading that uses technical terms which another introduces lies deeper than that one. Each way of
introducing a term, with a way of using it, gives a graph between the readings. A graph gives
every reading a level, as a food web gives each species one.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from analysis.order.vocabulary import Vocabulary
from analysis.text.tf_idf import rarity_of, unit_rows

Array = NDArray[np.float64]

FEWEST_USES = 3
MANY_USES = 6
SHARPNESS = 3  # the power on a graph's edges: a few strong debts say more than many faint ones
TINY = 1e-12


@dataclass(frozen=True, slots=True)
class TermUses:
    """A row for each reading's use of each term that is not too rare."""

    reading: NDArray[np.intp]
    term: NDArray[np.intp]
    columns: dict[str, NDArray[np.float32]]  # those of `Vocabulary`
    shape: tuple[int, int]  # readings, terms
    share: Array  # of the term's use, were all readings equally long
    rarity: Array  # of the term among the readings

    def table(self, values: NDArray[np.generic]) -> csr_array:
        held = values != 0
        cells = self.reading[held], self.term[held]
        return csr_array((values[held].astype(np.float64), cells), self.shape)

    def per_term(self, values: NDArray[np.generic]) -> Array:
        """For each row, the sum over all the rows of its term."""
        return np.asarray(np.bincount(self.term, values.astype(np.float64))[self.term], np.float64)


@dataclass(frozen=True, slots=True)
class Signals:
    features: dict[str, Array]  # a standard score for each reading; higher means later
    similarity: Array  # cosine, for each pair
    words: list[Counter[str]]
    years: list[list[int]]


def standard(values: Array) -> Array:
    """Standard scores; of each column, for a table."""
    spread = values.std(axis=0)
    return np.asarray((values - values.mean(axis=0)) / np.where(spread > 1e-9, spread, np.inf))


def levels(debts: Array) -> Array:
    """Levels that, as nearly as may be, put b one above a wherever `debts[a, b]` is high."""
    debts = debts - np.diag(np.diag(debts))
    debts = (debts / (debts.mean() + TINY)) ** SHARPNESS
    ties = debts + debts.T
    degrees = ties.sum(axis=1)
    # The small extra on the diagonal holds a reading with no ties at the middle.
    system = np.diag(degrees + 0.02 * degrees.mean() + TINY) - ties
    return np.asarray(np.linalg.solve(system, debts.sum(axis=0) - debts.sum(axis=1)))


def _uses(readings: Sequence[Vocabulary]) -> TermUses:
    def column(name: str) -> NDArray[np.float32]:
        return np.concatenate([reading.columns[name] for reading in readings])

    _, every = np.unique(
        np.concatenate([reading.terms for reading in readings]), return_inverse=True
    )
    kept = np.bincount(every, column("used"))[every] >= FEWEST_USES
    terms, term, spread = np.unique(every[kept], return_inverse=True, return_counts=True)
    reading = np.repeat(np.arange(len(readings)), [len(usage.terms) for usage in readings])[kept]
    columns = {name: column(name)[kept] for name in readings[0].columns}
    lengths = np.bincount(reading, columns["used"], len(readings)) + 1
    rate = columns["used"] / (lengths + 0.1 * lengths.mean())[reading]
    return TermUses(
        reading,
        term,
        columns,
        shape=(len(readings), len(terms) + 1),
        share=rate / np.bincount(term, rate)[term],
        rarity=rarity_of(spread, len(readings))[term],
    )


def _debts(giver: csr_array, taker: csr_array) -> Array:
    """For each pair a and b, how much of what a introduces b uses, allowing for their sizes."""
    given, taken = giver.sum(axis=1), taker.sum(axis=1)
    # The added tenth keeps a reading of a few lines from outweighing a chapter.
    scale = np.outer(given + 0.1 * given.mean() + TINY, taken + 0.1 * taken.mean() + 5)
    return np.asarray((giver @ taker.T).toarray() / scale)


def _graph_features(uses: TermUses) -> dict[str, Array]:
    of, table = uses.columns, uses.table
    defined = of["defined"] > 0
    technical = of["technical"] * (of["used"] >= FEWEST_USES)
    own = technical * uses.share
    most = np.zeros(uses.shape[1])
    np.maximum.at(most, uses.term, uses.share)

    headed = table((of["headed"] > 0) * own)
    headed_pair = table((of["headed"] > 0) * of["paired"] * own)
    described = table(np.log1p(of["described"]) * own)
    definers = np.maximum(uses.per_term(defined), 1)
    explained = table(np.log1p(of["defined"]) * technical * uses.rarity / definers)
    dwelt_on = table((uses.share == most[uses.term]) * (of["used"] >= MANY_USES) * own)

    assumed = table(np.minimum(of["used"], FEWEST_USES) * ~defined)
    used_early = table(1 - of["first place"])
    graphs = {
        "headed, then assumed": _debts(headed, assumed),
        "headed as a pair, then used early": _debts(headed_pair, used_early),
        "described, then assumed": _debts(described, assumed),
        "defined, then assumed": _debts(explained, assumed),
        "dwelt on, then used early": _debts(dwelt_on, used_early),
        "promised, then headed": _debts(headed, table(np.minimum(of["promised"], 2))).T,
    }
    return {name: levels(debts) for name, debts in graphs.items()}


def _drift(uses: TermUses) -> Array:
    """A reading starts with the words of those before it, and ends with the words of the next."""
    lateness = (uses.columns["mean place"] - 0.5) * np.sqrt(np.minimum(uses.columns["used"], 5))
    towards = (uses.table(lateness * uses.rarity) @ uses.table(uses.share).T).toarray()
    return np.asarray(towards.sum(axis=0) - towards.sum(axis=1))


def _similarity(uses: TermUses) -> Array:
    shared = uses.per_term(uses.columns["used"] > 0) > 1
    topics = unit_rows(uses.table(np.log1p(uses.columns["used"]) * uses.rarity * shared))
    return np.asarray((topics @ topics.T).toarray())


def signals_of(readings: Sequence[Vocabulary]) -> Signals:
    uses = _uses(readings)
    used = uses.columns["used"]
    lengths = uses.table(used).sum(axis=1) + 1
    features = _graph_features(uses) | {
        "drift": _drift(uses),
        "own words": uses.table(used * uses.share).sum(axis=1) / lengths,
        "no opening title": np.array([float(not reading.introductory) for reading in readings]),
    }
    return Signals(
        {name: standard(values) for name, values in features.items()},
        _similarity(uses),
        [reading.words for reading in readings],
        [reading.years for reading in readings],
    )
