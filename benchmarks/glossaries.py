"""With markup left in, the share of the authors' terms that are concepts with the right home."""

from collections import defaultdict
from statistics import fmean

from analysis.concepts.extraction import find_concepts
from analysis.concepts.index import ConceptIndex
from analysis.text.prose import read_prose
from benchmarks.textbooks import SCORED
from epub_tools.book import Book, SectionKind
from epub_tools.read import read_book
from scoring.answers import authors_terms, book_path, term_key

GLOSSARIES = (
    *SCORED,
    "openstax-anatomy-physiology-cnx",
    "openstax-python-converted",
    "think-python-2e",
)
# These have no glossary to score against, only an index or the titles of numbered definitions.
OTHER_LISTS = (
    "sicp",
    "computer-networking-sphinx-converted",
    "linux-fundamentals-docbook-converted",
    "first-course-linear-algebra",
)


def share_at_home(name: str, book: Book, index: ConceptIndex) -> float:
    """A chapter's glossary does not say where a term is taught, so any home in it is right."""
    files = {section.id: {section.href.partition("#")[0]} for section in book.sections}
    chapter_glossaries = [
        section
        for section in book.sections
        if section.kind is SectionKind.GLOSSARY and section.parent
    ]
    for glossary in chapter_glossaries:
        for section in book.sections:
            if glossary.parent in (section.id, section.parent) and section.kind is SectionKind.BODY:
                files[section.id] |= files[glossary.id]
    homes: dict[str, set[str]] = defaultdict(set)
    wanted = defaultdict(set)
    for concept in index.concepts.values():
        homes[term_key(concept.name)] |= files[concept.home]
    for file, term in authors_terms(name):
        wanted[term_key(term)].add(file)
    return fmean(bool(homes[term] & defining) for term, defining in wanted.items())


def main() -> None:
    for title, names in (("glossaries", GLOSSARIES), ("other lists", OTHER_LISTS)):
        shares = []
        for name in names:
            book = read_book(book_path(name))
            shares.append(share_at_home(name, book, find_concepts(book, read_prose(book))))
            print(f"{name}: {shares[-1]:.3f}", flush=True)
        print(f"mean of {title}: {fmean(shares):.3f}\n")


if __name__ == "__main__":
    main()
