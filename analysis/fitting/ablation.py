"""Which families of signs tell prerequisites in a domain that the classifier has not seen."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from analysis.findings import AnalysisError
from analysis.fitting.logistic import fit_logistic
from analysis.fitting.prerequisites import concept_examples
from analysis.fitting.wiki.pair_signs import content_signs, editor_signs, link_signs
from analysis.models.logistic import Features, Logistic, joined
from analysis.prerequisites.pairs import Pair
from analysis.text.english.normal_form import concept_id
from analysis.wiki.source import Wiki
from epub_tools.book import Book

ABLATION_LOOSENESS = 0.05
FEWEST_PAIRS = 3  # pairs with each label, for a domain to count
BOOK = "Book"

Labels = Mapping[Pair, bool]  # whether a title needs another


@dataclass(frozen=True, slots=True)
class LabelledDomain:
    pairs: list[Pair]  # of articles' titles
    labels: NDArray[np.bool_]
    families: dict[str, Features]

    def features(self, families: Sequence[str], rows: NDArray[np.bool_]) -> Features:
        return {
            name: family[rows]
            for column in families
            for name, family in self.families[column].items()
        }


@dataclass(frozen=True, slots=True)
class Performance:
    accuracy: float  # with both labels counting alike, as in the paper
    auc: float


def describe_domain(
    labels: Labels,
    wiki: Wiki,
    book: Book | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> LabelledDomain | None:
    """The pairs that the wiki has, and the book too if there is one. None if they are too few."""
    found = wiki.articles({title for pair in labels for title in pair})
    named = {name: article for name, article in found.items() if not article.lists_senses}
    known = {
        (a, b): label
        for (a, b), label in labels.items()
        if a in named and b in named and named[a].title != named[b].title
    }
    families = {}
    if book and known:
        known, families[BOOK] = _in_book(known, book)
    if min(sum(known.values()), len(known) - sum(known.values())) < FEWEST_PAIRS:
        return None
    articles = {article.title: article for _, article in sorted(named.items())}
    editors = {}
    for done, title in enumerate(articles):
        progress(done / len(articles))
        editors[title] = wiki.editors(title)
    pairs = [(named[a].title, named[b].title) for a, b in known]
    families |= {
        "Links": link_signs(pairs, articles),
        "Editors": editor_signs(pairs, editors),
        "Content": content_signs(pairs, articles),
    }
    return LabelledDomain(pairs, np.array(list(known.values())), families)


def _in_book(labels: Labels, book: Book) -> tuple[dict[Pair, bool], Features]:
    names = {title: title.partition(" (")[0].lower() for pair in labels for title in pair}
    named = {(names[a], names[b]): label for (a, b), label in labels.items()}
    examples = concept_examples(book, named, dict.fromkeys(names.values(), ()))
    row_of = {pair: row for row, pair in enumerate(examples.pairs)}
    rows = {(a, b): row_of.get((concept_id(names[a]), concept_id(names[b]))) for a, b in labels}
    kept = {pair: row for pair, row in rows.items() if row is not None}
    features = {name: column[list(kept.values())] for name, column in examples.features.items()}
    return {pair: labels[pair] for pair in kept}, features


def ablate(domains: Mapping[str, LabelledDomain]) -> dict[str, dict[str, Performance]]:
    """For each family alone, all of them, and all but each: the score on each domain left out."""
    if len(domains) < 2:
        raise AnalysisError(
            f"Leaving a domain out needs two domains, each with {FEWEST_PAIRS} pairs of either "
            "label whose titles the wiki has. Add pairs, or check FOREREAD_WIKI_API."
        )
    every = list(next(iter(domains.values())).families)
    choices = {f"{family} alone": [family] for family in every} | {"All": every}
    choices |= {
        f"All but {other.lower()}": [family for family in every if family != other]
        for other in every
    }
    return {
        choice: {name: _held_out(name, domains, families) for name in domains}
        for choice, families in choices.items()
    }


def fit_pairs(
    domains: Sequence[LabelledDomain], families: Sequence[str], unseen: Sequence[Pair] = ()
) -> Logistic:
    """Both labels weigh the same. Domains share some pairs, so `unseen` keeps a test's out."""
    hidden = set(map(frozenset, unseen))
    rows = [
        np.array([frozenset(pair) not in hidden for pair in domain.pairs]) for domain in domains
    ]
    parts = list(zip(domains, rows, strict=True))
    labels = np.concatenate([domain.labels[kept] for domain, kept in parts])
    if labels.all() or not labels.any():
        raise AnalysisError("The domains repeat each other's pairs. Give each its own.")
    weights = 0.5 / np.where(labels, labels.mean(), 1 - labels.mean())
    features = joined([domain.features(families, kept) for domain, kept in parts])
    return fit_logistic(features, labels, ABLATION_LOOSENESS, weights)


def _held_out(
    name: str, domains: Mapping[str, LabelledDomain], families: Sequence[str]
) -> Performance:
    test = domains[name]
    model = fit_pairs(
        [domain for domain in domains.values() if domain is not test], families, test.pairs
    )
    odds = model.log_odds(test.features(families, np.ones_like(test.labels)))
    return Performance(
        balanced_accuracy_score(test.labels, odds > 0), roc_auc_score(test.labels, odds)
    )
