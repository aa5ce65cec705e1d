"""Fit the model of `analysis.order.depth` to the order in which authors put their chapters."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import Ridge

from analysis.order.chapters import chapters_of, subtrees, words_by_section
from analysis.order.depth import DepthModel, depths, word_rates
from analysis.order.measures import distance
from analysis.order.signals import Array, Signals, signals_of, standard
from analysis.order.vocabulary import vocabulary_of
from epub_tools.book import Book

FEWEST_CHAPTERS = 5  # a shorter book says too little about order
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
    """A ridge regression of each chapter's place on how much it uses each common word."""
    having = Counter(word for book in books for word in _common_words(book))
    words = sorted(word for word, count in having.items() if count >= COMMON_SHARE * len(books))
    rates = np.vstack([word_rates(book.words, words) for book in books])
    ridge = Ridge(WORD_PENALTY * len(words), fit_intercept=False).fit(rates, _places(books))
    return DepthModel(dict(zip(words, (1000 * ridge.coef_).round(2).tolist(), strict=True)))


def held_out_scores(books: Sequence[Signals]) -> list[float]:
    """Spearman's correlation for each book, with a model fitted to the others."""
    scores = []
    for book in books:
        model = fit_model([other for other in books if other is not book])
        order = np.argsort(depths(book, model)).tolist()
        scores.append(distance(order, range(len(order))).spearman)
    return scores
