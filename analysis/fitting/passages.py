"""Fit the model that spreads a need for a section over its passages."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from analysis.concepts.index import ConceptIndex
from analysis.models.logistic import Features, Floats, Logistic, joined
from analysis.prerequisites.passages.signs import Offers, describe_offers, offers_for
from analysis.prerequisites.passages.stock import take_stock
from analysis.prerequisites.significance import Uses
from analysis.prerequisites.wording import read_wording
from analysis.text.token_arrays import Ints
from epub_tools.book import Book

PENALTY = 30.0  # on the squares of the weights of scaled features

# By a section and an earlier one that it needs, an offset in each passage that is needed.
PassageLabels = Mapping[tuple[str, str], Sequence[int]]


@dataclass(frozen=True, slots=True)
class PassageExamples:
    """A row for each passage of each needed section of one book."""

    pair: Ints
    features: Features
    credit: Floats  # above 0 for a needed passage


def passage_examples(
    book: Book, index: ConceptIndex, uses: Uses, labels: PassageLabels
) -> PassageExamples:
    places = {section.id: place for place, section in enumerate(book.sections)}
    pairs = sorted(labels, key=lambda pair: places[pair[0]])
    stock = take_stock(book, index)
    offers = offers_for(stock, [(places[later], places[earlier]) for later, earlier in pairs])
    # One section is labelled for several readers, much alike, and must not count as often.
    readers = Counter(earlier for _, earlier in pairs)
    credit = [
        sum(passage.start <= offset < passage.end for offset in labels[pair])
        / (len(labels[pair]) * readers[passage.section]) ** 0.5
        for pair, passage in zip(
            (pairs[row] for row in offers.pair), map(stock.passage, offers.passage), strict=True
        )
    ]
    features = describe_offers(stock, index, uses, read_wording(index.text, len(places)), offers)
    return PassageExamples(offers.pair, features, np.array(credit))


def fit_passages(books: Sequence[PassageExamples]) -> Logistic:
    """A conditional logistic model: the passages of a section compete, so it has no intercept."""
    features = joined([book.features for book in books])
    credit = np.concatenate([book.credit for book in books])
    firsts = np.cumsum([0, *(book.pair.max() + 1 for book in books[:-1])])
    pair = np.concatenate([book.pair + first for book, first in zip(books, firsts, strict=True)])
    rivals, totals = Offers(pair, pair, pair), np.bincount(pair, credit)[pair]
    matrix = np.column_stack(list(features.values()))
    scale = matrix.std(axis=0).clip(min=1e-9)
    matrix = matrix / scale

    def loss(slopes: Floats) -> tuple[float, Floats]:
        shares = rivals.shares(matrix @ slopes)
        value = -credit @ np.log(shares + 1e-12) + PENALTY * slopes @ slopes / 2
        return value, matrix.T @ (shares * totals - credit) + PENALTY * slopes

    slopes = minimize(loss, np.zeros(len(features)), jac=True, method="L-BFGS-B").x / scale
    return Logistic(0.0, dict(zip(features, slopes.round(4).tolist(), strict=True)))
