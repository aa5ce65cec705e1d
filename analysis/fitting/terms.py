"""Fit the term model, and a readership on top of it."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import RegressorMixin
from sklearn.feature_extraction import DictVectorizer
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.svm import NuSVR

from analysis.findings import AnalysisError
from analysis.terms import Readership
from analysis.terms.estimate import MEASURES, Curve, Landmarks, TermModel, letter_runs, measure
from analysis.terms.rating import predictors

Ratings = Sequence[tuple[str, float]]  # a term, and its rating from 1 to 5

KNOTS = 5
PENALTY = 3.0
FEWEST_WITH_A_RUN = 3
LANDMARKS = 200
LANDMARK_REACH = 8.0  # standard deviations
LANDMARK_PENALTY = 0.2
LANDMARK_SHARE = 0.4

FEWEST_RATED = 10
FOLDS = 10
BACKWARDS = -0.3  # correlation with general readers
METHODS: dict[str, Callable[[], RegressorMixin]] = {
    "nu-svr": lambda: NuSVR(kernel="linear", nu=0.3),  # the paper's share of outliers
    "least-squares": LinearRegression,
}


def fit_term_model(ratings: Ratings, background: Ratings) -> TermModel:
    """Penalised least squares over every curve's knots and every run of letters, with landmarks.

    `background` is other readers' ratings of many more words. A fit to them is one predictor in
    the fit to `ratings`; both are linear, so the two fold into one model.
    """
    terms = [term for term, _ in (*ratings, *background)]
    columns = measure(terms).T
    knots = [np.linspace(column.min(), column.max(), KNOTS) for column in columns]
    shares = [
        np.interp(column, places, peak)
        for column, places in zip(columns, knots, strict=True)
        for peak in np.eye(KNOTS)
    ]
    vectorizer = DictVectorizer()
    runs = vectorizer.fit_transform(map(letter_runs, terms))
    common = np.bincount(runs.indices) >= FEWEST_WITH_A_RUN
    design = sparse.hstack([sparse.csr_array(np.column_stack(shares)), runs[:, common]]).tocsr()
    own, others = design[: len(ratings)], design[len(ratings) :]

    prior = Ridge(PENALTY, tol=1e-8).fit(others, [rating for _, rating in background]).coef_
    repeats = Counter(term for term, _ in ratings)  # one term rated in five sentences is not five
    trust = [repeats[term] ** -0.5 for term, _ in ratings]
    actual = [rating for _, rating in ratings]
    fitted = Ridge(PENALTY, tol=1e-8).fit(
        sparse.hstack([own, sparse.csr_array((own @ prior)[:, None])]).tocsr(), actual, trust
    )
    landmarks, level = _fit_landmarks(columns.T[: len(ratings)], actual, trust)
    weights = (1 - LANDMARK_SHARE) * (fitted.coef_[:-1] + fitted.coef_[-1] * prior)
    values, spelling = np.split(weights.round(4), [len(shares)])
    return TermModel(
        intercept=round((1 - LANDMARK_SHARE) * float(fitted.intercept_) + level, 4),
        curves={
            name: Curve(places.round(4).tolist(), heights.tolist())
            for name, places, heights in zip(
                MEASURES, knots, values.reshape(-1, KNOTS), strict=True
            )
        },
        spelling=dict(
            zip(vectorizer.get_feature_names_out()[common], spelling.tolist(), strict=True)
        ),
        landmarks=landmarks,
    )


def _fit_landmarks(
    measures: NDArray[np.float64], actual: list[float], trust: list[float]
) -> tuple[Landmarks, float]:
    """Kernel regression, and its intercept, both scaled to their share of the blend."""
    units = (measures.std(axis=0) * LANDMARK_REACH).round(4)
    points = (measures / units).round(3)
    kernel = Nystroem(gamma=1, n_components=LANDMARKS, random_state=0).fit(points)
    fitted = Ridge(LANDMARK_PENALTY).fit(kernel.transform(points), actual, trust)
    weights = LANDMARK_SHARE * kernel.normalization_.T @ fitted.coef_
    landmarks = Landmarks(units.tolist(), kernel.components_.tolist(), weights.round(5).tolist())
    return landmarks, LANDMARK_SHARE * float(fitted.intercept_)


def fit_readership(
    name: str, title: str, ratings: Ratings, method: str, model: TermModel | None = None
) -> Readership:
    fitted = METHODS[method]().fit(*_examples(ratings, model))
    weights = np.ravel(fitted.coef_).round(4).tolist()
    return Readership(name, title, tuple(weights), round(np.ravel(fitted.intercept_).item(), 4))


def held_out_score(ratings: Ratings, method: str) -> tuple[float, float]:
    """The correlation and the mean error, with each term rated by a fit that has not seen it."""
    rows, actual = _examples(ratings)
    folds = KFold(FOLDS, shuffle=True, random_state=0)
    predicted = cross_val_predict(METHODS[method](), rows, actual, cv=folds).clip(1, 5)
    return float(np.corrcoef(predicted, actual)[0, 1]), float(np.abs(predicted - actual).mean())


def _examples(
    ratings: Ratings, model: TermModel | None = None
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    if len(ratings) < FEWEST_RATED:
        raise AnalysisError(
            f"A readership needs ratings of at least {FEWEST_RATED} different terms, and there "
            f"are {len(ratings)}. Add more; about 40, from easy to hard, work well."
        )
    actual = np.array([rating for _, rating in ratings])
    if np.ptp(actual) == 0:
        raise AnalysisError("Every term has the same rating. Add some easier and some harder ones.")
    rows = predictors([term for term, _ in ratings], model)
    if np.corrcoef(rows[:, -1], actual)[0, 1] < BACKWARDS:
        raise AnalysisError(
            "The easiest terms have the highest ratings, so the scale seems to run backwards. "
            "Rate from 1 (plain) to 5 (unintelligible): take each rating from 6."
        )
    return rows, actual
