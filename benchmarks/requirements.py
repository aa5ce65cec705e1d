"""Section prerequisites beside TF-IDF, with each book left out of the fitting.

First against the model-labelled sections. Then, with links and markup removed, against the
prerequisites that authors declared and the sections that they refer back to.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import fmean

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity

from analysis.fitting.datasets.prerequisites import section_labels
from analysis.fitting.prerequisites import describe_sections, fit_section_pairs, section_examples
from analysis.learning.plans.course_map import SURE_REQUIREMENT
from analysis.models.logistic import Logistic
from analysis.pipeline import collector_paused
from analysis.prerequisites.sections import LEAST_REQUIREMENT, SectionPairs, likeliest
from analysis.text.vectors import paragraphs
from benchmarks.alcpl import print_calibration
from benchmarks.textbooks import SCORED
from epub_tools.book import Book, SectionKind
from epub_tools.read import read_book
from scoring import CORPUS, measures
from scoring.plain_books import plain_book

DECLARING = ("elementary-algebra-2e", "prealgebra-2e", "opendsa")
Edges = list[tuple[str, str, float]]  # a section, an earlier one, and a weight


@collector_paused()
def main() -> None:
    labels, described, examples, alike = {}, {}, {}, {}
    for path, needs in section_labels().items():
        name, book = Path(path).stem, read_book(CORPUS / "books" / path)
        labels[name], described[name] = needs, describe_sections(book)
        examples[name] = section_examples(described[name], needs)
        body = {section.id for section in book.sections if section.kind is SectionKind.BODY}
        alike[name] = [edge for edge in _most_alike(book, {}) if edge[1] in body]

    def model_without(name: str) -> Logistic:
        return fit_section_pairs([pairs for other, pairs in examples.items() if other != name])

    _print_labelled(
        labels, {name: _edges(described[name], model_without(name)) for name in labels}, alike
    )
    for names in (DECLARING, list(filter(measures.has_references, SCORED))):
        rows = []
        for name in names:
            rows.append(dict(_against_authors(name, model_without(name))))
            print(measures.score_line(name, rows[-1]), flush=True)
        print(measures.score_line("mean", measures.mean_scores(rows)))


def _print_labelled(
    labels: Mapping[str, Mapping[str, set[str]]],
    ours: Mapping[str, Edges],
    alike: Mapping[str, Edges],
) -> None:
    sections = sum(map(len, labels.values()))
    needed = sum(len(needs) for book in labels.values() for needs in book.values())
    print(f"{sections} model-labelled sections, with {needed} needs")

    def judged(edges: Mapping[str, Edges]) -> list[tuple[float, bool]]:
        """The top five of each labelled section, the strongest in any book first."""
        rows = []
        for name, book in labels.items():
            weights = {(section, earlier): weight for section, earlier, weight in edges[name]}
            ranked = measures.rankings(edges[name])
            rows += [
                (weights[section, earlier], earlier in needs)
                for section, needs in book.items()
                for earlier in ranked[section][: measures.TOP_PREREQUISITES]
            ]
        return sorted(rows, key=lambda row: -row[0])

    weights, holds = map(np.array, zip(*judged(ours), strict=True))
    baseline = np.array([is_needed for _, is_needed in judged(alike)])
    print(f"in the top five: {holds.sum() / needed:.3f}; TF-IDF {baseline.sum() / needed:.3f}")
    for least in (SURE_REQUIREMENT, 0.7, LEAST_REQUIREMENT):
        count = np.count_nonzero(weights >= least)
        print(
            f"from {least}: {count / sections:.2f} a section, {holds[:count].mean():.3f} hold; "
            f"of as many by TF-IDF, {baseline[:count].mean():.3f}"
        )
    print(f"under {LEAST_REQUIREMENT}: {fmean(holds[weights < LEAST_REQUIREMENT]):.3f} hold")
    print_calibration(weights, holds)


def _against_authors(name: str, model: Logistic) -> Iterator[tuple[str, float]]:
    book = plain_book(name)
    file_of = measures.file_of_sections(book)
    ours = [
        (file_of[section], file_of[earlier], weight)
        for section, earlier, weight in _edges(describe_sections(book), model)
        if file_of[section] != file_of[earlier]
    ]
    shown = [edge for edge in ours if edge[2] >= LEAST_REQUIREMENT]
    for method, edges in (("", ours), ("shown ", shown), ("TF-IDF ", _most_alike(book, file_of))):
        ranked = measures.rankings(edges)
        if name in DECLARING:
            scores = measures.need_scores(name, ranked)
        else:
            scores = {"requires": measures.reference_score(name, ranked)}
        yield from ((method + measure, score) for measure, score in scores.items())


def _edges(described: SectionPairs, model: Logistic) -> Edges:
    found = likeliest(described, model)
    return [(name, edge.section, edge.weight) for name in found for edge in found[name]]


def _most_alike(book: Book, file_of: Mapping[str, str]) -> Edges:
    """Each section and each before it, weighted by their likeness; or each file, if given."""
    texts = defaultdict(list)
    for section in book.sections:
        texts[file_of.get(section.id, section.id)] += paragraphs(section)
    vectorizer = TfidfVectorizer(stop_words="english", sublinear_tf=True)
    likeness = cosine_similarity(vectorizer.fit_transform(map(" ".join, texts.values())))
    names = list(texts)
    return [
        (name, earlier, likeness[row, column])
        for row, name in enumerate(names)
        for column, earlier in enumerate(names[:row])
    ]


if __name__ == "__main__":
    main()
