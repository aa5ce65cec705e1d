"""Concepts in books made plain, each book left out of the fitting: concepts, found and home."""

from analysis.concepts.extraction import find_concepts
from analysis.findings import Findings, SectionFindings
from analysis.fitting.concepts import fit_ranker, make_example
from analysis.text.prose import read_prose
from benchmarks.textbooks import SCORED
from scoring.answers import authors_terms
from scoring.measures import concept_scores, mean_scores, score_line
from scoring.plain_books import plain_book


def main() -> None:
    books = {name: plain_book(name) for name in SCORED}
    prose = {name: read_prose(book) for name, book in books.items()}
    examples = {
        name: make_example(books[name], prose[name], authors_terms(name)) for name in SCORED
    }
    rows = []
    for name, book in books.items():
        ranker = fit_ranker([example for other, example in examples.items() if other != name])
        index = find_concepts(book, prose[name], ranker=ranker)
        sections = {
            section: SectionFindings(section, title="", words=0, minutes=0, key_concepts=keys)
            for section, keys in index.key_concepts.items()
        }
        rows.append(concept_scores(name, book, Findings(sections, index.concepts)))
        rows[-1]["listed per glossary term"] = len(index.concepts) / len(authors_terms(name))
        print(score_line(name, rows[-1]), flush=True)
    print(score_line("mean", mean_scores(rows)))


if __name__ == "__main__":
    main()
