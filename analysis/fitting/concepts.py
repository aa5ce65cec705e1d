"""Fit the concept ranker to the terms that authors put in their glossaries."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from math import log

import numpy as np

from analysis.concepts.authors import split_term
from analysis.concepts.features import describe
from analysis.concepts.ranking import Ranker, rivals
from analysis.concepts.survey import Survey, take_survey
from analysis.findings import AnalysisError
from analysis.fitting.logistic import fit_logistic
from analysis.models.logistic import Features, Logistic, joined
from analysis.text.prose import Prose
from analysis.text.token_arrays import Flags, name_key
from epub_tools.book import Book

ONE_IN = 6  # of the phrases that are no terms, which outnumber the terms a hundredfold
LOOSENESS = 0.02  # scikit-learn's C


@dataclass(frozen=True, slots=True)
class Example:
    survey: Survey
    features: Features
    taught: Flags  # for each row of the survey's table


def make_example(book: Book, prose: Prose, terms: Iterable[tuple[str, str]]) -> Example:
    """`terms` are pairs of a file in the book and a term that it teaches. Markup is not used."""
    survey = take_survey(book, prose)
    wanted = {(file, name_key(split_term(term)[0])) for file, term in terms}
    files = [section.href.partition("#")[0] for section in book.sections]
    keys = survey.candidates.keys[survey.table.phrase]
    rows = zip(survey.table.section.tolist(), keys.tolist(), strict=True)
    taught = np.array([(files[section], key) in wanted for section, key in rows])
    if not taught.any():
        raise AnalysisError(f"No listed term occurs in {book.title!r}. Check the list's hrefs.")
    return Example(survey, describe(survey.text, survey.table), taught)


def fit_ranker(examples: Sequence[Example]) -> Ranker:
    labels = [example.taught for example in examples]
    alone = _fit([example.features for example in examples], labels)
    rivalled = [rivals(example.survey, alone.log_odds(example.features)) for example in examples]
    return Ranker(alone, _fit(rivalled, labels))


def _fit(books: Sequence[Features], labels: Sequence[Flags]) -> Logistic:
    kept = [taught | (np.arange(len(taught)) % ONE_IN == 0) for taught in labels]
    samples = [
        {name: column[keep] for name, column in features.items()}
        for features, keep in zip(books, kept, strict=True)
    ]
    taught = np.concatenate(labels)[np.concatenate(kept)]
    model = fit_logistic(joined(samples), taught, LOOSENESS)
    return replace(model, intercept=round(model.intercept - log(ONE_IN), 4))
