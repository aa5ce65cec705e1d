"""Section prerequisites, with each book left out of the fitting.

First against the model-labelled pairs, then against the authors' own references, which no fit sees.
"""

from statistics import fmean
from unittest.mock import patch

import numpy as np
from sklearn.metrics import roc_auc_score

from analysis.findings import Findings
from analysis.fitting.datasets.prerequisites import labelled_sections
from analysis.fitting.prerequisites import fit_section_pairs
from analysis.learning.plans.course_map import SURE_REQUIREMENT
from analysis.pipeline import analyze, collector_paused
from benchmarks.alcpl import print_calibration
from benchmarks.textbooks import SCORED
from epub_tools.book import Book
from epub_tools.read import read_book
from scoring import CORPUS
from scoring.measures import has_references, reference_score, required_files
from scoring.plain_books import plain_book

SUBSTANTIAL = 300  # words
LINE = "{}: requires {:.3f}, {:.1f} edges a section; a path's steps alone {:.3f}, {:.1f}"


@collector_paused()
def main() -> None:
    books = dict(labelled_sections(CORPUS, read_book))
    models = {
        name: fit_section_pairs([pairs for other, pairs in books.items() if other != name])
        for name in books
    }
    chances = np.concatenate([models[name].probabilities(books[name].features) for name in books])
    labels = np.concatenate([pairs.labels for pairs in books.values()])
    print(f"{len(labels)} model-labelled pairs: AUC {roc_auc_score(labels, chances):.3f}")
    print_calibration(chances, labels)

    rows = []
    for name in filter(has_references, SCORED):
        book = plain_book(name)
        with patch("analysis.prerequisites.sections.shipped", return_value=models[name]):
            findings = analyze(book)
        rows.append(
            (*_measure(name, book, findings, 0), *_measure(name, book, findings, SURE_REQUIREMENT))
        )
        print(LINE.format(name, *rows[-1]), flush=True)
    print(LINE.format("mean", *np.mean(rows, axis=0)))


def _measure(name: str, book: Book, findings: Findings, least: float) -> tuple[float, float]:
    """The score of the edges from this weight up, and their number in a section."""
    edges = fmean(
        sum(edge.weight >= least for edge in section.requires)
        for section in findings.sections.values()
        if section.words >= SUBSTANTIAL
    )
    return reference_score(name, required_files(book, findings, least)), edges


if __name__ == "__main__":
    main()
