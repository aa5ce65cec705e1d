"""How deep into a subject each reading lies: the sum of its signals.

They all count alike, since weights fitted to some books do no better on others.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import msgspec
import numpy as np

from analysis.models import MODELS
from analysis.order.signals import TINY, Array, Signals, standard

DEPTH_MODEL = MODELS / "order.json"
NEIGHBOURS = 3
COHESION = 0.5  # how hard a reading is pulled towards the depth of its nearest neighbours
FEWEST_DATES = 8  # that place a reading in time
DATED_SHARE = 2 / 3  # of the readings in a history
PERIOD_SHARE = 0.5  # of the variance of a history's dates lies between its readings


@dataclass(frozen=True, slots=True)
class DepthModel:
    words: dict[str, float]  # how late in a textbook each common word is most used


@cache
def shipped_model() -> DepthModel:
    return msgspec.json.decode(DEPTH_MODEL.read_bytes(), type=DepthModel)


def word_rates(counts: Sequence[Counter[str]], words: Iterable[str]) -> Array:
    """For each reading and word, a standard score of how often it is used there."""
    table = np.array([[some.get(word, 0) for some in counts] for word in words])
    lengths = np.array([some.total() + 1 for some in counts])
    return standard(np.sqrt(table.reshape(-1, len(counts)) / (lengths + 0.1 * lengths.mean())).T)


def _lateness(signals: Signals, words: Mapping[str, float]) -> Array:
    return standard(word_rates(signals.words, words) @ np.array(list(words.values())))


def _evened_out(depth: Array, similarity: Array) -> Array:
    """Readings on one topic get like depths, which keeps them together."""
    near = similarity - np.diag(np.diag(similarity))
    # Only likeness beyond the usual counts, or an overview would be everyone's neighbour.
    totals = near.sum(axis=1)
    near = near / (np.sqrt(np.outer(totals, totals)) + TINY)
    near = np.maximum(near - near.sum() / max(near.size - len(near), 1), 0)
    bar = np.sort(near, axis=1)[:, -min(NEIGHBOURS, len(near))]
    near = np.where(near >= bar[:, None], near, 0)
    near = (near + near.T) / (2 * near.sum(axis=1).mean() + TINY)
    pull = COHESION * (np.diag(near.sum(axis=1)) - near)
    return np.asarray(np.linalg.solve(np.eye(len(near)) + pull, depth))


def _chronicle(years: Sequence[list[int]]) -> list[int]:
    """The dated readings from the earliest on, if each keeps to its own period; or else none."""
    dated = [reading for reading, some in enumerate(years) if len(some) >= FEWEST_DATES]
    if len(dated) < DATED_SHARE * len(years):
        return []
    every = np.sort(np.concatenate([years[reading] for reading in dated]))
    ranks = [np.searchsorted(every, years[reading]) for reading in dated]
    means = np.repeat([some.mean() for some in ranks], [len(some) for some in ranks])
    if means.var() <= PERIOD_SHARE * np.concatenate(ranks).var():
        return []
    return sorted(dated, key=lambda reading: float(np.median(years[reading])))


def depths(signals: Signals, model: DepthModel) -> Array:
    """A standard score for each reading; higher means later."""
    alone = np.sum([*signals.features.values(), _lateness(signals, model.words)], axis=0)
    depth = standard(_evened_out(alone, signals.similarity))
    if in_time := _chronicle(signals.years):
        depth[in_time] = standard(np.arange(float(len(in_time))))
    return depth
