"""Fit the model of whether a teacher would assign a passage before a section."""

from collections.abc import Mapping, Sequence

import numpy as np

from analysis.findings import Passage
from analysis.fitting.logistic import fit_logistic
from analysis.models.logistic import Features, Logistic, joined
from analysis.prerequisites.passages.choice import WeighedOffers

LOOSENESS = 0.3

# By a section and an earlier passage: whether it is worth assigning and makes sense alone.
Ratings = Mapping[tuple[str, Passage], bool]
RatedOffers = tuple[Features, list[bool]]


def rated_offers(weighed: WeighedOffers, ratings: Ratings) -> RatedOffers:
    """A rated range may take in its neighbours, so it stands for the heaviest offer within it."""
    offers, rated = weighed.offers, {}
    pairs = {(name, need.section): pair for pair, (name, need) in enumerate(weighed.sources)}
    for (name, passage), holds in ratings.items():
        rows = np.flatnonzero(offers.pair == pairs.get((name, passage.section), -1))
        starts = np.array([weighed.stock.passage(number).start for number in offers.passage[rows]])
        inside = rows[(passage.start <= starts) & (starts < passage.end)]
        if len(inside):
            rated[inside[weighed.weights[inside].argmax()]] = holds
    signs = {name: column[list(rated)] for name, column in weighed.signs_of_merit.items()}
    return signs, list(rated.values())


def fit_merit(books: Sequence[RatedOffers]) -> Logistic:
    labels = np.array([holds for _, verdicts in books for holds in verdicts])
    return fit_logistic(joined([signs for signs, _ in books]), labels, LOOSENESS)
