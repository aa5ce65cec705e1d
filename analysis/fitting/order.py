"""Fit the model of `analysis.order.depth` to the order in which authors put their chapters."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import Ridge

from analysis.order.chapters import chapters_of, subtrees, words_by_section
from analysis.order.depth import DepthModel, depths, features_of, word_rates
from analysis.order.measures import distance
from analysis.order.signals import Array, Signals, signals_of, standard
from analysis.order.vocabulary import vocabulary_of
from epub_tools.book import Book

FEWEST_CHAPTERS = 5  # a shorter book says too little about order
SIGNAL_PENALTY = 2.5
WORD_PENALTY = 2.0  # for each word in the table
COMMON_USES = 5  # uses in a book
COMMON_SHARE = 0.3  # of the books, for a word to be in the table


def signals_of_chapters(book: Book) -> Signals:
    tree = subtrees(book)
    chapters = chapters_of(book, words_by_section(book))
    return signals_of([vocabulary_of(tree[chapter.id]) for chapter in chapters])


def _places(books: Sequence[Signals]) -> Array:
    return np.concatenate([standard(np.arange(float(len(book.words)))) for book in books])


def _common_words(book: Signals) -> set[str]:
    totals: Counter[str] = Counter()
    for words in book.words:
        totals.update(words)
    return {word for word, count in totals.items() if word and count >= COMMON_USES}


def fit_model(books: Sequence[Signals]) -> DepthModel:
    """Every book counts alike. No weight is negative, since each feature's direction is known."""
    having = Counter(word for book in books for word in _common_words(book))
    words = sorted(word for word, count in having.items() if count >= COMMON_SHARE * len(books))
    rates = [word_rates(book.words, words) for book in books]

    def word_table(without: int | None) -> dict[str, float]:
        kept = [number for number in range(len(books)) if number != without]
        ridge = Ridge(WORD_PENALTY * len(words), fit_intercept=False)
        ridge.fit(
            np.vstack([rates[book] for book in kept]), _places([books[book] for book in kept])
        )
        return dict(zip(words, (1000 * ridge.coef_).round(2).tolist(), strict=True))

    # A table that had seen the book would seem far better than it is, and take all the weight.
    features = [features_of(book, word_table(number)) for number, book in enumerate(books)]
    ridge = Ridge(SIGNAL_PENALTY, positive=True, fit_intercept=False).fit(
        np.vstack([np.column_stack(list(some.values())) for some in features]),
        _places(books),
        np.concatenate([np.full(len(book.words), 1 / len(book.words)) for book in books]),
    )
    weights = dict(zip(features[0], ridge.coef_.round(4).tolist(), strict=True))
    return DepthModel(weights, word_table(None))


def held_out_scores(books: Sequence[Signals]) -> list[float]:
    """Spearman's correlation for each book, with a model fitted to the others."""
    scores = []
    for book in books:
        model = fit_model([other for other in books if other is not book])
        order = np.argsort(depths(book, model)).tolist()
        scores.append(distance(order, range(len(order))).spearman)
    return scores
