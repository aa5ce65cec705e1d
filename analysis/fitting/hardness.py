"""Fit the hardness of ideas to sections that are rated within their books."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from scipy.stats import zscore
from sklearn.linear_model import Ridge

from analysis.findings import Findings
from analysis.hardness.model import HardnessModel, within_book
from analysis.hardness.signs import measure_signs, scorable_runs
from analysis.models.logistic import Features
from analysis.text.prose import Prose
from epub_tools.book import Book

PENALTY = 200

Ratings = dict[str, float]  # by section, from one sitting and so on one scale


@dataclass(frozen=True, slots=True)
class RatedBook:
    signs: Features  # of every section that gets a score
    batches: list[dict[int, float]]  # ratings, by row of the signs


def rated_book(
    book: Book, prose: Prose, findings: Findings, batches: Sequence[Ratings]
) -> RatedBook:
    runs = scorable_runs(book, prose)
    return RatedBook(
        measure_signs(book, findings, runs),
        [{row: batch[name] for row, name in enumerate(runs) if name in batch} for batch in batches],
    )


def fit_hardness(books: Sequence[RatedBook]) -> HardnessModel:
    """A rating means something only beside the others of its batch, so each batch is centred."""
    spreads = {
        sign: round(fmean(book.signs[sign].std() for book in books), 5) or 1.0
        for sign in books[0].signs
    }
    rows, targets = [], []
    for book in books:
        relative = np.column_stack(list(within_book(book.signs, spreads).values()))
        for batch in book.batches:
            rated = relative[list(batch)]
            rows.append(rated - rated.mean(axis=0))
            targets.append(zscore(list(batch.values())))
    ridge = Ridge(PENALTY, fit_intercept=False).fit(np.vstack(rows), np.concatenate(targets))
    return HardnessModel(dict(zip(spreads, ridge.coef_.round(4).tolist(), strict=True)), spreads)
