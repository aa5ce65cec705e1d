"""Term difficulty against people's ratings, none of which the model in question was fitted on."""

from collections import defaultdict

import numpy as np
from sklearn.model_selection import GroupKFold
from wordfreq import zipf_frequency

from analysis.fitting.datasets.rated_sets import (
    background_ratings,
    complex_ratings,
    read_rows,
    second_language_ratings,
    well_read_ratings,
)
from analysis.fitting.terms import METHODS, fit_readership, fit_term_model, held_out_score
from analysis.terms import DEFAULT_READERSHIP
from analysis.terms.estimate import estimate, measure
from analysis.terms.rating import predictors, rate_terms, shipped_readerships
from scoring import CORPUS

DATA = CORPUS / "data"
SURVEY = 46  # terms, as in the paper
SURVEYS = 50


def correlation(first, second):
    return np.corrcoef(first, second)[0, 1]


def complex_test():
    ratings = complex_ratings(DATA, "test")
    for title, phrases in (("single words", False), ("phrases", True)):
        terms, actual = zip(*(row for row in ratings if (" " in row[0]) == phrases), strict=True)
        ours = rate_terms(terms, shipped_readerships())[DEFAULT_READERSHIP]
        rarity = [-zipf_frequency(term, "en") for term in terms]
        print(
            f"CompLex test, {len(terms)} {title}: r = {correlation(ours, actual):.3f} "
            f"(wordfreq alone {correlation(rarity, actual):.3f})"
        )


def complex_folds():
    """The figure by which the model's design is chosen, so that the test split plays no part."""
    ratings, background = complex_ratings(DATA, "train", "trial"), background_ratings(DATA)
    terms, actual = map(np.array, zip(*ratings, strict=True))
    measures, ours = measure(terms.tolist()), np.zeros(len(terms))
    folds = GroupKFold(5, shuffle=True, random_state=0)
    for seen, unseen in folds.split(terms, groups=np.char.lower(terms)):
        model = fit_term_model([ratings[row] for row in seen], background)
        ours[unseen] = estimate(terms[unseen], measures[unseen], model)
    phrases = np.char.count(terms, " ") > 0
    for title, rows in (("single words", ~phrases), ("phrases", phrases)):
        print(
            f"CompLex training, 5 folds, {title}: r = {correlation(ours[rows], actual[rows]):.3f}"
        )


def other_readerships():
    for name, read in (
        ("second-language", second_language_ratings),
        ("well-read", well_read_ratings),
    ):
        r, error = held_out_score(read(DATA), "least-squares")
        print(f"{name}, 10 folds: r = {r:.3f}, mean error {error:.2f}")


def unseen_raters():
    shares = defaultdict(list)
    for row in read_rows(DATA / "cwi2018/english.tsv.xz"):
        if row["split"] == "test" and row["term"].isalpha():
            shares[row["term"]].append(int(row["nonnative_hard"]) / int(row["nonnative_n"]))
    actual = [np.mean(ratings) for ratings in shares.values()]
    for name, ours in rate_terms(list(shares), shipped_readerships()).items():
        print(f"CWI 2018 test, non-native readers, by {name}: r = {correlation(ours, actual):.3f}")


def small_surveys():
    ratings = second_language_ratings(DATA)
    rows = predictors([term for term, _ in ratings])
    actual = np.array([rating for _, rating in ratings])
    for method in METHODS:
        random, ours, papers = np.random.default_rng(0), [], []
        for _ in range(SURVEYS):
            asked, rest = np.split(random.permutation(len(ratings)), [SURVEY])
            fitted = fit_readership("", "", [ratings[row] for row in asked], method)
            ours.append(correlation(rows[rest] @ fitted.weights, actual[rest]))
            paper = METHODS[method]().fit(rows[asked, :2], actual[asked])
            papers.append(correlation(paper.predict(rows[rest, :2]), actual[rest]))
        print(
            f"{SURVEY} rated terms, {method}: r = {np.mean(ours):.3f} "
            f"(the two frequencies alone {np.mean(papers):.3f})"
        )


if __name__ == "__main__":
    complex_folds()
    complex_test()
    other_readerships()
    unseen_raters()
    small_surveys()
