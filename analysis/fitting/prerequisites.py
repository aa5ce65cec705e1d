"""Fit the classifier of concept pairs, and that of section pairs."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from analysis.concepts.extraction import find_concepts, index_names
from analysis.findings import AnalysisError
from analysis.fitting.logistic import fit_logistic
from analysis.models.logistic import Features, Logistic, joined
from analysis.prerequisites.edges import find_prerequisites
from analysis.prerequisites.graph import build_graph
from analysis.prerequisites.needs import find_needs
from analysis.prerequisites.pairs import Pair, describe_pairs
from analysis.prerequisites.sections import SectionPairs, describe_candidates
from analysis.prerequisites.significance import weigh_uses
from analysis.text.english.normal_form import concept_id
from analysis.text.prose import read_prose
from analysis.text.token_arrays import Flags
from epub_tools.book import Book

CONCEPT_LOOSENESS = 0.01
SECTION_LOOSENESS = 0.05


@dataclass(frozen=True, slots=True)
class Examples:
    """The labelled pairs of one book: of its concepts, or of its sections."""

    pairs: list[Pair]
    features: Features
    labels: Flags

    def where(self, kept: Flags) -> "Examples":
        pairs = [pair for pair, keep in zip(self.pairs, kept, strict=True) if keep]
        features = {name: column[kept] for name, column in self.features.items()}
        return Examples(pairs, features, self.labels[kept])


def concept_examples(
    book: Book, labels: Mapping[Pair, bool], synonyms: Mapping[str, Sequence[str]] | None = None
) -> Examples:
    """`labels` says of pairs of names whether the first needs the second.

    With `synonyms`, its names are the book's only concepts. Without, the concepts are those that
    the analysis finds. Pairs with a name that is not among them are left out.
    """
    prose = read_prose(book)
    index = index_names(book, prose, synonyms) if synonyms else find_concepts(book, prose)
    known = {(concept_id(a), concept_id(b)): label for (a, b), label in labels.items()}
    pairs = [(a, b) for a, b in known if a != b and a in index.concepts and b in index.concepts]
    if not pairs:
        raise AnalysisError(f"No labelled pair occurs in {book.title!r}. Check the corpus.")
    features = describe_pairs(pairs, prose, index, build_graph(prose, index))
    return Examples(pairs, features, np.array([known[pair] for pair in pairs]))


def describe_sections(book: Book, concept_model: Logistic | None = None) -> SectionPairs:
    """Every pair of sections that the analysis would consider."""
    prose = read_prose(book)
    index = find_concepts(book, prose)
    graph = build_graph(prose, index)
    uses = weigh_uses(book, prose, index, graph)
    edges = find_prerequisites(prose, index, graph, uses, concept_model)
    return describe_candidates(book, prose, index, find_needs(prose, index, uses, edges))


def section_examples(described: SectionPairs, labels: Mapping[str, Collection[str]]) -> Examples:
    """`labels` gives, for the ids of some sections, all those that each builds on.

    Pairs that the analysis would never consider are left out.
    """
    labelled = np.array([section in labels for section, _ in described.pairs], bool)
    if not labelled.any():
        raise AnalysisError(f"No book has the section {min(labels)!r}. Check the corpus.")
    holds = np.array([earlier in labels.get(section, ()) for section, earlier in described.pairs])
    return Examples(described.pairs, described.features, holds).where(labelled)


def fit_concept_pairs(books: Sequence[Examples]) -> Logistic:
    return _fit(books, CONCEPT_LOOSENESS)


def fit_section_pairs(books: Sequence[Examples]) -> Logistic:
    return _fit(books, SECTION_LOOSENESS)


def _fit(books: Sequence[Examples], looseness: float) -> Logistic:
    labels = np.concatenate([book.labels for book in books])
    return fit_logistic(joined([book.features for book in books]), labels, looseness)
