"""Concepts in books made plain, each book left out of the fitting: concepts, found and home."""

from statistics import fmean

from analysis.concepts.extraction import find_concepts
from analysis.findings import Findings, SectionFindings
from analysis.fitting.concepts import fit_ranker, make_example
from analysis.terms.rating import rate_concepts
from analysis.text.prose import read_prose
from benchmarks.textbooks import SCORED, gold_terms, plain_book, score_findings, scorer

MEASURES = ("concepts", "found", "home")


def main() -> None:
    books = {name: plain_book(name) for name in SCORED}
    prose = {name: read_prose(book) for name, book in books.items()}
    examples = {name: make_example(books[name], prose[name], gold_terms(name)) for name in SCORED}
    rows = []
    for name, book in books.items():
        ranker = fit_ranker([example for other, example in examples.items() if other != name])
        index = find_concepts(book, prose[name], ranker=ranker)
        sections = {
            section: SectionFindings(section, title="", words=0, minutes=0, key_concepts=keys)
            for section, keys in index.key_concepts.items()
        }
        scores = score_findings(name, book, Findings(sections, rate_concepts(index.concepts)))
        rows.append({measure: scores[measure] for measure in MEASURES})
        rows[-1]["listed per glossary term"] = len(index.concepts) / len(gold_terms(name))
        print(scorer().line(name, rows[-1]), flush=True)
    print(scorer().line("mean", {key: fmean(row[key] for row in rows) for key in rows[0]}))


if __name__ == "__main__":
    main()
